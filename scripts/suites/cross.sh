# shellcheck shell=bash
# Other processors under qemu-user, and another C library, for correctness only.

need_cmake
need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-s390x-linux-gnu libc6-dev-s390x-cross musl-tools
need_rust_target aarch64-unknown-linux-gnu
need_rust_target s390x-unknown-linux-gnu
need_rust_target "${host%-gnu}-musl"

# Runs the CRC tests on an emulated CPU, which must offer just these paths. Cargo gets the other arguments.
crc_paths() {
    local runner=$1 paths=$2 output
    echo "-- CRC paths on $runner"
    output=$(cargo test --quiet --locked --package nros-safety --lib --no-default-features --features std "${@:3}" \
        --config "target.'cfg(unix)'.runner='$runner'" -- --nocapture 2>&1) || { echo "$output"; return 1; }
    grep -F "paths: [$paths\"portable\", \"chosen\"]" <<<"$output" | sed -n 1p
}

CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    crc_paths "qemu-aarch64 -L /usr/aarch64-linux-gnu" '"one lane", ' --target aarch64-unknown-linux-gnu
if [[ $host == x86_64-* ]]; then
    crc_paths "qemu-x86_64 -cpu Westmere" '"one lane", '
    crc_paths "qemu-x86_64 -cpu Nehalem" ''
fi

export CARGO_PROFILE_RELEASE_OPT_LEVEL=1
# s390x is big-endian.
for processor in aarch64 s390x; do
    build_and_test $processor -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=$processor-linux-gnu-gcc -DCMAKE_CXX_COMPILER=NOTFOUND \
        "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$processor;-L;/usr/$processor-linux-gnu" -DNROS_SAFETY_ADAPTERS=OFF
done

build_and_test musl -DCMAKE_C_COMPILER=musl-gcc -DCMAKE_CXX_COMPILER=NOTFOUND -DNROS_SAFETY_ADAPTERS=OFF
