# shellcheck shell=bash
# Installs what a suite needs. What cannot be had ends the suite as skipped, with the reason.
# Everything but Debian packages and Rust components goes under target/tools.

root=$PWD
tools=$root/target/tools
readonly SKIPPED=77

skip() {
    echo "$*" | tee "${skip_reason_file:-/dev/null}" >&2
    exit $SKIPPED
}

# Runs a command or a function while no other suite runs one under the same name.
in_turn() {
    mkdir -p "$tools"
    {
        flock 9
        "${@:2}" 9>&-
    } 9>"$tools/$1.lock"
}

need_packages() { in_turn packages install_packages "$@"; }
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo --non-interactive)
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
        skip "needs these Debian packages, or their like: ${missing[*]}"
}

need_rust() {
    command -v cargo >/dev/null || skip "needs Rust: see https://rustup.rs"
    # shellcheck disable=SC2034 # the suites read it
    host=$(rustc --print host-tuple)
}

# With the abort of the dev profile, Cargo would compile every crate again for the tests.
test_command() {
    cargo test --quiet --locked --package nros-safety-cli --target-dir "$root/target" \
        --config 'profile.dev.panic="unwind"' "$@"
}

# All suites use the command that its own tests run, so that it is compiled once.
need_command() {
    need_rust
    quietly test_command --no-run
    export NROS_SAFETY_COMMAND=$root/target/debug/nros-safety
}

need_cmake() {
    need_packages gcc g++ binutils cmake ninja-build
    need_command
}

need_cargo_tool() {
    export PATH=$tools/bin:$PATH
    command -v "$1" >/dev/null || cargo install --quiet --debug --locked --root "$tools" "$1" || skip "cannot install $1"
}

# Puts a virtual environment with these packages first on the PATH.
need_python() { in_turn python install_python "$@"; }
install_python() {
    need_packages python3 python3-venv
    [[ -x $tools/venv/bin/pip ]] || python3 -m venv "$tools/venv"
    "$tools/venv/bin/pip" install --quiet "$@" || skip "cannot install from PyPI: $*"
    export PATH=$tools/venv/bin:$PATH
}

# Installs a conda-forge package into $tools/<folder>.
need_conda() { in_turn conda install_conda "$@"; }
install_conda() {
    local prefix=$tools/$1 package=$2
    [[ ! -e $prefix/.installed ]] || return 0
    command -v micromamba >/dev/null || skip "needs micromamba, to install conda-forge's $package"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package" ||
        skip "cannot install conda-forge's $package"
    touch "$prefix/.installed"
}

# Lets cargo's -Zbuild-std find the standard library's source.
need_rust_source() {
    local version
    version=$(rustc --version | cut -d' ' -f2)
    [[ ! -d $(rustc --print sysroot)/lib/rustlib/src ]] || return 0
    in_turn rustup rustup component add rust-src 2>/dev/null && return 0
    need_conda "rust-src-$version" "rust-src=$version"
    export __CARGO_TESTS_ONLY_SRC_ROOT=$tools/rust-src-$version/lib/rustlib/src/rust/library
}

# Where rustup cannot download a target, its libraries are built from source into a sysroot of our
# own, and RUSTC points there. The builds under test then take the same route as a user's.
need_rust_target() { in_turn targets install_rust_target "$@"; }
install_rust_target() {
    local target=$1 crates=core optimization=3 sysroot stock folder scratch=$tools/sysroot-build
    [[ ! -d $("${RUSTC:-rustc}" --print target-libdir --target "$target") ]] || return 0
    sysroot=$tools/sysroot-$(rustc --version | cut -d' ' -f2)
    if [[ ! -d $sysroot/lib/rustlib/$target/lib ]] && ! in_turn rustup rustup target add "$target" 2>/dev/null; then
        need_rust_source
        # These serve only tests of correctness, so they are compiled quickly.
        [[ $target != *-linux-* ]] || crates=std,panic_abort,panic_unwind,test optimization=0
        mkdir -p "$scratch/src" "$sysroot/lib/rustlib/$target/new"
        cat >"$scratch/Cargo.toml" <<'TOML'
cargo-features = ["profile-rustflags"]
package = { name = "empty", edition = "2024" }
workspace = {}
profile.release.package.panic_abort.rustflags = ["-Cpanic=abort"]
TOML
        echo '#![no_std]' >"$scratch/src/lib.rs"
        env -u RUSTC RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Cembed-bitcode=yes -Copt-level=$optimization" cargo build --quiet --release \
            --manifest-path "$scratch/Cargo.toml" --target "$target" -Zbuild-std=$crates
        find "$scratch/target/$target" -regex '.*/lib[^/]*-[0-9a-f]+\.\(rlib\|rmeta\)' -exec cp -t "$sysroot/lib/rustlib/$target/new" {} +
        if [[ $target == *-musl* ]]; then
            # rustc puts an unwinder into each static library. Sealing leaves it out, so an empty one does.
            mkdir -p "$sysroot/lib/rustlib/$target/new/self-contained"
            ar rc "$sysroot/lib/rustlib/$target/new/self-contained/libunwind.a"
        fi
        mv "$sysroot/lib/rustlib/$target/"{new,lib}
    fi
    [[ -d $sysroot ]] || return 0
    stock=$(rustc --print sysroot)
    for folder in "$stock"/lib/rustlib/*/; do
        [[ -e $sysroot/lib/rustlib/$(basename "$folder") ]] || ln -s "${folder%/}" "$sysroot/lib/rustlib"
    done
    if [[ ! -x $sysroot/rustc ]]; then
        # Not sh, which drops the variables of Cargo whose names have a hyphen.
        printf '#!/usr/bin/env bash\nexec "%s" --sysroot "%s" "$@"\n' "$stock/bin/rustc" "$sysroot" >"$sysroot/rustc"
        chmod +x "$sysroot/rustc"
    fi
    export RUSTC=$sysroot/rustc
}

need_middlewares() {
    need_packages cyclonedds-dev cyclonedds-tools
    need_conda zenoh "libzenohc=1.7"
    export CMAKE_PREFIX_PATH=$tools/zenoh
}

# Prints a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output"
        echo "failed: $*"
        return 1
    }
}

# Configures and builds the project with its tests in target/cmake/<name>.
build() {
    local folder=$root/target/cmake/$1
    shift
    quietly cmake -S "$root" -B "$folder" -G Ninja -DNROS_SAFETY_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
    quietly cmake --build "$folder"
}

build_and_test() {
    echo "-- $1"
    build "$@"
    ctest --test-dir "$root/target/cmake/$1" --output-on-failure --no-tests=error | grep -v -e '^ *Start' -e '^$'
}
