"""The C++ example against scapy's SOME/IP and autosar-e2e's profiles, as client and as server."""

import os
import select
import socket
import struct
import subprocess
import time
from pathlib import Path

import e2e
import pytest
from scapy.contrib.automotive.someip import SOMEIP
from scapy.packet import Raw

PATIENCE_SECONDS = 60
SQUARE, PRESS, PRESSURE = 0x0001, 0x0002, 0x8001
REQUEST, NOTIFICATION, RESPONSE, ERROR = 0x00, 0x02, 0x80, 0x81
# On the wire, profile 4m is profile 4 whose payload starts with the method word.
PROFILES = {
    SQUARE: (e2e.p04.e2e_p04_protect, e2e.p04.e2e_p04_check, 0x12340001, ">2xH8x"),
    PRESS: (e2e.p07.e2e_p07_protect, e2e.p07.e2e_p07_check, 0x12340002, ">12xI4x"),
    PRESSURE: (e2e.p05.e2e_p05_protect, e2e.p05.e2e_p05_check, 0x8001, ">2xB"),
}


def method_word(kind, client):
    return struct.pack(">I", {REQUEST: 0, RESPONSE: 0x4000_0000, ERROR: 0x5000_0000}[kind] | client)


def build(method, kind, request_id, counter, payload, code=0):
    protect, _, data_id, layout = PROFILES[method]
    client, session = request_id
    word = method_word(kind, client) if method == SQUARE else b""
    header = SOMEIP(
        srv_id=0x1234,
        sub_id=method,
        client_id=client,
        session_id=session,
        msg_type=kind,
        retcode=code,
        data=[],
    )
    message = bytes(header / Raw(struct.pack(layout, counter) + word + payload))
    covered = bytearray(message[8:])
    protect(covered, data_id, offset=8, increment_counter=False)
    return message[:8] + covered


def split(datagram):
    while datagram:
        length = 8 + SOMEIP(datagram).len
        yield datagram[:length]
        datagram = datagram[length:]


def parse(message):
    """Gives `build`'s arguments, which must make the very same bytes again."""
    header = SOMEIP(message)
    _, check, data_id, layout = PROFILES[header.sub_id]
    assert check(message[8:], data_id, offset=8)
    (counter,) = struct.unpack_from(layout, message, 16)
    payload = message[16 + struct.calcsize(layout) + (4 if header.sub_id == SQUARE else 0) :]
    request_id = (header.client_id, header.session_id)
    fields = (header.sub_id, header.msg_type, request_id, counter, payload, header.retcode)
    assert build(*fields) == message
    return fields


class Program:
    def __init__(self, name, *arguments):
        path = Path(os.environ["NROS_SAFETY_BUILD"], "cpp_examples", name)
        self.process = subprocess.Popen(
            [path, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def say(self, line):
        self.process.stdin.write(f"{line}\n".encode())

    def line(self, seconds=PATIENCE_SECONDS):
        is_ready = select.select([self.process.stdout], [], [], seconds)[0]
        return self.process.stdout.readline().decode().strip() if is_ready else ""

    def result(self):
        while (line := self.line()).startswith("events:"):
            pass
        return line


@pytest.fixture
def udp():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as opened:
        opened.bind(("127.0.0.1", 0))
        opened.settimeout(PATIENCE_SECONDS)
        yield opened


@pytest.fixture
def server(udp):
    with Program("someip_server", 0) as program:
        udp.connect(("127.0.0.1", int(program.line().split()[-1])))
        yield program


def incoming(udp, wants_events):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        for message in split(udp.recv(2000)):
            if (SOMEIP(message).msg_type == NOTIFICATION) == wants_events:
                yield message


def test_the_server_answers_scapy(udp, server):
    responses = incoming(udp, wants_events=False)
    udp.send(b"".join(build(SQUARE, REQUEST, (7, n + 1), n, bytes([n + 20])) for n in range(3)))
    for n in range(3):
        square = struct.pack(">H", (n + 20) ** 2)
        assert parse(next(responses)) == (SQUARE, RESPONSE, (7, n + 1), n, square, 0)
        assert server.line() == f"client 7: square {n + 20}"

    udp.send(build(PRESS, REQUEST, (7, 1), 0, bytes([200])))
    assert parse(next(responses)) == (PRESS, ERROR, (7, 1), 0, b"", 0x20)
    udp.send(build(PRESS, REQUEST, (7, 2), 1, bytes([40])))
    assert parse(next(responses)) == (PRESS, RESPONSE, (7, 2), 1, bytes([40]), 0)

    events = incoming(udp, wants_events=True)
    first, second = parse(next(events)), parse(next(events))
    assert second == (PRESSURE, 2, (0, first[2][1] + 1), (first[3] + 1) % 256, bytes([40]), 0)


def test_the_servers_errors_go_to_the_client_that_asked(udp, server):
    responses = incoming(udp, wants_events=False)
    for client, counter in [(7, 5), (8, 0)]:
        udp.send(build(SQUARE, REQUEST, (client, counter + 1), counter, b"\x02"))
        assert parse(next(responses))[1] == RESPONSE
    udp.send(build(SQUARE, REQUEST, (7, 5), 4, b"\x02"))
    assert parse(next(responses)) == (SQUARE, ERROR, (7, 5), 4, b"", 0x0C)

    request = build(SQUARE, REQUEST, (9, 1), 0, b"\x02")
    unknown = request[:3] + b"\x09" + request[4:]
    for message, code in [(request[:-1] + b"\x03", 0x0D), (unknown, SOMEIP.RET_E_UNKNOWN_METHOD)]:
        udp.send(message)
        reply = SOMEIP(next(responses))
        assert (reply.msg_type, reply.retcode, reply.client_id, reply.len) == (ERROR, code, 9, 8)


def test_the_client_takes_scapys_answers_and_events(udp):
    with Program("someip_client", udp.getsockname()[1], 0x42) as client:
        requests = []
        for line in ["square 12", "square 13", "press 40", "square 14", "press 50"]:
            client.say(line)
            message, address = udp.recvfrom(2000)
            method, kind, request_id, counter, payload, _ = parse(message)
            assert (kind, request_id[0], payload[0]) == (REQUEST, 0x42, int(line.split()[1]))
            requests.append((method, request_id, counter))
        assert [counter for *_, counter in requests] == [0, 1, 0, 2, 1]

        def answer(number, payload, code=0):
            method, request_id, counter = requests[number]
            return build(method, ERROR if code else RESPONSE, request_id, counter, payload, code)

        bare = SOMEIP(srv_id=0x1234, sub_id=PRESS, msg_type=ERROR, retcode=4, data=[])
        bare.client_id, bare.session_id = requests[4][1]
        answers = [answer(2, b"\x28"), answer(1, b"\x00\xa9"), answer(0, b"\x00\x90")]
        udp.sendto(b"".join([*answers, answer(3, b"", 0x21), bytes(bare), answers[1]]), address)
        for expected in [
            "press 40 gives 40",
            "square 13 gives 169",
            "square 12 gives 144",
            "square 14 failed: wrong_method: an error reply with return code 0x21",
            "press 50 failed: unprotected: an error reply with return code 0x04",
            "ignored: wrong_sequence: the response with counter 1 answers no open call",
        ]:
            assert client.result().startswith(expected)

        for number in range(1000):
            event = build(PRESSURE, NOTIFICATION, (0, number + 1), number % 256, b"\x37")
            udp.sendto(event, address)
            if client.line(0.02) == "events: the pressure is 55":
                break
        assert 3 <= number < 999
