# shellcheck shell=bash
# The example and the C tests under QEMU, then the sizes and instruction counts.

need_cmake
need_packages gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm \
    gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc make clang llvm
need_python pytest
for target in thumbv6m-none-eabi thumbv7em-none-eabi thumbv7em-none-eabihf armv7r-none-eabihf riscv32imac-unknown-none-elf; do
    need_rust_target $target
done

on_board() {
    build_and_test "firmware/$1" --toolchain "$root/c_examples/firmware/toolchains/$2.cmake" -DCMAKE_BUILD_TYPE=Release "${@:3}"
}

on_board cortex-m0 cortex_m0
on_board cortex-m4-hard-float cortex_m4f
on_board cortex-m4-no-table cortex_m4f -DNROS_SAFETY_CRC=none
on_board cortex-m4-fast-tables cortex_m4f -DNROS_SAFETY_CRC=fast
CFLAGS=-fshort-enums on_board cortex-m4-soft-float-short-enums cortex_m4
# newlib itself has short enums, which the linker would warn about.
CFLAGS=-fno-short-enums LDFLAGS=-Wl,--no-enum-size-warning on_board cortex-m4-soft-float-int-enums cortex_m4
# These boards trap unaligned accesses. newlib's memcpy makes them, so the tests' own copies avoid it.
CFLAGS="-mno-unaligned-access -Dmemcpy=memmove" on_board cortex-m4-aligned cortex_m4f
CFLAGS="-mno-unaligned-access -Dmemcpy=memmove" on_board cortex-r5-aligned cortex_r5f
on_board rv32 rv32
on_board rv32-fast-tables rv32 -DNROS_SAFETY_CRC=fast

NROS_SAFETY_BUILD=$root/target/cmake/firmware pytest -q -s -p no:cacheprovider tests/firmware
