//! A bar on standard error, if that is a terminal and the work takes long.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

const FIRST_AFTER: Duration = Duration::from_millis(300);
const THEN_EVERY: Duration = Duration::from_millis(100);
const WIDTH: usize = 30;

/// It wipes its line when it is dropped.
pub struct Progress {
    label: &'static str,
    total: u64,
    /// `None` without a terminal.
    due: Option<Instant>,
    is_shown: bool,
}

impl Progress {
    pub fn new(label: &'static str, total: u64) -> Self {
        let due = stderr().is_terminal().then(|| Instant::now() + FIRST_AFTER);
        Self { label, total: total.max(1), due, is_shown: false }
    }

    pub fn show(&mut self, done: u64) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            let percent = (done.min(self.total) as f64 / self.total as f64 * 100.0) as usize;
            let bar = "#".repeat(percent * WIDTH / 100);
            _ = write!(stderr(), "\r{} [{bar:WIDTH$}] {percent:3}%", self.label);
            (self.due, self.is_shown) = (Some(Instant::now() + THEN_EVERY), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_shown {
            _ = write!(stderr(), "\r{:1$}\r", "", self.label.len() + WIDTH + 8);
        }
    }
}
