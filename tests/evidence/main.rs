//! Evidence on the code that ships. It is seeded, and prints what it found with `--nocapture`.
//! The quick form is the default; `NROS_SAFETY_EVIDENCE=long` takes minutes, and wants `--release`.

#[path = "../common/mod.rs"]
mod common;

mod accidents;
mod campaign;
mod corruption;
mod distances;
mod histories;

/// The first value for the quick form, the second for the long one.
fn effort<T>(quick: T, long: T) -> T {
    match std::env::var("NROS_SAFETY_EVIDENCE").as_deref() {
        Ok("long") => long,
        Ok("quick") | Err(_) => quick,
        Ok(other) => panic!("NROS_SAFETY_EVIDENCE is {other:?}, but must be quick or long"),
    }
}
