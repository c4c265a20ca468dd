"""scripts/library, for a Makefile or an IDE."""

import os
import re

import pytest
from images import ROOT, output, run
from projects import BOARD, HARD_FLOAT, M4, SOURCES, check_that_it_runs, said


def library(*arguments, cwd, **environment):
    return run(ROOT / "scripts/library", *arguments, cwd=cwd, env=os.environ | environment)


def link(folder, flags):
    ours = [f"-I{folder}/out/include", "-DNROS_SAFETY_E2E", folder / "out/libnros_safety.a"]
    flags = f"{flags} {BOARD} -Wl,--gc-sections,--fatal-warnings".split()
    return run("arm-none-eabi-gcc", *flags, *SOURCES, *ours, "-o", folder / "image")


def test_the_manuals_makefile(tmp_path):
    (tmp_path / "nros-safety").symlink_to(ROOT)
    manual = re.search(r"```make\n(.*?)```", (ROOT / "docs/firmware.md").read_text(), re.S)[1]
    objects = " ".join(f"{source.stem}.o" for source in SOURCES)
    (tmp_path / "Makefile").write_text(
        f"CC = arm-none-eabi-gcc\nCFLAGS = {M4} {HARD_FLOAT}\nLDFLAGS = $(CFLAGS) {BOARD}\n"
        f"VPATH = {SOURCES[0].parent}\nOBJECTS = {objects}\nmain: $(OBJECTS)\n{manual}"
    )
    smaller = ["TARGET=thumbv6m-none-eabi", "CFLAGS=-mcpu=cortex-m0"]
    for settings, architecture in (([], "v7E-M"), (smaller, "v6S-M"), ([], "v7E-M")):
        output("make", "-C", tmp_path, "-j2", *settings)
        assert architecture in output("readelf", "-A", tmp_path / "main")
        check_that_it_runs(tmp_path / "main")


def test_a_target_that_is_made_again_gets_its_own_code(tmp_path):
    archives = []
    for target in ("thumbv7em-none-eabi", "thumbv6m-none-eabi", "thumbv7em-none-eabi"):
        assert f"attributes say {target} " in said(library(target, "OUT=out", cwd=tmp_path))
        archives.append((tmp_path / "out/libnros_safety.a").read_bytes())
    assert archives[0] == archives[2] != archives[1]
    assert link(tmp_path, M4).returncode == 0
    check_that_it_runs(tmp_path / "image")
    assert "run: scripts/library thumbv6m-none-eabi" in link(tmp_path, "-mcpu=cortex-m0").stderr


@pytest.mark.parametrize(
    "target",
    ["thumbv7em-none-eabihf-aligned", "armv7r-none-eabihf-aligned", "riscv32imac-unknown-none-elf"],
)
def test_other_families_pass_the_check(tmp_path, target):
    assert library(target, "OUT=out", cwd=tmp_path).returncode == 0


def test_code_for_another_processor_is_not_packed(tmp_path):
    settings = ["thumbv7em-none-eabi", "OUT=out", "E2E=OFF"]
    result = library(*settings, cwd=tmp_path, RUSTFLAGS="-Ctarget-cpu=cortex-m33")
    assert result.returncode != 0 and 'is for "thumbv8m.main-none-eabi"' in said(result)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name a target"),
        (["cortex-m4"], '"cortex-m4" is not one of the targets'),
        (["thumbv6m-none-eabi", "crc=fast"], '"crc=fast" is not one of the settings'),
        (["thumbv6m-none-eabi", "CRC=big"], "must be none, table or fast"),
        (["thumbv6m-none-eabi", "TOOLS=other-"], "other-ar does not run"),
    ],
)
def test_a_mistake_is_named(tmp_path, arguments, cause):
    result = library(*arguments, cwd=tmp_path)
    assert result.returncode != 0 and cause in said(result)
