//! The little that is kept of a channel's frames, in case it turns out to fail throughout.

use nros_safety::Status;
use nros_safety::bus::tables::Ring;
use std::collections::BTreeMap;

/// Three rounds of a 4-bit counter.
const MOST_FRAMES: usize = 48;
/// A channel whose frames hardly differ is not searched for new ones for ever.
const MOST_LOOKS: u64 = 4_096;
const MOST_BYTES: usize = 64 << 10;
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
    looks: u64,
    /// How many frames came within half a period of the one before, and the sum of those gaps.
    pub hasty: (u64, u64),
    /// Of `frames`.
    bytes: usize,
}

impl Evidence {
    pub fn is_out_of_sequence(status: Status) -> bool {
        use Status::{Duplicate, OutOfOrder, RepeatedRun, WaitedTooLong, WrongSequence};
        use Status::{Probation, Restarted, SequenceGap};
        matches!(status, Duplicate | OutOfOrder | WrongSequence | RepeatedRun | WaitedTooLong)
            || matches!(status, SequenceGap | Restarted | Probation)
    }

    #[inline(always)]
    pub fn add_frame(&mut self, frame: &[u8]) {
        if self.frames.len() < MOST_FRAMES && self.looks < MOST_LOOKS {
            self.look_at(frame);
        }
    }

    #[cold]
    fn look_at(&mut self, frame: &[u8]) {
        self.looks += 1;
        if self.bytes + frame.len() <= MOST_BYTES && !self.frames.iter().any(|kept| kept == frame) {
            self.bytes += frame.len();
            self.frames.push(frame.into());
        }
    }

    #[inline(always)]
    pub fn add_haste(&mut self, gap_ms: i64) {
        self.hasty = (self.hasty.0 + 1, self.hasty.1 + gap_ms.unsigned_abs());
    }

    /// `jump` is the count of frames so far, and the counter.
    pub fn add_fault(&mut self, status: Status, jump: (u64, u32), ring: Ring) {
        if !Self::is_out_of_sequence(status) {
            // An error reply says nothing of the settings.
            self.damaged += u64::from(status != Status::Unprotected);
        } else if let Some((count, counter)) = self.last_jump.replace(jump)
            && count + 1 == jump.0
            && self.steps.len() < MOST_STEPS
        {
            let step = (i64::from(jump.1) - i64::from(counter)).rem_euclid(i64::from(ring.top) + 1);
            *self.steps.entry(step as u32).or_default() += 1;
        }
    }

    pub fn frames(&self) -> Vec<&[u8]> {
        self.frames.iter().map(Vec::as_slice).collect()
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
