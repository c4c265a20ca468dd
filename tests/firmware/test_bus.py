"""A generated bus on Cortex-M4: its instructions, its flash and its RAM."""

import re

from images import BUILDS, DEFAULT, ROOT, linked_sections, measurements, sections

CHANNELS = re.findall(
    r'name = "(.*?)(?: #\d+)?", can_id = (\w+)', (ROOT / "tests/firmware/measured.toml").read_text()
)
CLASSIC = [f"profile {number}" for number in (1, 2, 5, 11, 22)]

# Each part of the code, and what its sections are called. The first that fits has the section.
PARTS = {
    "CRC tables": r"TABLES",
    "checksums and headers": r"engine\d+(protect|receive)|bus_(classic|profile|custom)|custom|3crc",
    "look-up": r"bus_(protect|receive)$",
    "counter check": r"check_narrow|distance",
    "loop check": r"is_new|note_jump",
    "state machine": r"4step|Window",
    "timeouts, backlogs and poll": r"",
}


def test_instructions():
    *channels, bus = measurements(DEFAULT, "measure_bus")
    names = {int(can_id, 16): name for name, can_id in CHANNELS}
    assert len(channels) == len(names) > 40
    print("\n| Channel | Protect | Receive | Receive, with a fault | Stack |\n" + "|---" * 5 + "|")
    for name in dict.fromkeys(CLASSIC + list(names.values())):
        rows = [row for row in channels if names[row["id"]] == name]
        most = [max(row[key] for row in rows) for key in ("protect", "receive", "fault", "stack")]
        print(f"| {name} | " + " | ".join(map(str, most)) + " |")
        if name in [*CLASSIC, "profile 1, mode NIBBLE"]:
            assert most[0] <= 90 and most[1] <= 140
    print(f"\nAn unknown ID: {bus['unknown']}. A poll of {len(channels)}: {bus['poll']}.")
    assert bus["unknown"] <= 60


def test_instructions_without_unaligned_accesses():
    names = {int(can_id, 16): name for name, can_id in CHANNELS}
    *channels, _ = measurements("cortex-m4-aligned", "measure_bus")
    print("\n| Channel, aligned | Protect | Receive |\n" + "|---" * 3 + "|")
    for name in [*CLASSIC, "profile 5, 64 bytes", "profile 4, 64 bytes"]:
        rows = [row for row in channels if names[row["id"]] == name]
        protect, receive = (max(row[key] for row in rows) for key in ("protect", "receive"))
        print(f"| {name} | {protect} | {receive} |")
        assert name not in CLASSIC or protect <= 100 and receive <= 145


def test_flash(tmp_path):
    calls = ["bus_start", "bus_protect", "bus_receive", "bus_poll"]
    # Today's figures with a little room, so that growth is noticed.
    buses = {
        "profile 11": (["classic_11"], [256], 3_750),
        "profile 1": (["classic_01"], [256], 3_950),
        "profile 5": (["classic_05"], [512], 4_000),
        "all five": ([f"classic_{n:02}" for n in (1, 2, 5, 11, 22)], [256, 256, 512], 5_750),
        "custom layouts": (["custom"], [], 4_300),
    }
    print("\n| Bus | " + " | ".join(PARTS) + " | in all |\n" + "|---" * (len(PARTS) + 2) + "|")
    for name, (engines, tables, most) in buses.items():
        linked = linked_sections(DEFAULT, calls + [f"bus_{engine}" for engine in engines], tmp_path)
        sizes = dict.fromkeys(PARTS, 0)
        for section, size in linked:
            sizes[next(part for part in PARTS if re.search(PARTS[part], section))] += size
        print(f"| {name} | " + " | ".join(map(str, [*sizes.values(), sum(sizes.values())])) + " |")
        assert sorted(size for section, size in linked if "TABLES" in section) == tables
        assert sum(sizes.values()) <= most


def test_the_gateways_tables_and_state():
    [generated] = (BUILDS / DEFAULT / "c_examples").glob("**/nros_safety_generated/*/gateway.c.o*")
    sizes = sections(generated)
    ram = sum(size for name, size in sizes if name.startswith((".bss", ".data")))
    print(f"\nThe gateway: {sum(size for _, size in sizes) - ram} bytes of tables, {ram} of RAM.")
    assert ram == 24 * 50
