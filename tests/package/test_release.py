"""The two archives of scripts/release, away from the checkout."""

import re
import shutil

import pytest
from users import (
    FIRST_C,
    QUICKLY,
    ROOT,
    WITHOUT_RUST,
    attempt,
    build_project,
    check_both_libraries,
    run,
    with_both_libraries,
)

CORES = {
    "thumbv6m-none-eabi": "-mcpu=cortex-m0",
    "thumbv7em-none-eabihf-aligned": "-mcpu=cortex-m4 -mfloat-abi=hard -mno-unaligned-access",
}


@pytest.fixture(scope="module")
def release(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    run(repository / "scripts/release", folder, *CORES)
    run("git", "clean", "-fdx", cwd=repository)
    for archive in list(folder.iterdir()):
        run("tar", "xzf", archive, cwd=folder)
    (source,), (binary,) = (
        [path for path in folder.glob(pattern) if path.is_dir()]
        for pattern in ("*-source", "*-linux-*")
    )
    return source, binary


def firmware(folder, binary, flags):
    """The example gateway, whose bus the release's command generates."""
    example = binary / "share/doc/nros_safety/c_examples/firmware"
    memory = "-Wl,--defsym=flash_origin=0,--defsym=ram_origin=0x20000000"
    (folder / "toolchain.cmake").write_text(f"""set(CMAKE_SYSTEM_NAME Generic)
        set(CMAKE_C_COMPILER arm-none-eabi-gcc)
        set(CMAKE_C_FLAGS_INIT "{flags}")
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
        set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)""")
    body = f"""find_package(nros_safety 0.2 REQUIRED)
        find_package(nros_safety 0.2 REQUIRED)
        set(sources board.c board_cortex_m.c gateway/main.c gateway/vehicle.c)
        list(TRANSFORM sources PREPEND {example}/)
        add_executable(app ${{sources}})
        target_include_directories(app PRIVATE {example})
        target_link_options(app PRIVATE -nostartfiles -T{example}/board.ld {memory})
        target_link_libraries(app PRIVATE nros_safety::static)
        nros_safety_generate(app {example}/gateway/gateway.toml)
        nros_safety_generate(app {example}/gateway/gateway.toml NAME rest_of_car MIRROR)"""
    options = [
        f"--toolchain={folder}/toolchain.cmake",
        f"-Dnros_safety_DIR={binary}/lib/cmake/nros_safety",
        f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja', path=WITHOUT_RUST['PATH'])}",
    ]
    return build_project(folder, "C", body, *options, **WITHOUT_RUST)


@pytest.mark.parametrize("target", CORES)
def test_the_toolchain_picks_its_library_without_rust(release, tmp_path, target):
    assert shutil.which("cargo", path=WITHOUT_RUST["PATH"]) is None
    build = firmware(tmp_path, release[1], CORES[target])
    assert f"/{target}/libnros_safety.a" in (build / "build.ninja").read_text()
    assert "nros_safety_frame_validate" not in run("arm-none-eabi-nm", build / "app")
    board = "microbit -global nrf51-soc.sram-size=32768" if "v6m" in target else "mps2-an386"
    qemu = f"qemu-system-arm -M {board} -nographic -semihosting -icount shift=10,sleep=off"
    run("timeout", "60", *qemu.split(), "-kernel", build / "app")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("-mcpu=cortex-m33", r"needs a library for\s+thumbv8m.main-none-eabi,"), ("", "cannot tell")],
)
def test_a_toolchain_without_a_library_gets_none(release, tmp_path, flags, cause):
    with pytest.raises(AssertionError, match=cause):
        firmware(tmp_path, release[1], flags)


def test_the_hosts_headers_send_firmware_to_its_own(release):
    header = release[1] / "include/nros_safety.h"
    result = attempt(
        "arm-none-eabi-gcc", "-mcpu=cortex-m0", f"-I{header.parent}", "-fsyntax-only", header
    )
    assert result.returncode != 0 and "take lib/nros_safety/thumbv6m-none-eabi." in result.stdout


def test_the_same_package_serves_the_host(release, tmp_path):
    body = f"find_package(nros_safety REQUIRED)\n{with_both_libraries(FIRST_C)}"
    option = f"-DCMAKE_PREFIX_PATH={release[1]}"
    check_both_libraries(build_project(tmp_path, "C", body, option, **WITHOUT_RUST), "c")


def test_the_source_builds_without_a_registry(release, tmp_path):
    offline = {"CARGO_HOME": str(tmp_path / "empty"), "CARGO_NET_OFFLINE": "true", **QUICKLY}
    body = f'add_subdirectory("{release[0]}" library)\n{with_both_libraries(FIRST_C)}'
    check_both_libraries(
        build_project(tmp_path, "C", body, NROS_SAFETY_CARGO_DIR="", **offline), "c"
    )
    # This needs the source of each of the command's crates too.
    run("cargo", "metadata", "--locked", "--format-version=1", cwd=release[0], **offline)


def test_each_archive_lists_its_files_and_licences(release):
    for folder in release:
        run("sha256sum", "--check", "--quiet", "SHA256SUMS", cwd=folder)
        files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
        assert len((folder / "SHA256SUMS").read_text().splitlines()) == len(files) - 1

    source, binary = (
        set(re.findall(r"^\| (\S+-\d\S*) \| \(?\w", (folder / "CONTENTS.md").read_text(), re.M))
        for folder in release
    )
    locked = re.findall(
        r'name = "(.*)"\nversion = "(.*)"\nsource', (ROOT / "Cargo.lock").read_text()
    )
    assert source == {f"{name}-{version}" for name, version in locked}
    linked = binary & source
    assert {"crc", "clap"} <= {crate.rsplit("-", 1)[0] for crate in linked}
    texts = release[1] / "share/doc/nros_safety/licenses"
    assert [crate for crate in linked if not any((texts / crate).iterdir())] == []


def test_a_wrong_target_is_refused_at_once(repository, tmp_path):
    result = attempt(repository / "scripts/release", tmp_path, "cortex-m4")
    assert '"cortex-m4" is not a firmware target' in result.stdout and not list(tmp_path.iterdir())
