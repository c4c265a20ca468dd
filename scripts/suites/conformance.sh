# shellcheck shell=bash
# Frames from other implementations and logs of vehicles, which are not part of this repository.

need_rust
[[ -d ${NROS_SAFETY_VECTORS:-} ]] || skip "needs NROS_SAFETY_VECTORS to name the folder with the frames"
cargo test --quiet --locked --test conformance -- --ignored
test_command -- --ignored
