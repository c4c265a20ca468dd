//! A bar on standard error, if that is a terminal. It wipes its line when it is dropped.

use indicatif::{ProgressBar, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(label: &'static str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{bar:30}] {percent:>3}%");
        let style = style.expect("the template is a constant").progress_chars("# ");
        Self(ProgressBar::new(total).with_style(style).with_prefix(label))
    }

    pub fn show(&mut self, done: u64) {
        self.0.set_position(done);
    }
}
