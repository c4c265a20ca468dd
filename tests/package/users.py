"""Builds and runs a user's project."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FIRST_C, FIRST_CPP = ROOT / "c_examples/first.c", ROOT / "cpp_examples/first.cpp"
WITHOUT_RUST = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent", "NROS_SAFETY_COMMAND": ""}
# For a copy of the source in a new place, which Cargo must compile anew.
QUICKLY = {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}


def attempt(*command, cwd=None, **environment):
    return subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def readme_block(language):
    """The last block in this language, which is that of the README's whole program."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[-1]


def build_project(folder, languages, body, *options, **environment):
    head = f"cmake_minimum_required(VERSION 3.21)\nproject(user {languages})\n"
    (folder / "CMakeLists.txt").write_text(head + body)
    run("cmake", "-S", folder, "-B", folder / "build", "-GNinja", *options, **environment)
    run("cmake", "--build", folder / "build", **environment)
    return folder / "build"


def with_both_libraries(source):
    return "".join(
        f'add_executable({source.suffix[1:]}_{kind} "{source}")\n'
        f"target_link_libraries({source.suffix[1:]}_{kind} PRIVATE nros_safety::{kind})\n"
        for kind in ("static", "shared")
    )


def check_both_libraries(build, language):
    for kind in ("static", "shared"):
        program = build / f"{language}_{kind}"
        assert run(program).startswith("brake at 80%\n")
        assert ("libnros_safety.so.0.2]" in run("readelf", "-d", program)) == (kind == "shared")
