//! Runs the command and the compilers in a folder of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const VERSION_1: &str = include_str!("../files/version_1.toml");
pub const VERSION_1_NETWORK: &str = include_str!("../files/version_1_network.toml");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// A channel without a mistake or a warning, on lines 2 to 8.
pub const BRAKE: &str = r#"version = 1
[[channel]]
name = "Brake"
can_id = 0x123
length = 8
period_ms = 10
profile = "5"
data_id = 0x1234
"#;

/// The debug build that the library's own C tests link.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = ["build", "--locked", "--package", "nros-safety-clib", "--target-dir", SCRATCH];
    Run::of(Command::new(env!("CARGO")).args(build).current_dir(ROOT)).succeeded();
    Path::new(SCRATCH).join("debug/libnros_safety.a")
});

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new_in(SCRATCH).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    pub fn nros_safety(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(env!("CARGO_BIN_EXE_nros-safety")).args(arguments))
    }

    /// From cars.toml into out.
    pub fn generate(&self, file: impl AsRef<[u8]>) -> Run {
        self.write("cars.toml", file);
        self.nros_safety(&["generate", "cars.toml", "--out", "out"])
    }

    /// `compiler` has its first flags after spaces.
    pub fn compiler(&self, compiler: &str) -> Command {
        let mut words = compiler.split(' ');
        let mut command = self.command(words.next().unwrap());
        command.args(words).args([
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Wconversion",
            "-Wshadow",
            "-Werror",
        ]);
        command.args(["-DNROS_SAFETY_E2E", "-Iout", &format!("-I{ROOT}/include")]);
        command
    }

    /// Links a program with out/cars.c, and gives what it prints.
    pub fn run_c(&self, program: &str, input: &str) -> String {
        self.write("main.c", program);
        self.write("input", input);
        let mut link = self.compiler("cc -std=c99 main.c out/cars.c -o program");
        Run::of(link.arg(&*LIBRARY).args(["-lpthread", "-ldl"])).succeeded();
        let input = fs::File::open(self.path("input")).unwrap();
        Run::of(self.command(self.path("program")).stdin(input)).succeeded().stdout
    }

    /// See driver.c.
    pub fn drive(&self, script: &str) -> String {
        self.run_c(include_str!("driver.c"), script)
    }
}

/// A file whose channels have these keys, and all else that they need. Channel `n` is called `Cn`.
pub fn file_of(channels: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let tables = channels.into_iter().enumerate().map(|(n, keys)| {
        format!(
            "[[channel]]\nname = \"C{n}\"\ncan_id = {n}\n{}\n",
            keys.as_ref().replace("; ", "\n")
        )
    });
    format!("version = 1\n[defaults]\nlength = 8\nperiod_ms = 10\n{}", tables.collect::<String>())
}
