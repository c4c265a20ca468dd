//! Replaces files that belong together.

use super::MARK;
use crate::remark::Failure;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Each file is written in full beside its place before the first is moved there.
pub fn write_all_or_none(folder: &Path, files: &[(PathBuf, String)]) -> Result<(), Failure> {
    fs::create_dir_all(folder)
        .map_err(|error| Failure::new(folder, format!("cannot make this folder: {error}")))?;
    files.iter().try_for_each(|(path, _)| check_replaceable(path))?;
    let outcome = files
        .iter()
        .try_for_each(|(path, text)| {
            fs::write(beside(path, "new"), text).map_err(|error| unwritable(path, error))
        })
        .and_then(|()| move_in(files));
    for (path, _) in files {
        _ = fs::remove_file(beside(path, "new"));
    }
    outcome
}

/// cars.toml may well lie beside a cars.c that somebody wrote.
fn check_replaceable(path: &Path) -> Result<(), Failure> {
    match fs::read(path) {
        Ok(old) if old.is_empty() || String::from_utf8_lossy(&old).contains(MARK) => Ok(()),
        Ok(_) => Err(Failure::new(
            path,
            "nros-safety did not write this file, and will not replace it; \
             remove it, or choose another --out or --name",
        )),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(unwritable(path, error)),
    }
}

/// Puts the old file back if a later one cannot be replaced.
fn move_in(files: &[(PathBuf, String)]) -> Result<(), Failure> {
    let Some(((path, _), later)) = files.split_first() else { return Ok(()) };
    let old = beside(path, "old");
    let had_old = match fs::rename(path, &old) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(unwritable(path, error)),
        moved => moved.is_ok(),
    };
    let moved = fs::rename(beside(path, "new"), path).map_err(|error| unwritable(path, error));
    let outcome = moved.and_then(|()| move_in(later));
    _ = match outcome {
        Ok(()) => fs::remove_file(old),
        Err(_) if had_old => fs::rename(old, path),
        Err(_) => fs::remove_file(path),
    };
    outcome
}

fn beside(path: &Path, purpose: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{}.{purpose}", std::process::id()));
    name.into()
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::new(path, format!("cannot write it: {error}"))
}
