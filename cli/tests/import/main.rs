//! `nros-safety import`, run as a user runs it.

mod arxml_can;
mod arxml_someip;
mod command;
mod dbc;
mod mutations;
mod real_files;
mod round_trips;
mod someip_traffic;
#[allow(dead_code)]
#[path = "../generate/support.rs"]
mod support;
mod vsomeip;
mod xml;

use support::{Folder, Run};

struct Imported {
    folder: Folder,
    run: Run,
    /// Empty if none was written.
    file: String,
}

/// The files are called a, b and so on.
fn import(files: &[impl AsRef<[u8]>], options: &str) -> Imported {
    let (folder, names) = (Folder::new(), &["a", "b", "c", "d"][..files.len()]);
    names.iter().zip(files).for_each(|(name, content)| folder.write(name, content));
    let options: Vec<_> = options.split_whitespace().collect();
    let run = folder.nros_safety(&[&["import", "--out", "cars.toml"], names, &options].concat());
    let written = std::fs::read_dir(folder.path("")).unwrap().count() - files.len();
    assert!(matches!((run.code, written), (Some(0), 1) | (Some(2), 0)), "{run:?}");
    let file = if written == 1 { folder.read("cars.toml") } else { String::new() };
    Imported { folder, run, file }
}

impl Imported {
    /// Each as `key=value` after spaces, with `?` in the place of `unconfirmed`.
    fn channels(&self) -> Vec<String> {
        let channel = |table: &str| {
            let table = table.replace("[\n", "[").replace(",\n]", "]").replace(",\n", ",");
            let lines = table.lines().filter(|line| !line.starts_with(['#', ' ']));
            let keys = lines.filter_map(|line| line.split_once(" = ")).map(|pair| match pair {
                ("unconfirmed", _) => "?".into(),
                (key, value) => format!("{key}={}", value.replace(['"', ' '], "")),
            });
            keys.collect::<Vec<_>>().join(" ")
        };
        self.file.split("[[channel]]").skip(1).map(channel).collect()
    }

    #[track_caller]
    fn has(&self, channels: &[&str]) -> &Self {
        assert_eq!(self.channels(), channels, "{}", self.run.stderr);
        self
    }

    #[track_caller]
    fn doubts(&self, words: &str) -> &Self {
        assert!(self.file.replace("\\\n    ", "").contains(words), "{}", self.file);
        self
    }

    /// On the terminal, and in the file if there is one.
    #[track_caller]
    fn warns(&self, words: &str) -> &Self {
        assert!(self.run.stderr.contains(words), "{}", self.run.stderr);
        let comments = self.file.replace("\n# ", " ");
        assert!(self.file.is_empty() || comments.contains(words), "{}", self.file);
        self
    }

    #[track_caller]
    fn is_clean(&self) -> &Self {
        assert_eq!(self.run.stderr, "");
        self
    }

    #[track_caller]
    fn fails(&self, words: &str) -> &Self {
        assert_eq!(self.run.code, Some(2));
        self.warns(words)
    }
}
