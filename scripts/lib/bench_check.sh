# shellcheck shell=bash
# The part `check` of scripts/bench: the command on captures of every format, built as the
# package has it.

need_rust
need_packages python3 time
cargo build --quiet --profile command --locked --package nros-safety-cli --target-dir target
python3 benches/captures/check.py target/command/nros-safety
