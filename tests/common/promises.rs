//! The first two promises of docs/formats.md, as a judge of what a receiver let through.

use nros_safety::{Status, Verdict};

/// Where a message really comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub run: usize,
    pub index: usize,
}

#[derive(Clone, Default)]
pub struct Judge {
    /// For each run, the index below which nothing may be usable any more.
    next_index: Vec<usize>,
    oldest_run: usize,
}

impl Judge {
    pub fn observe(&mut self, origin: Origin, verdict: &Verdict) -> Result<(), &'static str> {
        if !verdict.is_usable() {
            return Ok(());
        }
        self.next_index.resize(self.next_index.len().max(origin.run + 1), 0);
        if origin.index < self.next_index[origin.run] {
            return Err("promise 1: usable twice or out of order");
        }
        if origin.run < self.oldest_run {
            return Err("promise 2: usable after a later restart");
        }
        self.next_index[origin.run] = origin.index + 1;
        if verdict.status == Status::Restarted {
            self.oldest_run = origin.run;
        }
        Ok(())
    }
}
