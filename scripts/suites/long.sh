# shellcheck shell=bash
# The evidence in its long form, the command as CMake builds it, and longer fuzzing.

need_rust
NROS_SAFETY_EVIDENCE=long cargo test --quiet --locked --release --package nros-safety --test evidence -- --nocapture --test-threads=1
need_packages git cmake ninja-build
need_python pytest
# Without a ready command, these have CMake build it.
env -u NROS_SAFETY_COMMAND -u CARGO_PROFILE_COMMAND_OPT_LEVEL pytest -q -p no:cacheprovider tests/package -k builds_the_command
NROS_SAFETY_FUZZ_RUNS=300000 source scripts/suites/fuzz.sh
