"""The ways in which firmware projects give CMake their tools and flags."""

import pytest
from images import ROOT, output
from projects import ADD_LIBRARY, HARD_FLOAT, M4, build, build_and_run, configure, said

HARD_FLOAT_LIST = HARD_FLOAT.replace(" ", ";")


@pytest.mark.parametrize(
    "tools",
    [
        "set(CMAKE_LINKER arm-none-eabi-g++)",
        "set(CMAKE_LINKER arm-none-eabi-gcc)\nset(CMAKE_OBJCOPY llvm-objcopy)",
    ],
)
def test_a_vendors_tools_give_an_image_with_only_what_it_calls(tmp_path, tools):
    assert configure(tmp_path, f"{M4} {HARD_FLOAT}", toolchain=tools).returncode == 0
    symbols = output("arm-none-eabi-nm", build_and_run(tmp_path))
    assert "nros_safety_channel_receive" in symbols and "nros_safety_bus_poll" not in symbols


@pytest.mark.parametrize(
    ("options", "target"),
    [
        (f'"$<$<COMPILE_LANGUAGE:C>:{HARD_FLOAT_LIST}>"', "thumbv7em-none-eabihf"),
        (f'"$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:{HARD_FLOAT}>"', "thumbv7em-none-eabihf"),
        (f'"$<$<CONFIG:Debug>:{HARD_FLOAT_LIST}>"', "thumbv7em-none-eabihf"),
        (f'"$<$<CONFIG:Release>:{HARD_FLOAT_LIST}>"', "thumbv7em-none-eabi"),
        (f"$<TARGET_PROPERTY:app,WARNINGS> {HARD_FLOAT} -flto -Werror", "thumbv7em-none-eabihf"),
    ],
)
def test_generator_expressions_count(tmp_path, options, target):
    before = f"add_compile_options({options})\n{ADD_LIBRARY}"
    result = configure(tmp_path, M4, before, options=["-DCMAKE_BUILD_TYPE=Debug"])
    assert f"Rust target {target} " in said(result)


@pytest.mark.parametrize(
    ("flags", "hidden", "needed"),
    [
        (M4, HARD_FLOAT, "thumbv7em-none-eabihf"),
        (f"{M4} {HARD_FLOAT}", "-mno-unaligned-access", "thumbv7em-none-eabihf-aligned"),
        (M4, "-mcpu=cortex-m0", "thumbv6m-none-eabi"),
    ],
)
def test_flags_on_a_target_stop_the_build_with_a_fix_that_works(tmp_path, flags, hidden, needed):
    after = f"""add_library(mcu INTERFACE)
        target_compile_options(mcu INTERFACE {hidden})
        target_link_options(mcu INTERFACE {hidden})
        target_link_libraries(app PRIVATE mcu)"""
    assert configure(tmp_path, flags, after=after).returncode == 0
    result = build(tmp_path)
    assert result.returncode != 0
    assert f"need {needed}. In CMake set NROS_SAFETY_RUST_TARGET to that" in result.stdout
    configure(tmp_path, flags, after=after, options=[f"-DNROS_SAFETY_RUST_TARGET={needed}"])
    build_and_run(tmp_path)


def test_a_library_for_a_smaller_core_may_be_chosen(tmp_path):
    configure(tmp_path, M4, options=["-DNROS_SAFETY_RUST_TARGET=thumbv6m-none-eabi"])
    build_and_run(tmp_path)


@pytest.mark.parametrize("flags", ["-mcpu=cortex-m0", f"{M4} {HARD_FLOAT}"])
def test_the_four_functions_of_iso_c_are_library_enough(tmp_path, flags):
    after = f"""target_sources(app PRIVATE "{ROOT}/tests/firmware/own_libc.c")
        target_link_libraries(app PRIVATE -nostdlib gcc)"""
    configure(tmp_path, f"{flags} -ffreestanding", after=after)
    build_and_run(tmp_path)


def test_a_reachable_panic_would_fail_the_link(tmp_path):
    assert configure(tmp_path, f"{M4} {HARD_FLOAT}").returncode == 0
    result = build(tmp_path, CARGO_PROFILE_FIRMWARE_OVERFLOW_CHECKS="true")
    assert "undefined reference to `nros_safety_panic_is_reachable'" in result.stdout


@pytest.mark.parametrize(
    ("flags", "option", "advice"),
    [
        ("-mcpu=cortex-a9", "", "-DNROS_SAFETY_RUST_TARGET=<target>"),
        ("-mcpu=cortex-m4 -mbig-endian", "", "-DNROS_SAFETY_RUST_TARGET=<target>"),
        ("", "", "CMAKE_C_FLAGS_INIT"),
        (M4, "RUST_TARGET=thumbv4t-none-eabi", "rustup target add thumbv4t-none-eabi"),
        (M4, "RUST_TARGET=aarch64-unknown-nto-qnx700", "rustup does not offer it"),
        (M4, "RUST_TARGET=nonsense", "rustc refuses the target nonsense"),
        (M4, "CRC=big", "must be none, table or fast"),
    ],
)
def test_cmake_stops_and_says_what_to_do(tmp_path, flags, option, advice):
    result = configure(tmp_path, flags, options=[f"-DNROS_SAFETY_{option}"] if option else [])
    assert result.returncode != 0 and advice in said(result)


CLANG, RISCV = "clang", "riscv64-unknown-elf-gcc"


@pytest.mark.parametrize(
    ("compiler", "flags", "target"),
    [
        ("", "-mcpu=cortex-m0plus", "thumbv6m-none-eabi"),
        ("", "-mcpu=cortex-m3", "thumbv7m-none-eabi"),
        ("", "-mcpu=cortex-m3 -mno-unaligned-access", "thumbv7m-none-eabi-aligned"),
        ("", "-mcpu=cortex-m7 -mfloat-abi=softfp", "thumbv7em-none-eabi"),
        ("", "-march=armv7e-m+fp -mfloat-abi=hard", "thumbv7em-none-eabihf"),
        ("", "-mcpu=cortex-m23", "thumbv8m.base-none-eabi"),
        ("", "-mcpu=cortex-m33+nodsp", "thumbv8m.main-none-eabi"),
        ("", "-mcpu=cortex-m33 -mfloat-abi=hard", "thumbv8m.main-none-eabihf"),
        ("", "-mcpu=cortex-r4", "armv7r-none-eabi"),
        ("", "-mcpu=cortex-r4f -mbig-endian -mfloat-abi=hard", "armebv7r-none-eabihf"),
        ("", "-mcpu=cortex-r5 -mthumb -mfloat-abi=hard", "armv7r-none-eabihf"),
        ("", "-mcpu=cortex-r52", "armv7r-none-eabi"),
        ("", "-mcpu=cortex-r52 -mfloat-abi=hard", "armv8r-none-eabihf"),
        # Without the last flag, what clang assumes depends on its version.
        (
            CLANG,
            "--target=arm-none-eabihf -mcpu=cortex-m55 -munaligned-access",
            "thumbv8m.main-none-eabihf",
        ),
        (CLANG, "--target=aarch64-none-elf -D__QNX__=1", "aarch64-unknown-nto-qnx710"),
        (CLANG, "--target=x86_64-none-elf -D__QNX__=800", "x86_64-pc-nto-qnx800"),
        (RISCV, "-march=rv32imafc -mabi=ilp32f", "riscv32imafc-unknown-none-elf"),
        (RISCV, "-march=rv32imc -mabi=ilp32", "riscv32imc-unknown-none-elf"),
        (RISCV, "-march=rv32im -mabi=ilp32", "riscv32i-unknown-none-elf"),
    ],
)
def test_the_flags_pick_the_target(tmp_path, compiler, flags, target):
    toolchain = f"set(CMAKE_C_COMPILER {compiler})" if compiler else ""
    assert f"Rust target {target} " in said(configure(tmp_path, flags, toolchain=toolchain))
