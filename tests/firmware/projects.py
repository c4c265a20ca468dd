"""A user's firmware project around the example, in a folder of its own."""

import os

from images import ROOT, output, run

EXAMPLE = ROOT / "c_examples/firmware"
SOURCES = [EXAMPLE / name for name in ("main.c", "board.c", "board_cortex_m.c")]
M4, HARD_FLOAT = "-mcpu=cortex-m4 -mthumb", "-mfloat-abi=hard -mfpu=fpv4-sp-d16"
BOARD = (
    f"-nostartfiles -T{EXAMPLE}/board.ld -Wl,--defsym=flash_origin=0,--defsym=ram_origin=0x20000000"
)
ADD_LIBRARY = f'add_subdirectory("{ROOT}" library)'


def configure(folder, flags, before=ADD_LIBRARY, after="", toolchain="", options=(), **environment):
    (folder / "toolchain.cmake").write_text(f"""
        set(CMAKE_SYSTEM_NAME Generic)
        set(CMAKE_C_COMPILER arm-none-eabi-gcc)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        set(CMAKE_C_FLAGS "${{CMAKE_C_FLAGS}} {flags}")
        {toolchain}
    """)
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(firmware C)
        {before}
        add_executable(app {" ".join(f'"{source}"' for source in SOURCES)})
        target_link_options(app PRIVATE {BOARD})
        target_link_libraries(app PRIVATE nros_safety::static)
        {after}
    """)
    places = ["-S", folder, "-B", folder / "build", "--toolchain", folder / "toolchain.cmake"]
    return run("cmake", "-GNinja", *places, *options, env=os.environ | environment)


def build(folder, **environment):
    return run("cmake", "--build", folder / "build", env=os.environ | environment)


def said(result):
    """All of the output, without the line breaks that CMake puts into a message."""
    return " ".join((result.stdout + result.stderr).split())


def check_that_it_runs(image):
    qemu = ["qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting"]
    output("timeout", "60", *qemu, "-icount", "shift=10,sleep=off", "-kernel", image)


def build_and_run(folder, **environment):
    result = build(folder, **environment)
    assert result.returncode == 0, result.stdout
    check_that_it_runs(folder / "build/app")
    return folder / "build/app"
