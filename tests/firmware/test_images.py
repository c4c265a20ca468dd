"""What the firmware library needs, how large it is, and how many instructions it takes."""

import functools
import re

import pytest
from images import BUILDS, DEFAULT, FAST, NO_TABLE, linked_sections, measurements, output

# ISO C's block moves, and the 64-bit multiplies, shifts and bit counts that small cores lack.
ALLOWED = re.compile(r"mem(cpy|move|set|cmp)|__aeabi_(lmul|llsl|llsr)|__(clz|ctz)[sd]i2")


@pytest.mark.parametrize("build", sorted(path.name for path in BUILDS.iterdir()))
def test_no_panic_heap_float_division_or_atomic_helper_is_needed(build):
    rows = [
        row.split()
        for row in output("readelf", "-sW", BUILDS / build / "libnros_safety.a").splitlines()
    ]
    symbols = [row for row in rows if len(row) == 8 and row[4] in ("GLOBAL", "WEAK")]
    needed = {row[7] for row in symbols if row[6] == "UND"}
    assert needed and [name for name in needed if not ALLOWED.fullmatch(name)] == []
    assert all(row[7].startswith("nros_safety_") for row in symbols if row[6] != "UND")
    # A hard-float build would compute with floats without any helper.
    if build in (DEFAULT, "cortex-r5-aligned"):
        code = output("arm-none-eabi-objdump", "-d", BUILDS / build / "libnros_safety.a")
        assert not re.search(r"\tv(add|sub|mul|div|cvt|cmp)", code)


@functools.cache
def counts(build):
    rows = measurements(build, "measure")
    assert len(rows) == 16
    return {row["format"]: row for row in rows}


def footprint(build, name, scratch, calls=("protect", "validate")):
    """The bytes of code and constants that these calls pull in, and the size of each CRC table."""
    family = name if name in ("frame", "attachment") else "autosar"
    roots = [f"{family}_{call}" for call in calls]
    roots += [f"profile_{name.lower()}"] if family == "autosar" else []
    sections = linked_sections(build, roots, scratch)
    tables = [size for section, size in sections if "TABLES" in section]
    return sum(size for _, size in sections) - sum(tables), tables


@pytest.mark.parametrize("build", [DEFAULT, NO_TABLE, FAST])
def test_the_instruction_count_does_not_depend_on_the_data(build):
    assert {name: row["spread"] for name, row in counts(build).items() if row["spread"]} == {}


def test_the_figures_on_cortex_m4(tmp_path):
    print("\n| Format | Code | With init | Table | Stack | Sender | Receiver ", end="")
    print("| 8 B | 64 B | 1 KiB | Fast tables | No table |")
    print("|---" * 12 + "|")
    for name, row in counts(DEFAULT).items():
        code, tables = footprint(DEFAULT, name, tmp_path)
        with_init, _ = footprint(
            DEFAULT, name, tmp_path, ("protect", "validate", "sender_init", "receiver_init")
        )
        label = f"profile {name.lstrip('0').lower()}" if name[0].isdigit() else name
        cells = [label, code, with_init, *tables, row["stack"], row["sender"], row["receiver"]]
        cells += [
            f"{row[f'validate_{n}']} ({row[f'plain_{n}']})" if f"plain_{n}" in row else "-"
            for n in (8, 64, 1024)
        ]
        cells += [counts(build)[name].get("validate_1024", "-") for build in (FAST, NO_TABLE)]
        print("| " + " | ".join(map(str, cells)) + " |")

        assert len(tables) == 1 and footprint(NO_TABLE, name, tmp_path)[1] == []
        # Today's figures with a little room, so that growth is noticed.
        is_stamped = name in ("frame", "attachment")
        assert code <= (18_688 if is_stamped else 4_608)
        assert row["stack"] <= (896 if is_stamped else 288)
        assert row["sender"] <= 96 and row["slot"] <= 600
        assert row["receiver"] <= {"frame": 1_152, "attachment": 8_320}.get(name, 128)
        if "plain_1024" in row:
            assert row["validate_1024"] < row["plain_1024"]
            assert counts(FAST)[name]["validate_1024"] < min(
                row["validate_1024"], 0.7 * row["plain_1024"]
            )


# Protect and check in openAUTOSAR's C library with table CRCs, counted in the same way.
PEER = {
    ("01", 8): (196, 239),
    ("02", 8): (116, 155),
    ("05", 8): (164, 190),
    ("05", 64): (612, 638),
    ("04", 1024): (7244, 7297),
}


def test_the_bare_calls_take_no_more_instructions_than_the_peers():
    print("\n| Profile, bytes | Protect | Peer | Validate | Peer |\n" + "|---" * 5 + "|")
    for (name, length), peer in PEER.items():
        ours = [counts(DEFAULT)[name][f"{call}_{length}"] for call in ("protect", "validate")]
        print(f"| {int(name)}, {length} | {ours[0]} | {peer[0]} | {ours[1]} | {peer[1]} |")
        assert ours[0] <= peer[0] and ours[1] <= peer[1]
