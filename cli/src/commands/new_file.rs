//! A file that appears whole or not at all, and replaces another only when told to.

use crate::remark::Failure;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub struct NewFile {
    path: PathBuf,
    may_replace: bool,
    /// Where it is written until it is whole.
    pub draft: PathBuf,
    pub out: BufWriter<File>,
}

impl NewFile {
    /// So that a command can refuse before it does its work.
    pub fn check(path: &Path, may_replace: bool) -> Result<(), Failure> {
        match fs::metadata(path) {
            Ok(old) if !old.is_file() => Err(Failure::new(path, "this is no plain file; name one")),
            Ok(_) if !may_replace => {
                Err(Failure::new(path, "this file exists; choose another name, or add --force"))
            }
            _ => Ok(()),
        }
    }

    pub fn create(path: &Path, may_replace: bool) -> Result<Self, Failure> {
        Self::check(path, may_replace)?;
        let mut draft = path.as_os_str().to_owned();
        draft.push(format!(".{}.new", std::process::id()));
        let file = File::create_new(&draft).map_err(|error| unwritable(path, error))?;
        Ok(Self { path: path.into(), may_replace, draft: draft.into(), out: BufWriter::new(file) })
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        Self::check(&self.path, self.may_replace)?;
        let moved = self.out.flush().and_then(|()| fs::rename(&self.draft, &self.path));
        moved.map_err(|error| unwritable(&self.path, error))
    }
}

impl Drop for NewFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.draft);
    }
}

pub fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::new(path, format!("cannot write it: {error}"))
}

/// Whether both paths lead to one existing file.
pub fn is_same(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
