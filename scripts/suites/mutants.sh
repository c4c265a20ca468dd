# shellcheck shell=bash
# cargo-mutants on the core. It lists the changes that no test notices.

need_rust
need_cargo_tool cargo-mutants
# Without --fail-fast, a mutant that one test has caught can keep a threaded one waiting.
RUSTC_BOOTSTRAP=1 cargo mutants --package nros-safety --jobs "$(nproc)" --output target -- -- -Zunstable-options --fail-fast
