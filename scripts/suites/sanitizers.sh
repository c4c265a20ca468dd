# shellcheck shell=bash
# The C and C++ tests under AddressSanitizer and UBSan, and the threaded ones under ThreadSanitizer.
# The Rust code is instrumented too.

need_cmake
need_packages clang libclang-rt-dev
need_rust_source
export RUSTC_BOOTSTRAP=1

sanitize="-fsanitize=address,undefined -fno-sanitize-recover=all -g"
# The shared library leaves the sanitizer's symbols to the program, so only the programs are built.
folder=target/cmake/asan
quietly cmake -S . -B $folder -G Ninja -DNROS_SAFETY_TESTS=ON -DNROS_SAFETY_ADAPTERS=OFF \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ "-DCMAKE_C_FLAGS=$sanitize" "-DCMAKE_CXX_FLAGS=$sanitize"
# Registering Rust's statics needs a symbol that sealing the library makes local.
RUSTFLAGS="-Zsanitizer=address -Cllvm-args=-asan-globals=0 -Cdebug-assertions" \
    quietly cmake --build $folder --target c_tests cpp14_with_exceptions_tests udp_pipeline
ctest --test-dir $folder --output-on-failure --no-tests=error --tests-regex '^(c_tests|cpp14_with_exceptions_tests|udp_pipeline)$'

# -Zbuild-std would build the library twice if only the tests unwound.
CARGO_PROFILE_DEV_PANIC=unwind TSAN_OPTIONS=allocator_may_return_null=1 RUSTFLAGS=-Zsanitizer=thread \
    cargo test --quiet --locked -Zbuild-std --target "$host" --target-dir target/tsan \
    --package nros-safety --test api -- worker:: queue:: publisher:: metrics:: monitors::
