# shellcheck shell=bash
# Each fuzz target from a fixed seed, for NROS_SAFETY_FUZZ_RUNS inputs. A capture is a whole file,
# so it gets a fifth of them.

need_rust
need_packages gcc g++
need_cargo_tool cargo-fuzz

# A short run would spend most of its time on compiling, so it does without full optimization
# and the sanitizer.
sanitizer=address
if [[ -z ${NROS_SAFETY_FUZZ_RUNS:-} ]]; then
    sanitizer=none
    export CARGO_PROFILE_RELEASE_OPT_LEVEL=1
fi

for target in decoders c_calls captures; do
    runs=${NROS_SAFETY_FUZZ_RUNS:-40000}
    [[ $target != captures ]] || runs=$((runs / 5))
    corpus=$root/target/fuzz/corpus/$target
    rm -rf "$corpus"
    mkdir -p "$corpus"
    RUSTC_BOOTSTRAP=1 cargo fuzz run --fuzz-dir tests/fuzz --target-dir target/fuzz --debug-assertions --sanitizer $sanitizer \
        $target "$corpus" -- -seed=1 "-runs=$runs" -max_len=600 -len_control=0 "-artifact_prefix=$root/target/fuzz/" 2>&1 | tail -n 25 | grep -v -E '^(#[0-9]+\s+(NEW|REDUCE)|"|######)'
done
