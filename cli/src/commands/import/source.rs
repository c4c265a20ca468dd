//! The files to import, as text of a known format.

use super::findings::Origin;
use crate::capture::Progress;
use crate::remark::{Failure, Remark};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const MOST_MIB_IN_ALL: u64 = 1024;
/// Of a DBC or JSON file.
const MOST_MIB_OF_OTHERS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Arxml,
    Dbc,
    Json,
}

pub struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub format: Format,
    /// Its place on the command line.
    number: usize,
    line_ends: OnceCell<Vec<usize>>,
}

impl Source<'_> {
    pub fn origin(&self, offset: Option<usize>) -> Origin {
        Origin { file: self.number, line: offset.map(|offset| self.line(offset)) }
    }

    pub fn line(&self, offset: usize) -> usize {
        let find = || memchr::memchr_iter(b'\n', self.text.as_bytes()).collect();
        self.line_ends.get_or_init(find).partition_point(|&end| end < offset) + 1
    }

    pub fn failure(&self, line: usize, text: String) -> Failure {
        Failure { path: self.path.into(), errors: vec![Remark::at(line, text)] }
    }
}

/// Counts each byte three times: when it is read, when it is parsed and when it is indexed.
#[derive(Default)]
pub struct Meter(AtomicU64);

impl Meter {
    pub fn advance(&self, bytes: usize) {
        self.0.fetch_add(bytes as u64, Relaxed);
    }
}

/// The parsers cannot be asked how far they are, so another thread keeps the bar up.
pub fn with_progress<T>(
    paths: &[PathBuf],
    work: impl FnOnce(&[Source], &Meter) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut total = 0;
    for path in paths {
        total += fs::metadata(path).map_err(|error| unreadable(path, error))?.len();
        if total > MOST_MIB_IN_ALL << 20 {
            return Err(too_large(path));
        }
    }
    let meter = &Meter::default();
    std::thread::scope(|scope| {
        let (_until_done, working) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut progress = Progress::new("Importing", 3 * total);
            let tick = Duration::from_millis(100);
            while working.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
                progress.show(meter.0.load(Relaxed));
            }
        });
        let contents = contents(paths, meter)?;
        // Names are ASCII in all three formats, so a description in Windows-1252 does no harm.
        let texts: Vec<Cow<str>> =
            contents.iter().map(|bytes| encoding_rs::UTF_8.decode(bytes).0).collect();
        let sources = paths.iter().zip(&texts).enumerate().map(|(number, (path, text))| {
            let format = format_of(text).map_err(|text| Failure::new(path, text))?;
            Ok(Source { path, text, format, number, line_ends: OnceCell::new() })
        });
        work(&sources.collect::<Result<Vec<_>, _>>()?, meter)
    })
}

/// A pipe has no size, so the limit holds here too.
fn contents(paths: &[PathBuf], meter: &Meter) -> Result<Vec<Vec<u8>>, Failure> {
    let mut room = MOST_MIB_IN_ALL << 20;
    let read = |path: &PathBuf| {
        let mut bytes = Vec::new();
        let len = File::open(path)
            .and_then(|file| file.take(room + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, error))?;
        room = room.checked_sub(len as u64).ok_or_else(|| too_large(path))?;
        meter.advance(len);
        Ok(bytes)
    };
    paths.iter().map(read).collect()
}

fn format_of(text: &str) -> Result<Format, String> {
    let is_dbc = |line: &str| ["BO_ ", "BU_:", "NS_ "].iter().any(|k| line.trim().starts_with(k));
    let format = match text.trim_start().chars().next() {
        None => return Err("this file is empty".into()),
        Some('<') => return Ok(Format::Arxml),
        Some('{') => Format::Json,
        _ if text.starts_with("PK\u{3}\u{4}") => {
            return Err("this is a ZIP archive; unpack it, and name the files in it".into());
        }
        _ if text.split(['\n', '\r']).any(is_dbc) => Format::Dbc,
        // A comment.
        Some('/') => Format::Json,
        _ => {
            return Err("this is none of the formats that import reads: ARXML, which starts with \
                `<`, DBC, and vsomeip's JSON, which starts with `{`. For a capture, use infer"
                .into());
        }
    };
    if text.len() > MOST_MIB_OF_OTHERS << 20 {
        return Err(format!("a DBC or JSON file may hold at most {MOST_MIB_OF_OTHERS} MiB"));
    }
    Ok(format)
}

fn unreadable(path: &Path, error: std::io::Error) -> Failure {
    Failure::new(path, format!("cannot read it: {error}"))
}

fn too_large(path: &Path) -> Failure {
    Failure::new(path, format!("the files may hold at most {MOST_MIB_IN_ALL} MiB together"))
}
