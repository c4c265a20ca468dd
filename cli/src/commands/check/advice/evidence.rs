//! The little that is kept of a channel's frames, in case it turns out to fail throughout.

use nros_safety::Status;
use nros_safety::bus::Outcome;
use nros_safety::bus::tables::Ring;
use std::collections::BTreeMap;

/// Three rounds of a 4-bit counter.
const MOST_FRAMES: usize = 48;
/// A channel whose frames hardly differ is not searched for new ones for ever.
const MOST_LOOKS: u64 = 4_096;
const MOST_STEPS: usize = 256;

#[derive(Default)]
pub struct Evidence {
    /// Frames that failed another check than the counter's.
    pub damaged: u64,
    /// The first that differ.
    frames: Vec<Vec<u8>>,
    /// How often the counter has jumped by how much.
    steps: BTreeMap<u32, u64>,
    /// The count of frames and the counter at the last jump.
    last_jump: Option<(u64, u32)>,
    seen: u64,
}

impl Evidence {
    pub fn is_out_of_sequence(status: Status) -> bool {
        use Status::{Duplicate, OutOfOrder, RepeatedRun, WaitedTooLong, WrongSequence};
        matches!(status, Duplicate | OutOfOrder | WrongSequence | RepeatedRun | WaitedTooLong)
    }

    #[inline]
    pub fn add_frame(&mut self, frame: &[u8]) {
        self.seen += 1;
        if self.frames.len() < MOST_FRAMES && self.seen <= MOST_LOOKS {
            if !self.frames.iter().any(|kept| kept == frame) {
                self.frames.push(frame.into());
            }
        }
    }

    pub fn add_fault(&mut self, outcome: &Outcome, ring: Ring) {
        if !Self::is_out_of_sequence(outcome.status) {
            self.damaged += 1;
        } else if let Some((seen, counter)) = self.last_jump.replace((self.seen, outcome.received))
            && seen + 1 == self.seen
            && self.steps.len() < MOST_STEPS
        {
            let step = (i64::from(outcome.received) - i64::from(counter))
                .rem_euclid(i64::from(ring.top) + 1);
            *self.steps.entry(step as u32).or_default() += 1;
        }
    }

    /// The step of at least three in four jumps.
    pub fn usual_step(&self, jumps: u64) -> Option<u32> {
        self.steps
            .iter()
            .find(|&(&step, &count)| step > 0 && 4 * count >= 3 * jumps)
            .map(|(&step, _)| step)
    }

    /// Those of the most frequent length.
    pub fn usual_frames(&self) -> Vec<&[u8]> {
        let of_len =
            |len| self.frames.iter().map(Vec::as_slice).filter(move |frame| frame.len() == len);
        let usual = self.frames.iter().map(Vec::len).max_by_key(|&len| of_len(len).count());
        of_len(usual.unwrap_or(0)).collect()
    }
}
