//! A file that appears whole or not at all, and replaces another only when told to.

use crate::remark::Failure;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::{Builder, TempPath};

pub struct NewFile {
    path: PathBuf,
    may_replace: bool,
    /// Where it is written until it is whole.
    pub draft: TempPath,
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
        let folder = path.parent().unwrap_or(path);
        // Unlike a temporary file's, its permissions are those of any new file.
        let made = Builder::new().make_in(folder, |draft| File::create_new(draft));
        let (file, draft) = made.map_err(|error| unwritable(path, error))?.into_parts();
        Ok(Self { path: path.into(), may_replace, draft, out: BufWriter::new(file) })
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        Self::check(&self.path, self.may_replace)?;
        let moved = self.out.flush().and_then(|()| Ok(self.draft.persist(&self.path)?));
        moved.map_err(|error| unwritable(&self.path, error))
    }
}

pub fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::new(path, format!("cannot write it: {error}"))
}

/// Whether both paths lead to one existing file.
pub fn is_same(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
