# shellcheck shell=bash
# The part `import` of scripts/bench: the command, as CMake builds it, on large ARXML files.

need_rust
need_packages python3
cargo build --quiet --profile command --locked --package nros-safety-cli --target-dir target
python3 benches/descriptions/arxml.py target/command/nros-safety
