"""A peer that knows the attachment's layout and nothing of this library."""

import json
import queue
import struct
import time
import zlib

import pytest
import zenoh

KEY = "0/brake/std_msgs::msg::dds_::ByteMultiArray_"

pytestmark = pytest.mark.parametrize("middleware", ["zenoh"], indirect=True)


def open_session(role, endpoint):
    config = {
        "scouting": {"multicast": {"enabled": False}, "gossip": {"enabled": False}},
        "listen": {"endpoints": []},
        role: {"endpoints": [endpoint]},
    }
    return zenoh.open(zenoh.Config.from_json5(json.dumps(config)))


def test_the_peer_accepts_our_crc(middleware):
    channel, samples = middleware.channel(), queue.Queue()
    with open_session("listen", channel) as session:
        session.declare_subscriber(f"{KEY}/*", samples.put)
        middleware.start("talker", "-c", channel, "-n", 300, "-m", "-p", 0)
        for expected in range(1, 301):
            sample = samples.get(timeout=60)
            fields = struct.unpack("<qqB16sI", sample.attachment.to_bytes())
            sequence, stamp_ns, gid_length, _, crc = fields
            assert (sequence, gid_length) == (expected, 16)
            assert crc == zlib.crc32(sample.payload.to_bytes())
            assert abs(time.time_ns() - stamp_ns) < 60e9


@pytest.mark.parametrize(
    ("attachment_len", "options", "status", "unprotected"),
    [(37, [], "ok", 0), (33, [], "unprotected", 0), (33, ["-u"], "ok", 50)],
)
def test_we_judge_the_peers_attachment(middleware, attachment_len, options, status, unprotected):
    channel = middleware.channel()
    listener = middleware.start(
        "listener", "-c", channel, "-n", 50, "-t", 0, "-a", 60_000, *options
    )
    with open_session("connect", channel) as session:
        publisher = session.declare_publisher(
            f"{KEY}/RIHS01_0", congestion_control=zenoh.CongestionControl.BLOCK
        )
        deadline = time.monotonic() + 60
        while not publisher.matching_status.matching:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        for sequence in range(1, 51):
            payload = bytes(range(sequence - 1))
            fields = (sequence, time.time_ns(), 16, b"sixteen byte gid", zlib.crc32(payload))
            publisher.put(payload, attachment=struct.pack("<qqB16sI", *fields)[:attachment_len])
        assert listener.statuses() == {status: 50}
    assert listener.report()["unprotected_samples"] == unprotected


@pytest.mark.parametrize(
    ("role", "kind", "history"), [("talker", "MP", "2,"), ("listener", "MS", ",1024")]
)
def test_a_program_is_in_the_ros_graph_while_it_runs(middleware, role, kind, history):
    channel = middleware.channel()

    def await_tokens(session, count):
        deadline = time.monotonic() + 60
        while True:
            replies = session.liveliness().get("@ros2_lv/0/**", timeout=10)
            tokens = sorted({str(reply.ok.key_expr) for reply in replies if reply.ok})
            if len(tokens) == count:
                return tokens
            assert time.monotonic() < deadline, tokens
            time.sleep(0.01)

    if role == "listener":
        program = middleware.start(role, "-c", channel)
    with open_session("listen" if role == "talker" else "connect", channel) as session:
        if role == "talker":
            program = middleware.start(role, "-c", channel)
        node, endpoint = await_tokens(session, 2)
        (zid,) = session.info.peers_zid()
        name = f"%/%/nros_safety_{zid}"
        topic = "%brake/std_msgs::msg::dds_::ByteMultiArray_/TypeHashNotSupported"
        assert node == f"@ros2_lv/0/{zid}/0/0/NN/{name}"
        assert endpoint == f"@ros2_lv/0/{zid}/0/1/{kind}/{name}/{topic}/::{history}:,:,:,,"
        program.process.kill()
        await_tokens(session, 0)
