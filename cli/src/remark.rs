//! Errors and warnings, in the form that editors and build tools know from compilers.

use crate::words::{count, printable};
use std::io::Write;
use std::path::{Path, PathBuf};

/// More than this would only scroll the first ones away.
const MOST_SHOWN: usize = 100;

/// Something to say about a file, or about one of its lines.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    line: Option<usize>,
    text: String,
}

impl Remark {
    pub fn at(line: usize, text: impl Into<String>) -> Self {
        Self { line: Some(line), text: text.into() }
    }

    pub fn of_file(text: impl Into<String>) -> Self {
        Self { line: None, text: text.into() }
    }

    pub fn into_parts(self) -> (Option<usize>, String) {
        (self.line, self.text)
    }
}

/// Why a command could not do its job.
#[derive(Debug)]
pub struct Failure {
    pub path: PathBuf,
    pub errors: Vec<Remark>,
}

impl Failure {
    pub fn new(path: &Path, text: impl Into<String>) -> Self {
        Self { path: path.into(), errors: vec![Remark::of_file(text)] }
    }

    pub fn print(self) {
        print(&self.path, "error", self.errors);
    }
}

pub fn warn(path: &Path, warnings: Vec<Remark>) {
    print(path, "warning", warnings);
}

fn print(path: &Path, severity: &str, mut remarks: Vec<Remark>) {
    remarks.sort();
    remarks.dedup();
    if remarks.len() > MOST_SHOWN {
        let rest = count(remarks.drain(MOST_SHOWN..).len(), &format!("more {severity}"));
        remarks.push(Remark::of_file(format!("{rest} not shown")));
    }
    for Remark { line, text } in remarks {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let message = format!("{}{line}: {severity}: {text}", path.display());
        // A closed terminal changes nothing about the job.
        _ = writeln!(std::io::stderr(), "{}", printable(&message));
    }
}
