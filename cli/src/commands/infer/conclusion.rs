//! What became of one CAN ID or SOME/IP message.

use super::finding::Finding;
use super::message::{FEWEST_FRAMES, Message};
use super::timing::Timing;
use crate::channel_file::Address;
use crate::words::count;

/// With fewer different frames, finding nothing says little.
const FEWEST_DISTINCT: usize = 17;
/// The longest period whose default timeout a bus can hold.
const LONGEST_PERIOD_MS: f64 = 18_000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Heading {
    Unprotected,
    /// The capture shows too little for a search to mean anything.
    Untelling,
}

pub struct Conclusion {
    pub address: Address,
    pub findings: Vec<Finding>,
    pub period_ms: Option<u32>,
    /// The share of the frames that the capture lacks.
    pub missing: f64,
    /// The frames that came after there were enough.
    pub ignored: usize,
    /// These two say why there is no finding, if there is none.
    pub heading: Heading,
    pub excuse: String,
}

impl Conclusion {
    pub fn new(
        address: Address,
        message: &Message,
        timing: &Timing,
        findings: Vec<Finding>,
    ) -> Self {
        let (recording, distinct) = (message.recording, message.distinct.len());
        let (is_telling, noun) = (distinct >= FEWEST_DISTINCT, noun(address));
        let all = count(recording.total, noun);
        let excuse = match distinct {
            _ if message.order.len() < FEWEST_FRAMES => format!("too few {noun}s to tell ({all})"),
            1 => format!("never changes, so anything would fit ({all})"),
            _ if is_telling => format!("no protection found ({all}, {distinct} different)"),
            _ => format!("changes too little to tell ({all}, {distinct} different)"),
        };
        let period_ms =
            timing.period.map(|seconds| seconds * 1e3).filter(|&ms| ms <= LONGEST_PERIOD_MS);
        Self {
            address,
            findings,
            period_ms: period_ms.map(|ms| ms.round().max(1.0) as u32),
            missing: timing.missing,
            ignored: recording.total - recording.frames().count(),
            heading: if is_telling { Heading::Unprotected } else { Heading::Untelling },
            excuse,
        }
    }
}

pub fn noun(address: Address) -> &'static str {
    if address.is_can() { "frame" } else { "message" }
}
