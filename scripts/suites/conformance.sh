# shellcheck shell=bash
# Frames from other implementations and logs of vehicles, which are not part of this repository.

need_command
need_python pytest scapy autosar-e2e python-can
pytest -q -p no:cacheprovider cli/tests/check

[[ -d ${NROS_SAFETY_VECTORS:-} ]] || skip "needs NROS_SAFETY_VECTORS to name the folder with the frames"
cargo test --quiet --locked --test conformance -- --ignored
test_command -- --ignored
