//! The C and C++ tests, against the static library that `cargo build` makes.

use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

fn run(command: &mut Command) -> String {
    let output =
        command.current_dir(ROOT).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    stdout
}

/// A debug build, so that an overflow or a broken precondition stops the test.
fn library() -> PathBuf {
    run(Command::new(env!("CARGO")).args([
        "build",
        "--locked",
        "--package",
        "nros-safety-clib",
        "--target-dir",
        SCRATCH,
    ]));
    Path::new(SCRATCH).join("debug/libnros_safety.a")
}

fn build_and_run(folder: &str, standard: &str, more_sources: &[&str]) {
    let language = if standard.starts_with("c++") { "cpp" } else { "c" };
    let host = run(Command::new("rustc").args(["--print", "host-tuple"]));
    let mut compiler = cc::Build::new()
        .cargo_metadata(false)
        .host(host.trim())
        .target(host.trim())
        .opt_level(0)
        .cpp(language == "cpp")
        .std(standard)
        .include("include")
        .define("NROS_SAFETY_E2E", None)
        .define("_POSIX_C_SOURCE", "200809L")
        .flags(["-Wpedantic", "-Wconversion"])
        .warnings_into_errors(true)
        .get_compiler()
        .to_command();
    let files = std::fs::read_dir(Path::new(ROOT).join("tests").join(folder)).unwrap();
    let sources = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == language));
    let program = Path::new(SCRATCH).join(format!("{}_tests", folder.replace('/', "_")));
    run(compiler
        .args(sources)
        .args(more_sources)
        .arg(library())
        .args(["-lpthread", "-ldl", "-o"])
        .arg(&program));
    assert!(run(&mut Command::new(program)).ends_with(" checks held, 0 did not\n"));
}

#[test]
fn c99() {
    build_and_run("c", "c99", &[]);
}

#[test]
fn c99_process() {
    build_and_run("c/process", "c99", &["tests/c/check.c", "tests/c/hosted.c"]);
}

#[test]
fn cpp14() {
    build_and_run("cpp", "c++14", &["-xc++", "tests/c/check.c", "-xnone"]);
}
