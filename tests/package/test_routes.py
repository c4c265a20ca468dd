"""Users' projects outside the checkout, and what the libraries export and link."""

import os
import re
import shutil

import pytest
from users import (
    FIRST_C,
    FIRST_CPP,
    HERE,
    QUICKLY,
    ROOT,
    WITHOUT_RUST,
    attempt,
    build_project,
    check_both_libraries,
    readme_block,
    run,
    with_both_libraries,
)

CHANNELS = """version = 1
[[channel]]
name = "Brake"
can_id = 0x123
length = 8
profile = "5"
period_ms = 10
"""
BUS_PROGRAM = """#include "cars.h"
#include <stdio.h>
int main(void) {
    uint8_t frame[CARS_BRAKE_LEN] = {0};
    printf("%x", CARS_BRAKE_ID);
    return nros_safety_bus_start(&cars, 0) != NROS_SAFETY_OK ||
           nros_safety_bus_protect(&cars, CARS_BRAKE_ID, frame, sizeof frame) != NROS_SAFETY_OK;
}
"""


def unpacked_package(repository, folder, *options):
    build = folder / "build"
    run("cmake", "-S", repository, "-B", build, "-GNinja", "-DCMAKE_INSTALL_LIBDIR=lib", *options)
    run("cmake", "--build", build, "--target", "package")
    run("tar", "xzf", *build.glob("nros_safety-*.tar.gz"), cwd=folder)
    run("ctest", "--no-tests=error", cwd=build)
    shutil.rmtree(build)
    (unpacked,) = folder.glob("nros_safety-*")
    return unpacked.rename(folder / "moved")


@pytest.fixture(scope="session")
def prefix(repository, tmp_path_factory):
    return unpacked_package(repository, tmp_path_factory.mktemp("package"))


def test_the_readme_in_a_c_project_without_a_cpp_compiler(repository, tmp_path):
    assert readme_block("c") == FIRST_C.read_text()
    (tmp_path / "nros-safety").symlink_to(repository)
    (tmp_path / "main.c").write_text(readme_block("c"))
    body = "add_executable(app main.c)\n" + readme_block("cmake") + with_both_libraries(FIRST_C)
    build = build_project(
        tmp_path,
        "C",
        body,
        CXX="/bin/false",
        NROS_SAFETY_COMMAND="",
        NROS_SAFETY_CARGO_DIR="",
        **QUICKLY,
    )
    assert not list(build.rglob("*clap*")), "the library alone has built the command's crates"
    assert run(build / "app") == readme_block("text")
    check_both_libraries(build, "c")
    assert run("git", "status", "--porcelain", "--ignored", cwd=repository) == ""


def test_fetch_content(repository, tmp_path):
    body = f"""include(FetchContent)
        FetchContent_Declare(nros_safety GIT_REPOSITORY "{repository.as_uri()}" GIT_TAG main)
        FetchContent_MakeAvailable(nros_safety)
        {with_both_libraries(FIRST_CPP)}"""
    check_both_libraries(build_project(tmp_path, "CXX", body, **QUICKLY), "cpp")


def test_find_package_without_rust(prefix, tmp_path):
    assert shutil.which("cargo", path=WITHOUT_RUST["PATH"]) is None
    body = f"""find_package(nros_safety 0.1 QUIET)
        if(nros_safety_FOUND)
          message(FATAL_ERROR "the version file accepts too much")
        endif()
        find_package(nros_safety 0.2 REQUIRED)
        add_executable(user_data "{ROOT}/cpp_examples/user_data.cpp")
        target_link_libraries(user_data PRIVATE nros_safety::static nros_safety::ara)
        {with_both_libraries(FIRST_C)}{with_both_libraries(FIRST_CPP)}"""
    build = build_project(tmp_path, "C CXX", body, f"-DCMAKE_PREFIX_PATH={prefix}", **WITHOUT_RUST)
    check_both_libraries(build, "c")
    check_both_libraries(build, "cpp")
    assert "came back whole" in run(build / "user_data")


def test_the_installed_adapters(prefix, tmp_path):
    body = "find_package(nros_safety REQUIRED COMPONENTS zenoh cyclonedds)\n"
    for name in ("zenoh", "cyclonedds"):
        sources = f'"{ROOT}/tests/transports/{name}_test.cpp" "{ROOT}/tests/c/check.c"'
        body += f"add_executable({name} {sources})\n"
        body += f"target_link_libraries({name} PRIVATE nros_safety::{name})\n"
    build = build_project(tmp_path, "C CXX", body, f"-DCMAKE_PREFIX_PATH={prefix}", **WITHOUT_RUST)
    assert all(run(build / name).endswith(" 0 did not\n") for name in ("zenoh", "cyclonedds"))


def bus_project(folder, source="main.c"):
    (folder / "cars.toml").write_text(CHANNELS)
    (folder / source).write_text(BUS_PROGRAM)
    return f"""add_executable(app {source})
        target_link_libraries(app PRIVATE nros_safety::static)
        nros_safety_generate(app cars.toml)
        """


@pytest.mark.parametrize(("language", "source"), [("C", "main.c"), ("CXX", "main.cpp")])
def test_a_bus_is_generated_again_when_its_file_or_the_command_changes(
    prefix, tmp_path, language, source
):
    body = "find_package(nros_safety REQUIRED)\n" + bus_project(tmp_path, source)
    build = build_project(tmp_path, language, body, f"-DCMAKE_PREFIX_PATH={prefix}", **WITHOUT_RUST)
    assert run(build / "app") == "123"
    assert "Generating" not in run("cmake", "--build", build)

    (tmp_path / "cars.toml").write_text(CHANNELS.replace("length", "lenght"))
    assert "cars.toml:5: error" in attempt("cmake", "--build", build).stdout
    (tmp_path / "cars.toml").write_text(CHANNELS.replace("0x123", "0x124"))
    run("cmake", "--build", build)
    assert run(build / "app") == "124"
    (prefix / "bin/nros-safety").touch()
    assert "Generating cars.c" in run("cmake", "--build", build)


def test_a_package_without_the_command(prefix, tmp_path):
    bare = shutil.copytree(prefix, tmp_path / "bare", ignore=shutil.ignore_patterns("bin"))
    option = f"-DCMAKE_PREFIX_PATH={bare}"
    body = "find_package(nros_safety REQUIRED)\n" + bus_project(tmp_path)
    with pytest.raises(AssertionError, match="needs the command nros-safety"):
        build_project(tmp_path, "C", body, option, **WITHOUT_RUST)

    on_path = WITHOUT_RUST | {"PATH": f"{WITHOUT_RUST['PATH']}:{prefix}/bin"}
    build = build_project(tmp_path, "C", body, option, **on_path)
    assert run(build / "app") == "123"

    # The generated files are all that another team needs.
    shutil.copytree(build / "nros_safety_generated/app", tmp_path, dirs_exist_ok=True)
    shutil.rmtree(build)
    (tmp_path / "cars.toml").unlink()
    body = body.replace("nros_safety_generate(app cars.toml)", "target_sources(app PRIVATE cars.c)")
    assert run(build_project(tmp_path, "C", body, option, **WITHOUT_RUST) / "app") == "123"


def check_the_command(command, folder):
    """Every subcommand explains itself, and those of the demo do their jobs."""
    names = set(re.findall(r"^  ([a-z]+)  ", run(command, "--help"), re.M)) - {"help"}
    assert names >= {"check", "generate", "infer", "simulate"}
    for name in names:
        assert re.search(rf"Examples?:\n(.*\n)*?  .*nros-safety {name} ", run(command, name, "-h"))

    (folder / "known.toml").write_text(CHANNELS + "data_id = 0x1234\n")
    run(command, "simulate", "known.toml", "--out", "drive.log", cwd=folder)
    run(command, "infer", "drive.log", "--out", "cars.toml", cwd=folder)
    assert "data_id = 0x1234" in (folder / "cars.toml").read_text()
    run(command, "check", "cars.toml", "drive.log", cwd=folder)
    run(command, "generate", "cars.toml", "--out", ".", cwd=folder)
    assert "CARS_M123_ID" in (folder / "cars.h").read_text()


def test_the_command_in_the_package(prefix, tmp_path):
    check_the_command(prefix / "bin/nros-safety", tmp_path)


def test_the_command_from_cargo_install(repository, tmp_path):
    # This shares the dependencies that scripts/demo builds.
    cheaply = ["--profile", "command", "--target-dir", ROOT / "target"]
    source = ["--locked", "--git", repository.as_uri(), "nros-safety-cli"]
    run("cargo", "install", *source, "--root", tmp_path, *cheaply, cwd=tmp_path)
    check_the_command(tmp_path / "bin/nros-safety", tmp_path)


def cargo_with_a_log(folder):
    """Where the suite has a ready command, that stands in for compiling it once more."""
    cargo = folder / "cargo"
    cargo.write_text(f"""#!/bin/sh
        echo "$*" >>"{folder}/cargo.log"
        ready="{os.environ.get("NROS_SAFETY_COMMAND", "")}"
        if [ "$1" != build ] || [ -z "$ready" ]; then exec "{shutil.which("cargo")}" "$@"; fi
        for word; do
            case $option in --profile) profile=$word ;; --target) target=$word ;; esac
            case $option in --target-dir) folder=$word ;; esac
            option=$word
        done
        install -D "$ready" "$folder/$target/$profile/nros-safety"
    """)
    cargo.chmod(0o755)
    return cargo


def test_a_cross_build_from_a_checkout_builds_the_command_once_for_the_host(repository, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/CMakeLists.txt").write_text(
        "nros_safety_generate(app ../cars.toml NAME body)"
    )
    body = f'add_subdirectory("{repository}" library)\n{bus_project(tmp_path)}'
    build = build_project(
        tmp_path,
        "C",
        body + "add_subdirectory(other)",
        "-DCMAKE_SYSTEM_NAME=Linux",
        "-DNROS_SAFETY_ADAPTERS=OFF",
        f"-DNROS_SAFETY_CARGO={cargo_with_a_log(tmp_path)}",
        NROS_SAFETY_COMMAND="",
        CARGO_BUILD_TARGET="thumbv6m-none-eabi",
    )
    assert run(build / "app") == "123"
    assert " body\n" in run("nm", build / "app")
    (call,) = re.findall(r".*nros-safety-cli .*", (tmp_path / "cargo.log").read_text())
    assert f"--target {run('rustc', '--print', 'host-tuple').strip()} " in call


def pkg_config(prefix, *options):
    return run(
        "pkg-config", *options, "nros_safety", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"
    ).split()


@pytest.mark.parametrize("static", [[], ["--static"]])
def test_pkg_config(prefix, tmp_path, static):
    run(
        "cc",
        FIRST_C,
        *static,
        *pkg_config(prefix, "--cflags", "--libs", *static),
        "-o",
        tmp_path / "app",
    )
    assert run(tmp_path / "app", LD_LIBRARY_PATH=f"{prefix}/lib") == readme_block("text")


def test_a_rust_crate_with_a_git_dependency(repository, tmp_path):
    (tmp_path / "Cargo.toml").write_text(f"""
        package = {{ name = "user", edition = "2024" }}
        lib = {{ path = "{HERE}/rust_user.rs" }}
        [dependencies.nros-safety]
        git = "{repository.as_uri()}"
        default-features = false
        features = ["safety-e2e"]
    """)
    assert "1 passed" in run("cargo", "test", "--lib", cwd=tmp_path)


@pytest.mark.parametrize(("library", "table"), [("a", "--syms"), ("so", "--dyn-syms")])
def test_the_libraries_define_what_the_header_declares_and_nothing_else(prefix, library, table):
    rows = [
        row.split()
        for row in run(
            "readelf", "-W", table, prefix / f"lib/libnros_safety.{library}"
        ).splitlines()
    ]
    defined = {
        row[7]
        for row in rows
        if len(row) >= 8 and row[4] in ("GLOBAL", "WEAK", "UNIQUE") and row[6] != "UND"
    }
    header = re.sub(r"//.*", "", (prefix / "include/nros_safety.h").read_text())
    declared = re.findall(r"\b(nros_safety_\w+(?=\()|nros_safety_profile_\w+)", header)
    tables = (prefix / "include/nros_safety/bus_tables.h").read_text()
    assert defined == set(declared + re.findall(r"extern const \w+ (\w+);", tables))


def test_cpp_wraps_all_of_the_c_api():
    header = re.sub(r"//.*", "", (ROOT / "include/nros_safety.h").read_text())
    wrappers = "".join(path.read_text() for path in ROOT.glob("include/nros_safety/*.hpp"))
    functions = set(re.findall(r"\bnros_safety_\w+(?=\()", header))
    assert functions and functions - set(re.findall(r"\w+", wrappers)) == set()


def test_the_static_library_links_beside_rust_and_leaves_libc_alone(prefix, tmp_path):
    ours, other, program = (
        prefix / "lib/libnros_safety.a",
        tmp_path / "libother.a",
        tmp_path / "app",
    )
    run("rustc", "--edition=2024", "--crate-type=staticlib", HERE / "other_rust.rs", "-o", other)
    command = ["cc", "-fno-builtin", HERE / "beside_rust.c", f"-I{prefix}/include", "-o", program]
    # The other library's own sqrt is not ours to answer for, so libm comes first here.
    for order in ([ours, other], [other, ours]):
        run(*command, "-DWITH_OTHER_RUST", "-lm", *order)
        run(program)
    run(*command, ours, "-lm")
    run(program)
    assert {"sqrt", "memcpy"} <= set(re.findall(r"U (\w+)@", run("nm", program)))


def test_one_profile_links_one_crc_table(prefix, tmp_path):
    for compiler, source in (
        ("cc", "c_examples/can_frame.c"),
        ("c++", "cpp_examples/someip_method.cpp"),
    ):
        library = prefix / "lib/libnros_safety.a"
        run(
            compiler,
            ROOT / source,
            *pkg_config(prefix, "--cflags"),
            library,
            "-Wl,--gc-sections",
            "-o",
            tmp_path / "app",
        )
        assert run("nm", tmp_path / "app").count("TABLES") == 1


def test_without_e2e_protect_and_validate_do_not_compile(repository, tmp_path):
    prefix = unpacked_package(repository, tmp_path, "-DNROS_SAFETY_E2E=OFF")
    assert not (prefix / "bin").exists()
    flags = pkg_config(prefix, "--cflags")
    assert "protect" not in run(
        "readelf", "-W", "--dyn-syms", prefix / "lib/libnros_safety.so"
    ).replace("mprotect", "")
    run("cc", "-fsyntax-only", *flags, ROOT / "c_examples/queue.c")
    assert "FrameSender" in attempt("c++", "-fsyntax-only", *flags, FIRST_CPP).stdout
    header = (ROOT / "include/nros_safety.h").read_text()
    calls = re.findall(r"\b(nros_safety_\w+_(?:protect|validate)\w*)\(", header)
    assert len(calls) >= 11
    for call in calls:
        (tmp_path / "call.c").write_text(f"#include <nros_safety.h>\nvoid f() {{ {call}(0); }}\n")
        assert attempt("cc", "-fsyntax-only", *flags, tmp_path / "call.c").returncode != 0


def test_the_installed_manual_has_all_that_it_links_to(prefix):
    pages = list((prefix / "share/doc/nros_safety").rglob("*.md"))
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!\w+:)([^)# ]+)[)#]", page.read_text())
    ]
    assert len(links) > 50 and [link for link in links if not link.exists()] == []


def test_colcon_builds_the_checkout_although_it_knows_cargo(repository, tmp_path):
    user = tmp_path / "src/user"
    user.mkdir(parents=True)
    (tmp_path / "src/nros-safety").symlink_to(repository)
    (user / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.21)
        project(user C)
        find_package(nros_safety REQUIRED)
        {with_both_libraries(FIRST_C)}""")
    run("colcon", "build", "--cmake-args", "-DNROS_SAFETY_EXAMPLES=OFF", cwd=tmp_path)
    check_both_libraries(tmp_path / "build/user", "c")
