# shellcheck shell=bash
# The part `check` of scripts/bench: the command on captures of every format.

need_rust
need_packages python3 time
cargo build --quiet --release --locked --package nros-safety-cli --target-dir target
python3 benches/captures/check.py target/release/nros-safety
