//! `include/nros_safety.h` is what cbindgen makes of the source.
//! `NROS_SAFETY_UPDATE_HEADER=1 cargo test --test header` rewrites it.

mod sections;
mod writer;

use std::{env, fs, path::Path};

#[test]
fn the_committed_header_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/nros_safety.h");
    let generated = sections::header();
    if env::var_os("NROS_SAFETY_UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap();
    let difference = committed.lines().zip(generated.lines()).find(|(old, new)| old != new);
    assert!(
        committed == generated,
        "the header is out of date ({difference:?}); \
         run NROS_SAFETY_UPDATE_HEADER=1 cargo test --test header"
    );
}
