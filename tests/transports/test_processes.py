"""A talker and a listener in separate processes, over each middleware."""

import pytest


@pytest.mark.parametrize(
    ("count", "listening", "both"),
    [(100_000, [], []), (10_000, ["-b"], []), (10_000, [], ["-f", "profile7"])],
    ids=["polled", "callback", "profile7"],
)
def test_mixed_sizes_raise_no_false_alarm(middleware, count, listening, both):
    common = ["-c", middleware.channel(), "-n", count, "-k", *both]
    listener = middleware.start("listener", *common, *listening, "-q", "-t", 0, "-a", 60_000)
    talker = middleware.start("talker", *common, "-m", "-p", 0)
    sent = talker.finish()[-1].split()
    assert listener.statuses() == {"ok": count}
    assert listener.lines[-2] == f"used {sent[-2]} bytes"


def test_the_counts_equal_what_a_relay_did(middleware):
    first, second, count = middleware.channel(), middleware.channel(), 2_000
    # The relay drops as many as it repeats, and delays by more than the maximum age.
    common = ["-n", count, "-k"]
    listener = middleware.start("listener", "-c", second, *common, "-q", "-t", 0, "-a", 3_000)
    relay = middleware.start("relay", first, second, count)
    middleware.start("talker", "-c", first, *common, "-p", 100).finish()

    did = relay.report()
    assert set(did.values()) == {count // 50}
    missed = did["corrupted"] + did["dropped"] + did["reordered"] + did["delayed"]
    assert listener.statuses() == {
        "ok": count - 2 * missed,
        "crc_failure": did["corrupted"],
        "duplicate": did["repeated"],
        "out_of_order": did["reordered"],
        "stale_sample": did["delayed"],
        "sequence_gap": missed,
    }
    assert listener.report()["lost_samples"] == missed


def test_a_killed_talker_trips_the_watchdog_and_its_restart_is_valid(middleware):
    channel = middleware.channel()
    listener = middleware.start("listener", "-c", channel, "-t", 500, "-a", 10_000)
    talker = middleware.start("talker", "-c", channel, "-p", 10_000)
    listener.wait_for(" ok:", times=20)
    talker.process.kill()
    listener.wait_for("timeout")
    middleware.start("talker", "-c", channel, "-p", 10_000, "-n", 20)
    listener.wait_for("#20 ok:")
    listener.interrupt()

    statuses = listener.statuses()
    # On zenoh the new talker has a new GID; on DDS it has the old source ID.
    assert statuses.pop("restarted", 0) == (middleware.name == "cyclonedds")
    assert set(statuses) == {"ok", "timeout", "liveness_changed"}


def test_two_talkers_do_not_disturb_each_other(middleware):
    common = ["-c", middleware.channel(), "-k"]
    listener = middleware.start("listener", *common, "-n", 4_000, "-t", 0, "-a", 10_000)
    for source_id in (1, 2):
        middleware.start("talker", *common, "-n", 2_000, "-p", 1_000, "-i", source_id)
    assert listener.statuses() == {"ok": 4_000}
    counters = [int(line[1:].split()[0]) for line in listener.lines if line.startswith("#")]
    assert counters[:2_000] != list(range(1, 2_001)), "the two streams did not overlap"
