"""What the firmware library needs, how large it is, and how many instructions it takes."""

import functools
import os
import re

import pytest
from images import BUILDS, DEFAULT, FAST, NO_TABLE, ROOT, linked_sections, measurements, output, run

TOOLCHAIN = ROOT / "c_examples/firmware/toolchains/cortex_m4f.cmake"

# Block moves, and the 64-bit multiplies, shifts and bit counts that the smallest cores lack.
ALLOWED = re.compile(
    r"mem(cpy|move|set|cmp)|__aeabi_(mem(cpy|move|set|clr)[48]?|lmul|llsl|llsr)|__(clz|ctz)[sd]i2"
)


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
    if build == DEFAULT:
        code = output("arm-none-eabi-objdump", "-d", BUILDS / build / "libnros_safety.a")
        assert not re.search(r"\tv(add|sub|mul|div|cvt|cmp)", code)


def configure(folder, *options, **environment):
    return run("cmake", "-S", ROOT, "-B", folder, "-GNinja", *options, env=os.environ | environment)


def test_a_reachable_panic_would_fail_the_link(tmp_path):
    assert configure(tmp_path, "--toolchain", TOOLCHAIN).returncode == 0
    environment = os.environ | {"CARGO_PROFILE_FIRMWARE_OVERFLOW_CHECKS": "true"}
    result = run("cmake", "--build", tmp_path, env=environment)
    assert "undefined reference to `nros_safety_panic_is_reachable'" in result.stdout


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["-DCMAKE_C_FLAGS=-mcpu=cortex-r5"], "-DNROS_SAFETY_RUST_TARGET=<target>"),
        (["-DCMAKE_C_FLAGS="], "CMAKE_C_FLAGS_INIT"),
        (["-DNROS_SAFETY_RUST_TARGET=thumbv4t-none-eabi"], "rustup target add thumbv4t-none-eabi"),
        (["-DNROS_SAFETY_RUST_TARGET=nonsense"], "rustc refuses the target nonsense"),
        (["-DNROS_SAFETY_CRC=big"], "must be none, table or fast"),
    ],
)
def test_cmake_stops_and_says_what_to_do(tmp_path, options, advice):
    result = configure(tmp_path, "--toolchain", TOOLCHAIN, *options)
    assert result.returncode != 0 and advice in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("flags", "target"),
    [
        ("-mcpu=cortex-m0plus", "thumbv6m-none-eabi"),
        ("-mcpu=cortex-m3", "thumbv7m-none-eabi"),
        ("-mcpu=cortex-m7 -mfloat-abi=softfp", "thumbv7em-none-eabi"),
        ("-march=armv7e-m+fp -mfloat-abi=hard", "thumbv7em-none-eabihf"),
        ("-mcpu=cortex-m23", "thumbv8m.base-none-eabi"),
        ("-mcpu=cortex-m33 -mfloat-abi=hard", "thumbv8m.main-none-eabihf"),
    ],
)
def test_the_flags_pick_the_target(tmp_path, flags, target):
    result = configure(tmp_path, "--toolchain", TOOLCHAIN, f"-DCMAKE_C_FLAGS=-mthumb {flags}")
    assert f"nros-safety: Rust target {target}\n" in result.stdout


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


def test_the_manuals_commands_for_a_makefile(tmp_path):
    for name in ("Cargo.toml", "Cargo.lock", "cli", "src", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    manual = (ROOT / "docs/firmware.md").read_text()
    result = run("sh", "-ec", re.search(r"```sh\n(cargo .*?)```", manual, re.S)[1], cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    flags = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-nostartfiles", "-emain"]
    flags += [f"-I{ROOT}/include", "-DNROS_SAFETY_E2E", "-Wl,--gc-sections,--fatal-warnings"]
    example = ROOT / "c_examples/firmware"
    (tmp_path / "board.c").write_text(
        "".join(
            f"void board_{name}(void) {{}}\n"
            for name in ("print", "exit", "start_timer", "wait_for_interrupt")
        )
    )
    sources = [example / "main.c", tmp_path / "board.c", tmp_path / "target/libnros_safety.a"]
    output("arm-none-eabi-gcc", *flags, *sources, "-o", tmp_path / "image")
    assert "nros_safety_channel_receive" in output("arm-none-eabi-nm", tmp_path / "image")
