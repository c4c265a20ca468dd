//! Writes `include/nros_safety.h`, and the two headers that follow it, from the Rust source.

mod bus_tables;
mod constants;
mod cpp_enums;
mod expand;
mod sections;
mod writer;

use std::path::{Path, PathBuf};

/// A path from the root of the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn headers() -> [(&'static str, String); 3] {
    [
        ("include/nros_safety.h", sections::header()),
        ("include/nros_safety/enums.hpp", cpp_enums::header()),
        ("include/nros_safety/bus_tables.h", bus_tables::header()),
    ]
}

fn main() -> std::io::Result<()> {
    headers().iter().try_for_each(|(file, text)| std::fs::write(in_repository(file), text))
}

#[test]
fn the_committed_headers_are_up_to_date() {
    for (file, generated) in headers() {
        let committed = std::fs::read_to_string(in_repository(file)).unwrap();
        let difference = committed.lines().zip(generated.lines()).find(|(old, new)| old != new);
        assert!(
            committed == generated,
            "{file} is out of date ({difference:?}); run cargo run --package nros-safety-headers"
        );
    }
}
