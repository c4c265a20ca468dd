//! Tells a second path's copies, which are no fault of a channel, from a sender that repeats itself.

use crate::{AutosarStatus, CheckStatus, Status, Verdict};

/// Each usable message pays for this many copies: those of four paths.
const PER_MESSAGE: u8 = 3;
/// The longest burst of copies that is paid for.
const MOST: u8 = 64;
/// The most repeats of last messages in a row: one from each of four publishers.
const MOST_REPEATS: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Copies {
    credit: u8,
    /// How often the last usable message itself may still come again, which runs out sooner.
    repeats: u8,
}

impl Copies {
    pub const NONE: Self = Self { credit: 0, repeats: 0 };

    /// Whether another usable message would change nothing.
    pub fn is_paid_up(&self) -> bool {
        (self.credit, self.repeats) == (MOST, MOST_REPEATS)
    }

    /// What a verdict is to the state machine, if anything. A profile's repeats always count, as the
    /// standard says.
    #[inline(always)]
    pub fn weigh(&mut self, verdict: &Verdict) -> Option<CheckStatus> {
        if verdict.is_usable() {
            let credit = (self.credit + PER_MESSAGE).min(MOST);
            *self = Self { credit, repeats: (self.repeats + PER_MESSAGE).min(MOST_REPEATS) };
            return Some(CheckStatus::Ok);
        }
        let is_copy = verdict.duplicate && verdict.autosar_status == AutosarStatus::None;
        if is_copy && self.credit > 0 && (verdict.status != Status::Duplicate || self.repeats > 0) {
            self.credit -= 1;
            self.repeats -= u8::from(verdict.status == Status::Duplicate);
            return None;
        }
        Some(match verdict.check_status {
            CheckStatus::NotAvailable | CheckStatus::Ok => CheckStatus::Error,
            status => status,
        })
    }
}
