//! `nros-safety check`, run as a user runs it.

mod advice;
mod bus;
mod faults;
mod formats;
mod limits;
mod network;
mod output;
mod packets;
mod public;
mod someip;
#[allow(dead_code)]
#[path = "../generate/support.rs"]
mod support;
mod transport;
mod udp;

use serde_json::Value;
use support::{Folder, Run};

fn run(file: &str, capture: impl AsRef<[u8]>, options: &[&str]) -> (Run, Folder) {
    let folder = Folder::new();
    folder.write("cars.toml", file);
    folder.write("capture", capture);
    (folder.nros_safety(&[&["check", "cars.toml", "capture"], options].concat()), folder)
}

/// The JSON, once the exit status has been found to agree with it.
#[track_caller]
fn check(file: &str, capture: impl AsRef<[u8]>) -> Value {
    let (run, _) = run(file, capture, &["--json"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    assert_eq!(run.code, Some((report["faults"] != 0).into()), "{run:?}");
    report
}

#[track_caller]
fn refusal(file: &str, capture: impl AsRef<[u8]>) -> String {
    let (run, _) = run(file, capture, &[]);
    assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{}", run.stderr);
    run.stderr
}

/// Each of the first faults, as its line and its cause.
fn faults(report: &Value) -> Vec<String> {
    let describe =
        |fault: &Value| format!("{} {}", fault["line"], fault["cause"].as_str().unwrap());
    report["first_faults"].as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "wanted: {part}\ngot: {}", text.to_string());
}
