//! The bytes of a file or of standard input.

use super::Progress;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Input {
    source: Box<dyn Read>,
    /// Only a file has a size to measure against.
    progress: Option<Progress>,
    done: u64,
}

pub fn open(path: &Path) -> io::Result<Input> {
    if path == Path::new("-") {
        return Ok(Input { source: Box::new(io::stdin().lock()), progress: None, done: 0 });
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let progress = (size > 0).then(|| Progress::new("Reading", size));
    Ok(Input { source: Box::new(file), progress, done: 0 })
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !IS_INTERRUPTED.load(Relaxed) {
            match self.source.read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
                Ok(len) => {
                    self.done += len as u64;
                    if let Some(progress) = &mut self.progress {
                        progress.show(self.done);
                    }
                    return Ok(len);
                }
            }
        }
        Ok(0)
    }
}

/// Makes what has been read the whole input.
pub fn end_now() {
    IS_INTERRUPTED.store(true, Relaxed);
}

/// Makes the first Ctrl-C the end of the input. A second one ends the program.
pub fn end_on_interrupt() {
    #[cfg(unix)]
    {
        extern "C" fn note(_: libc::c_int) {
            end_now();
        }
        // SAFETY: zeros are a valid `sigaction`, and the handler only stores to an atomic.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = note as *const () as usize;
            // Without SA_RESTART, a read that waits comes back.
            action.sa_flags = libc::SA_RESETHAND;
            libc::sigaction(libc::SIGINT, &action, std::ptr::null_mut());
        }
    }
}
