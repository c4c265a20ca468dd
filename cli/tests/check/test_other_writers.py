"""Captures that scapy and python-can write, with headers from autosar-e2e."""

import json
import os
import subprocess

import can
import e2e
import pytest
from scapy.contrib.automotive.someip import SOMEIP
from scapy.layers.can import CAN
from scapy.layers.inet import IP, TCP, UDP, fragment
from scapy.layers.inet6 import IPv6, IPv6ExtHdrFragment, fragment6
from scapy.layers.l2 import CookedLinux, CookedLinuxV2, Dot1AD, Dot1Q, Ether, Loopback
from scapy.packet import Raw
from scapy.utils import PcapNgWriter, PcapWriter

COUNT = 20
DAMAGED = 12
# The gap is the damaged message's place.
EXPECTED = {"ok": COUNT - 2, "crc_failure": 1, "sequence_gap": 1}
ETHER = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
V4 = IP(src="192.0.2.1", dst="192.0.2.2")
V6 = IPv6(src="2001:db8::1", dst="2001:db8::2")
PORTS = {"sport": 30501, "dport": 40000}


def check(capture, keys):
    channels = capture.with_name("channels.toml")
    common = "version = 1\n[[channel]]\nname = 'A'\ndata_id = 0x1234\nmax_delta_counter = 2\n"
    channels.write_text(common + keys.replace("; ", "\n"))
    command = [os.environ["NROS_SAFETY_COMMAND"], "check", channels, capture, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    report = json.loads(done.stdout)
    statuses = report["channels"][0]["statuses"]
    statuses["ok"] += statuses.pop("initial", 0)
    assert statuses == EXPECTED
    assert report["duration"] > 0


def protected(profile, before, length):
    """Each counts from `before`, after which the profile's header starts."""
    protect = getattr(getattr(e2e, f"p0{profile}"), f"e2e_p0{profile}_protect")
    data = bytearray(before + bytes(length))
    for number in range(COUNT):
        data[-1] = number
        protect(data, 0x1234, offset=len(before))
        yield bytes(data[len(before) : -1]) + bytes([number ^ (number == DAMAGED)])


def events(profile, length):
    head = SOMEIP(srv_id=0x1234, sub_id=0x8001, msg_type=SOMEIP.TYPE_NOTIFICATION)
    return [head / Raw(payload) for payload in protected(profile, bytes(head)[8:], length)]


def write(path, packets, writer=PcapWriter, **options):
    with writer(str(path), **options) as file:
        for number, packet in enumerate(packets):
            packet.time = 1_700_000_000 + number / 1_000
            file.write(packet)
    return path


def check_events(capture, profile=4, keys=""):
    check(capture, f"service_id = 0x1234; method_id = 0x8001; profile = {profile}; {keys}")


@pytest.mark.parametrize("profile", [4, 5, 6, 7])
@pytest.mark.parametrize(
    "writer, options",
    [(PcapWriter, {}), (PcapWriter, {"endianness": ">", "nano": True}), (PcapNgWriter, {})],
)
def test_profiles_and_files(tmp_path, profile, writer, options):
    packets = [ETHER / V4 / UDP(**PORTS) / event for event in events(profile, 40)]
    check_events(write(tmp_path / "c", packets, writer, **options), profile, "length = 48")


@pytest.mark.parametrize("ip", [V4, V6])
@pytest.mark.parametrize(
    "link",
    [
        ETHER / Dot1Q(vlan=5),
        ETHER / Dot1AD() / Dot1Q(),
        CookedLinux(),
        CookedLinuxV2(),
        Loopback(),
        None,
    ],
)
def test_links(tmp_path, link, ip):
    below = ip if link is None else link / ip
    check_events(write(tmp_path / "c", [below / UDP(**PORTS) / e for e in events(4, 40)]))


def test_ip_fragments(tmp_path):
    def of_v4(number, event):
        packet = V4 / UDP(**PORTS) / event
        packet.id = number
        return fragment(packet, 1_000)

    def of_v6(number, event):
        return fragment6(V6 / IPv6ExtHdrFragment(id=number) / UDP(**PORTS) / event, 1_280)

    for cut in (of_v4, of_v6):
        pieces = [reversed(cut(*each)) for each in enumerate(events(4, 3_000))]
        check_events(write(tmp_path / "c", [ETHER / piece for all in pieces for piece in all]))


def test_tp_segments(tmp_path):
    segments = []
    for event in events(7, 5_000):
        event.msg_type, event.offset = SOMEIP.TYPE_TP_NOTIFICATION, 0
        segments += event.fragment()
    assert len(segments) == 4 * COUNT
    packets = [ETHER / V4 / UDP(**PORTS) / segment for segment in segments]
    check_events(write(tmp_path / "c", packets), 7)


def test_tcp_from_mid_stream_with_each_segment_twice(tmp_path):
    messages = [bytes(event) for event in events(4, 300)]
    stream = messages[0][-70:] + b"".join(messages)
    segments = [(at, stream[at : at + 536]) for at in range(0, len(stream), 536) for _ in "12"]
    packets = [ETHER / V6 / TCP(**PORTS, flags="PA", seq=77 + at) / data for at, data in segments]
    check_events(write(tmp_path / "c", packets))


@pytest.mark.parametrize("can_id", [0x123, 0x18FF0001])
@pytest.mark.parametrize(
    "ending, length",
    [(ending, 8) for ending in ("log", "asc", "blf", "trc", "pcap")]
    + [(ending, 24) for ending in ("log", "asc", "blf")],
)
def test_can(tmp_path, ending, can_id, length):
    capture, frames = tmp_path / f"c.{ending}", protected(5, b"", length)
    if ending == "pcap":
        flags = "extended" if can_id > 0x7FF else 0
        packets = [CAN(identifier=can_id, flags=flags, data=data) for data in frames]
        write(capture, packets, linktype=227)
    else:
        with can.Logger(capture) as logger:
            for number, data in enumerate(frames):
                kind = {"is_extended_id": can_id > 0x7FF, "is_fd": length > 8, "channel": 0}
                logger(can.Message(1.7e9 + number / 100, can_id, data=data, **kind))
    check(capture, f"can_id = {can_id}; length = {length}; profile = 5; period_ms = 10")
