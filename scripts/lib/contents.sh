# shellcheck shell=bash
# The lists of what a release's archives hold, and under which licences.

manifest_value() { sed -n "/^$2 = /{s/^$2 = \"\(.*\)\"/\1/p;q}" "$1/Cargo.toml"; }

describe_source() {
    local crate
    cat <<TEXT
# What is in this archive

It holds the source of nros-safety at commit $(git rev-parse HEAD), under MIT OR Apache-2.0.
SHA256SUMS lists every file. Cargo takes the crates below from the folder vendor, as their authors
published them. Most serve only the command, the tests or other operating systems.

| Crate | Licence |
|---|---|
TEXT
    for crate in "$1"/vendor/*; do
        echo "| ${crate##*/} | $(manifest_value "$crate" license) |"
    done
}

# The crates whose code is in a package's binary, as name-version.
linked_crates() {
    cargo tree --quiet --locked --package "$1" --edges normal,no-proc-macro --prefix none --format '{p}' |
        awk '$1 !~ /^nros-safety/ { print $1 "-" substr($2, 2) }' | sort -u
}

# It also copies the licences' texts into the prefix.
describe_prefix() {
    local prefix=$1 vendor=$2 licences=share/doc/nros_safety/licenses crate folder in_library in_command where notices
    notices=$(rustc --print sysroot)/share/doc/rust
    in_library=$(linked_crates nros-safety-clib) in_command=$(linked_crates nros-safety-cli)
    cat <<TEXT
# What is in this archive

It holds nros-safety at commit $(git rev-parse HEAD), under MIT OR Apache-2.0, built with
$(rustc --version). SHA256SUMS lists every file. The command and the host's libraries
need $(objdump -T "$prefix"/bin/* "$prefix"/lib/*.so | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1 | tr _ ' ') or later.

| Path | What it is |
|---|---|
| bin/nros-safety | the command |
| include, lib/libnros_safety.* | the headers, and the libraries for $(rustc --print host-tuple) |
| lib/cmake, lib/pkgconfig | the CMake package, and the pkg-config file for those libraries |
| share/doc/nros_safety | the manual and the examples |
TEXT
    for folder in "$prefix"/lib/nros_safety/*; do
        echo "| ${folder#"$prefix"/} | a library for firmware, with its headers |"
    done
    cat <<TEXT

The binaries hold code of these others. The licences' texts are in $licences.

| Part | Licence | In |
|---|---|---|
| Rust's standard library | MIT OR Apache-2.0, and what its own notice lists | the libraries and the command |
TEXT
    mkdir -p "$prefix/$licences/rust"
    cp -r "$notices"/{COPYRIGHT-library.html,licenses} "$prefix/$licences/rust"
    printf '%s\n' "$in_library" "$in_command" | sort -u | while read -r crate; do
        where="the command"
        ! grep -qxF "$crate" <<<"$in_library" || where="the libraries and the command"
        echo "| $crate | $(manifest_value "$vendor/$crate" license) | $where |"
        mkdir "$prefix/$licences/$crate"
        find "$vendor/$crate" -maxdepth 1 -iregex '.*/\(\(un\)?licen[sc]e\|copy\|notice\)[^/]*' \
            -exec cp -r {} "$prefix/$licences/$crate" \;
        # Some crates ship no text. Their manifest names the authors, and the licence is a standard one.
        if [[ -z $(ls "$prefix/$licences/$crate") ]]; then
            cp "$vendor/$crate/Cargo.toml.orig" "$prefix/$licences/$crate"
            manifest_value "$vendor/$crate" license | grep -oE '[[:alnum:].-]+' | grep -vxE 'OR|AND' |
                xargs -I{} cp "$notices/licenses/{}.txt" "$prefix/$licences/$crate"
        fi
    done
}
