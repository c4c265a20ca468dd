//! Takes every ID of a bus through the steps of the search.

use super::counter::{self, Counter};
use super::finding::Finding;
use super::fit::{self, Fit};
use super::headers;
use super::message::{Message, Recording};
use super::siblings::Habits;
use crate::words::count;

/// With fewer, not even a counter can be told from chance.
const FEWEST_FRAMES: usize = 8;
/// With fewer different frames, finding nothing says little.
const FEWEST_DISTINCT: usize = 17;
/// The longest period whose default timeout a bus can hold.
const LONGEST_PERIOD_MS: f64 = 18_000.0;

/// What became of one ID.
pub struct Study<'a> {
    pub id: u32,
    pub message: Message<'a>,
    pub findings: Vec<Finding>,
    counters: Vec<Counter>,
    /// Proven, and not yet among the findings.
    fits: Vec<Fit>,
}

pub fn of_bus<'a>(recordings: impl Iterator<Item = (&'a u32, &'a Recording)>) -> Vec<Study<'a>> {
    let mut studies: Vec<_> = recordings.map(|(&id, frames)| Study::new(id, frames)).collect();
    let mut habits = Habits::default();
    for study in &studies {
        study.fits.iter().for_each(|fit| habits.learn(fit, study.message.len));
    }
    studies.iter_mut().for_each(|study| study.conclude(&habits));
    studies
}

impl<'a> Study<'a> {
    fn new(id: u32, recording: &'a Recording) -> Self {
        let message = Message::new(recording);
        let (mut findings, mut counters, mut fits) = (Vec::new(), Vec::new(), Vec::new());
        if message.order.len() >= FEWEST_FRAMES {
            findings = headers::find(&message);
            let is_taken = |byte| findings.iter().any(|found| found.bytes.contains(&byte));
            if (0..message.len).any(|byte| !message.is_steady[byte] && !is_taken(byte)) {
                counters = counter::find(&message, 0..message.len);
                fits = fit::find(&message, &counters);
                fits.retain(|fit| !fit.shape.bytes.clone().any(is_taken));
            }
        }
        Self { id, message, findings, counters, fits }
    }

    fn conclude(&mut self, habits: &Habits) {
        let Self { message, findings, counters, fits, .. } = self;
        let refined = fits.drain(..).map(|fit| habits.refine(fit, message, counters));
        findings.extend(refined.filter_map(|fit| Finding::of(&fit, message, counters)));
        if findings.is_empty() {
            let usual = habits.apply(message, counters);
            findings.extend(usual.and_then(|fit| Finding::of(&fit, message, counters)));
        }
        findings.sort_by_key(|finding| finding.bytes.start);
        findings.truncate(nros_safety::bus::MAX_GROUPS);
    }

    pub fn period_ms(&self) -> Option<u32> {
        let period_ms = self.message.timing.period? * 1e3;
        (period_ms <= LONGEST_PERIOD_MS).then_some(period_ms.round().max(1.0) as u32)
    }

    /// Whether the capture shows enough of this ID for a search to mean anything.
    pub fn is_telling(&self) -> bool {
        self.message.distinct.len() >= FEWEST_DISTINCT
    }

    /// Why it has no finding.
    pub fn excuse(&self) -> String {
        let frames = count(self.message.recording.total, "frame");
        let reason = match self.message.distinct.len() {
            _ if self.message.order.len() < FEWEST_FRAMES => {
                format!("too few frames to tell ({frames})")
            }
            1 => format!("never changes, so anything would fit ({frames})"),
            few if !self.is_telling() => {
                format!("changes too little to tell ({frames}, {few} different)")
            }
            many => format!("no protection found ({frames}, {many} different)"),
        };
        match self.counters.first() {
            Some(Counter { bits, offset_bits, .. }) => {
                format!("{reason}; {bits} bits count at bit {offset_bits}")
            }
            None => reason,
        }
    }
}
