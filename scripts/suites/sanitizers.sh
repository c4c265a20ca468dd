# shellcheck shell=bash
# The C and C++ tests under AddressSanitizer and UBSan, the threaded tests under ThreadSanitizer, and
# the C tests and Cyclone's adapter under valgrind. The sanitizers instrument the Rust code too.

need_cmake
need_packages clang libclang-rt-dev valgrind
need_middlewares
need_rust_source
export RUSTC_BOOTSTRAP=1 NROS_SAFETY_CARGO_DIR=

sanitize="-fsanitize=address,undefined -fno-sanitize-recover=all -g"
# The shared library leaves the sanitizer's symbols to the program, so only the programs are built.
folder=target/cmake/asan
quietly cmake -S . -B $folder -G Ninja -DNROS_SAFETY_TESTS=ON -DNROS_SAFETY_ADAPTERS=OFF \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ "-DCMAKE_C_FLAGS=$sanitize" "-DCMAKE_CXX_FLAGS=$sanitize"
# Registering Rust's statics needs a symbol that sealing the library makes local.
CARGO_PROFILE_RELEASE_OPT_LEVEL=1 RUSTFLAGS="-Zsanitizer=address -Cllvm-args=-asan-globals=0 -Cdebug-assertions" \
    quietly cmake --build $folder --target c_tests cpp14_with_exceptions_tests udp_pipeline
ctest --test-dir $folder --output-on-failure --no-tests=error --tests-regex '^(c_tests|cpp14_with_exceptions_tests|udp_pipeline)$'

echo "-- ThreadSanitizer"
export TSAN_OPTIONS="allocator_may_return_null=1 halt_on_error=1"
# One build serves Rust, C and C++. -Zbuild-std would build twice if only the tests unwound.
instrumented_cargo() {
    CARGO_PROFILE_DEV_PANIC=unwind CARGO_PROFILE_TEST_OPT_LEVEL=0 RUSTFLAGS=-Zsanitizer=thread \
        cargo "$1" --quiet --locked -Zbuild-std --target "$host" --target-dir target/tsan --profile test "${@:2}"
}
instrumented_cargo build --lib --test api
instrumented_cargo test --test api -- worker:: queue:: publisher:: metrics:: monitors::

folder=target/tsan/programs
mkdir -p $folder
(cd $folder && idlc "$root/include/nros_safety/octets.idl" && idlc "$root/tests/transports/types.idl")
flags=(-g -DNROS_SAFETY_E2E -D_POSIX_C_SOURCE=200809L -Iinclude -isystem "$CMAKE_PREFIX_PATH/include" -isystem "$folder")

# Builds C and C++ sources into a program, and runs it. The sanitizer's runtime is rustc's, because
# clang's may be too old for rustc's code.
race() {
    local program=$folder/$1
    shift
    clang -fsanitize=thread -fno-sanitize-link-runtime "${flags[@]}" "$@" "target/tsan/$host/debug/libnros_safety.a" \
        -Wl,--whole-archive "$(rustc --print target-libdir)"/librustc-*_rt.tsan.a -Wl,--no-whole-archive \
        -rdynamic -lstdc++ -lm -o "$program"
    timeout 120 "$program"
}
race c_tests tests/c/*.c
race cpp_tests tests/c/check.c tests/cpp/*.cpp
# The middlewares are not instrumented, so their own atomics are not seen and their buffers seem to race.
TSAN_OPTIONS+=" ignore_noninstrumented_modules=1"
for test in zenoh_{,network_}test; do
    race "$test" tests/c/check.c "tests/transports/$test.cpp" src/adapters/zenoh/*.c \
        -L"$CMAKE_PREFIX_PATH/lib" -Wl,-rpath,"$CMAKE_PREFIX_PATH/lib" -lzenohc
done
cyclonedds=(tests/c/check.c src/adapters/cyclonedds/*.c "$folder"/{octets,types}.c -lddsc)
for test in cyclonedds_{,network_}test; do
    race "$test" "tests/transports/$test.cpp" "${cyclonedds[@]}"
done

# It sees what the sanitizers do not: a decision that rests on memory that was never written.
echo "-- valgrind"
cargo build --quiet --locked --release
# Builds a program, and runs it.
memcheck() {
    local program=target/release/$1
    shift
    gcc "${flags[@]}" "$@" target/release/libnros_safety.a -lstdc++ -o "$program"
    timeout 120 valgrind --quiet --error-exitcode=1 --leak-check=full --show-leak-kinds=definite \
        --errors-for-leak-kinds=definite --fair-sched=yes "$program"
}
memcheck c_tests tests/c/*.c
# Cyclone itself reads memory that it has not written, whenever a built-in topic gets a reader.
for test in cyclonedds_{,types_}test; do
    VALGRIND_OPTS=--undef-value-errors=no memcheck "$test" "tests/transports/$test.cpp" "${cyclonedds[@]}"
done
