//! `include/nros_safety.h` is what cbindgen makes of the source, and the C++ enums follow it.
//! `NROS_SAFETY_UPDATE_HEADER=1 cargo test --test header` rewrites them.

mod bus_tables;
mod cpp_enums;
mod expand;
mod sections;
mod writer;

use std::{env, fs, path::Path};

fn assert_up_to_date(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include").join(file);
    if env::var_os("NROS_SAFETY_UPDATE_HEADER").is_some() {
        fs::write(&path, generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap();
    let difference = committed.lines().zip(generated.lines()).find(|(old, new)| old != new);
    assert!(
        committed == generated,
        "{file} is out of date ({difference:?}); \
         run NROS_SAFETY_UPDATE_HEADER=1 cargo test --test header"
    );
}

#[test]
fn the_c_header_is_up_to_date() {
    assert_up_to_date("nros_safety.h", &sections::header());
}

#[test]
fn the_cpp_enums_are_up_to_date() {
    assert_up_to_date("nros_safety/enums.hpp", &cpp_enums::header());
}

#[test]
fn the_bus_tables_are_up_to_date() {
    assert_up_to_date("nros_safety/bus_tables.h", &bus_tables::header());
}
