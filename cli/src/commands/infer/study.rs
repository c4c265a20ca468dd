//! Takes every ID of a CAN bus through the steps of the search.

use super::conclusion::Conclusion;
use super::counter::{self, Counter};
use super::finding::Finding;
use super::fit::{self, Fit};
use super::headers::{self, Extent};
use super::message::{FEWEST_FRAMES, Message, Recording};
use super::siblings::Habits;
use crate::channel_file::Address;

/// What one ID's own frames show.
struct Study<'a> {
    id: u32,
    message: Message<'a>,
    findings: Vec<Finding>,
    counters: Vec<Counter>,
    /// Proven, and not yet among the findings.
    fits: Vec<Fit>,
}

pub fn of_bus<'a>(recordings: impl Iterator<Item = (&'a u32, &'a Recording)>) -> Vec<Conclusion> {
    let studies: Vec<_> = recordings.map(|(&id, frames)| Study::new(id, frames)).collect();
    let mut habits = Habits::default();
    for study in &studies {
        study.fits.iter().for_each(|fit| habits.learn(fit, study.message.len));
    }
    studies.into_iter().map(|study| study.conclude(&habits)).collect()
}

impl<'a> Study<'a> {
    fn new(id: u32, recording: &'a Recording) -> Self {
        let message = Message::new(recording);
        let (mut findings, mut counters, mut fits) = (Vec::new(), Vec::new(), Vec::new());
        if message.order.len() >= FEWEST_FRAMES {
            findings = headers::find(&message, Extent::Part);
            let is_taken = |byte| findings.iter().any(|found| found.bytes.contains(&byte));
            if (0..message.len).any(|byte| !message.is_steady[byte] && !is_taken(byte)) {
                counters = counter::find(&message, 0..message.len);
                fits = fit::find(&message, &counters);
                fits.retain(|fit| !fit.shape.bytes.clone().any(is_taken));
            }
        }
        Self { id, message, findings, counters, fits }
    }

    fn conclude(self, habits: &Habits) -> Conclusion {
        let Self { id, ref message, mut findings, ref counters, fits } = self;
        let refined = fits.into_iter().map(|fit| habits.refine(fit, message, counters));
        findings.extend(refined.filter_map(|fit| Finding::of(&fit, message, counters)));
        if findings.is_empty() {
            let usual = habits.apply(message, counters);
            findings.extend(usual.and_then(|fit| Finding::of(&fit, message, counters)));
        }
        findings.sort_by_key(|finding| finding.bytes.start);
        findings.truncate(nros_safety::bus::MAX_GROUPS);
        let mut conclusion = Conclusion::new(Address::Can(id), message, &message.timing, findings);
        if let Some(Counter { bits, offset_bits, .. }) = counters.first() {
            conclusion.excuse += &format!("; {bits} bits count at bit {offset_bits}");
        }
        conclusion
    }
}
