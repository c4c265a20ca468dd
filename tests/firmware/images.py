"""Runs and takes apart what the firmware suite has built."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILDS = Path(os.environ["NROS_SAFETY_BUILD"])
DEFAULT, NO_TABLE, FAST = "cortex-m4-hard-float", "cortex-m4-no-table", "cortex-m4-fast-tables"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def output(*command):
    result = run(*command)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def measurements(build, program):
    """The lines of JSON that a measuring program prints."""
    qemu = ["qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting"]
    image = BUILDS / build / "tests" / program
    lines = output(*qemu, "-icount", "shift=10,sleep=off", "-kernel", image).splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def sections(path):
    """The name and size of each section of code, constants or state."""
    table = output("arm-none-eabi-size", "-A", path)
    rows = re.findall(r"^(\.(?:text|rodata|data|bss)\S*) +(\d+)", table, re.M)
    return [(name, int(size)) for name, size in rows]


def linked_sections(build, roots, scratch):
    """The sections that these symbols pull out of the library."""
    kept, library = scratch / "kept.o", BUILDS / build / "libnros_safety.a"
    wanted = [f"-unros_safety_{root}" for root in roots]
    output("arm-none-eabi-ld", "-r", "--gc-sections", *wanted, library, "-o", kept)
    return sections(kept)
