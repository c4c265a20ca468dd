//! From a capture's times, which may be missing or wrong, to a clock that never runs ahead.

use super::event::seconds;
use crate::capture::Moment;
use crate::words::count;

/// A step of more than a day is a clock that was set, as when a logger finds the network.
const LONGEST_SILENCE_US: i64 = 24 * 3600 * 1_000_000;

#[derive(Default)]
pub struct Clock {
    /// Since the first moment. It stands still while the times are in doubt.
    pub now_us: i64,
    pub now_ms: i64,
    /// Whether the newest frame's own time is `now_us`.
    pub is_sure: bool,
    /// The finest that a time has had, since a spreadsheet drops zeros at the end.
    pub resolution_us: u32,
    /// The time that `now_us` stands for.
    pub latest_us: Option<i64>,
    missing: Tally,
    behind: Tally,
    strays: Tally,
    settings: Tally,
    /// The longest that has outlasted a timeout, with the line after it.
    longest_silence: Option<(i64, u64)>,
}

#[derive(Default)]
struct Tally {
    count: usize,
    first_line: u64,
}

impl Tally {
    #[cold]
    fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }
}

impl Clock {
    /// How far ahead a frame's time is.
    #[inline]
    pub fn lead_us(&self, moment: Moment) -> Option<i64> {
        Some(moment.time_us? - self.latest_us?)
    }

    #[inline(always)]
    pub fn advance(&mut self, moment: Moment) {
        self.is_sure = false;
        let Some(time_us) = moment.time_us else { return self.missing.add(moment.line) };
        match self.lead_us(moment) {
            None => self.resolution_us = moment.resolution_us,
            Some(..0) => return self.behind.add(moment.line),
            Some(lead_us @ ..=LONGEST_SILENCE_US) => {
                self.now_us += lead_us;
                self.now_ms = self.now_us / 1_000;
            }
            Some(_) => self.settings.add(moment.line),
        }
        self.resolution_us = self.resolution_us.min(moment.resolution_us);
        (self.latest_us, self.is_sure) = (Some(time_us), true);
    }

    /// For a frame whose time leaps ahead of those on both sides.
    pub fn pass_over(&mut self, moment: Moment) {
        self.is_sure = false;
        self.strays.add(moment.line);
    }

    pub fn note_silence(&mut self, moment: Moment) {
        let silence_us = self.lead_us(moment).filter(|&lead_us| lead_us <= LONGEST_SILENCE_US);
        self.longest_silence = self.longest_silence.max(silence_us.map(|us| (us, moment.line)));
    }

    /// Of the newest frame.
    pub fn time_us(&self) -> Option<i64> {
        self.is_sure.then_some(self.now_us)
    }

    pub fn has_run(&self) -> bool {
        self.now_us > 0
    }

    /// `unit` is "line" or "record".
    pub fn notes(&self, unit: &str) -> Vec<String> {
        if self.latest_us.is_none() {
            return vec!["the capture has no times, so timeouts were not checked".into()];
        }
        let tallies = [
            (&self.missing, "is missing", "no timeout was counted there"),
            (
                &self.behind,
                "lies before an earlier one",
                "no timeout was counted until the times had caught up",
            ),
            (&self.strays, "leaps ahead and back", "it was passed over"),
            (
                &self.settings,
                "leaps by more than a day",
                "that was taken for a clock being set, and not for a silence",
            ),
        ];
        let noted = tallies.into_iter().filter(|(tally, ..)| tally.count > 0);
        let mut notes: Vec<_> = noted
            .map(|(Tally { count: frames, first_line }, what, result)| {
                format!(
                    "the time {what} in {}, first in {unit} {first_line}; {result}",
                    count(*frames, "frame")
                )
            })
            .collect();
        if !self.has_run() {
            notes.push("the capture's time never advances, so timeouts were not checked".into());
        }
        notes.extend(self.longest_silence.map(|(silence_us, line)| {
            format!(
                "no frame at all came for {} s before {unit} {line}; if the logger had paused, the faults there are not the senders'",
                seconds(silence_us)
            )
        }));
        notes
    }
}
