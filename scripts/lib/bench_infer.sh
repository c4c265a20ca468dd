# shellcheck shell=bash
# The part `infer` of scripts/bench: that command on captures of several shapes.

need_rust
need_packages python3 time
cargo build --quiet --profile command --locked --package nros-safety-cli --target-dir target
python3 benches/captures/infer.py target/command/nros-safety
