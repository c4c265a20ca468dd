# shellcheck shell=bash
# Plain `cargo test`, with the quick evidence and the C tests, then what needs another build.

need_rust
need_packages gcc g++ clang cmake gcc-arm-none-eabi libnewlib-arm-none-eabi
# The suite cmake has the same C++ tests.
cargo test --quiet --locked -- --exact --skip cpp14
test_command
cargo test --quiet --locked --package nros-safety-headers

for features in std,crc-no-table std,crc-fast-tables; do
    cargo test --quiet --locked --package nros-safety --lib --no-default-features --features $features
done
RUSTFLAGS="--cfg loom" cargo test --quiet --locked --package nros-safety --no-default-features --features std --test loom --test loom_bias --target-dir target/loom

scripts/demo
