# shellcheck shell=bash
# The evidence in its long form, and longer fuzzing.

need_rust
NROS_SAFETY_EVIDENCE=long cargo test --quiet --locked --release --package nros-safety --test evidence -- --nocapture --test-threads=1
NROS_SAFETY_FUZZ_RUNS=3000000 source scripts/suites/fuzz.sh
