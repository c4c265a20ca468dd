# shellcheck shell=bash
# cargo-mutants on the core. docs/safety.md accounts for those that survive.

need_rust
need_cargo_tool cargo-mutants
cargo mutants --package nros-safety --jobs "$(nproc)" --output target
