# shellcheck shell=bash
# Formatters and linters, on all code.

need_cmake
need_packages git clang-format clang-tidy shellcheck
need_middlewares
need_python ruff
{ cargo fmt --version && cargo clippy --version; } &>/dev/null ||
    rustup component add rustfmt clippy || skip "needs rustfmt and clippy"

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

for manifest in Cargo.toml benches/Cargo.toml tests/fuzz/Cargo.toml; do
    cargo clippy --quiet --locked --manifest-path $manifest --target-dir target/lint --workspace --all-targets -- -D warnings
done
for features in ffi ffi,std ffi,safety-e2e,crc-no-table safety-e2e,crc-fast-tables std,safety-e2e; do
    cargo clippy --quiet --locked --target-dir target/lint --package nros-safety --no-default-features --features $features -- -D warnings
done
need_rust_target thumbv7em-none-eabihf
# Clippy does not run RUSTC, so it is given that one's sysroot.
RUSTFLAGS=${RUSTC:+--sysroot=${RUSTC%/*}} env -u RUSTC cargo clippy --quiet --locked --target-dir target/lint --package nros-safety-clib \
    --target thumbv7em-none-eabihf --no-default-features --features safety-e2e,aligned-access,sealed -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --quiet --locked --target-dir target/lint --no-deps --package nros-safety
sources '*.rs' | xargs rustfmt --check --edition 2024

sources '*.sh' scripts/{bench,demo,release,test,lib/run_suite} .ci/run | xargs shellcheck --external-sources
ruff check --quiet --no-cache --line-length 100 --select E,F,I,B,UP tests cli/tests benches
ruff format --check --quiet --no-cache --line-length 100 tests cli/tests benches

sources '*.[ch]' '*.[ch]pp' :!include/nros_safety.h :!include/nros_safety/{enums.hpp,bus_tables.h} | xargs clang-format --dry-run -Werror
generated=target/lint/idl
mkdir -p $generated
sources '*.idl' | (cd $generated && xargs -I{} idlc "$root/{}")
flags=(-DNROS_SAFETY_E2E -D_POSIX_C_SOURCE=200809L -Iinclude -Iinclude/nros_safety/standalone -Ic_examples/{firmware,middleware})
flags+=(-isystem "$CMAKE_PREFIX_PATH/include" -isystem "$generated")
tidy() { xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" "$@" 2> >(grep -v 'warnings\? generated' >&2); }
buses=target/lint/buses
generate() { quietly "$NROS_SAFETY_COMMAND" generate --out $buses "$@"; }
generate cli/tests/files/version_1.toml --name cars
generate c_examples/firmware/gateway/gateway.toml --name rest_of_car --mirror
for file in c_examples/firmware/gateway/gateway.toml tests/generated/car.toml benches/native/timed.toml; do generate $file; done
for file in cpp_examples/someip/brakes.toml tests/generated/doors.toml benches/native/served.toml; do generate $file; done
flags+=("-I$buses")
sources '*.c' :!c_examples/firmware ':!tests/firmware/me*' ':!*own_libc.c' :!cli | tidy -std=c11
{ sources 'cli/*.c' && echo $buses/cars.c; } | tidy -std=c99
sources 'c_examples/firmware/*.c' 'tests/firmware/me*.c' '*own_libc.c' ':!*rv32*' ':!*cortex_r.c' | tidy -std=c99 -ffreestanding --target=thumbv7em-none-eabihf
sources '*cortex_r.c' | tidy -std=c99 -ffreestanding --target=armv7r-none-eabihf
sources '*rv32.c' | tidy -std=c99 -ffreestanding --target=riscv32
sources '*.cpp' :!benches :!tests | tidy -std=c++14
# The analyzer would spend minutes on following the long functions of tests into the same headers.
shallow=(-Xclang -analyzer-config -Xclang mode=shallow)
sources 'tests/*.cpp' | tidy -std=c++14 "${shallow[@]}"
sources 'benches/*.cpp' | tidy -std=c++17 "${shallow[@]}"
