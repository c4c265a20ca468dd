# shellcheck shell=bash
# The lines and branches of the core that the Rust tests reach. The C API is tested from C.

need_rust
need_cargo_tool cargo-llvm-cov
if ! rustup component add llvm-tools 2>/dev/null; then
    # The profile's format belongs to rustc's own version of LLVM.
    version=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
    need_conda "llvm-$version" "llvm-tools=$version"
    export LLVM_COV=$tools/llvm-$version/bin/llvm-cov LLVM_PROFDATA=$tools/llvm-$version/bin/llvm-profdata
fi
# Counting branches is not a stable feature of rustc yet.
RUSTC_BOOTSTRAP=1 cargo llvm-cov --quiet --locked --branch --package nros-safety --lib --test api --test evidence \
    --ignore-filename-regex 'src/ffi/|tests\.rs$'
