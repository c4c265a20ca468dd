//! What a bus says of a frame, of a change, and over time.

use crate::sequence::counter::CounterRule;
use crate::{AutosarStatus, ChannelState, Health, Status};

/// The `channel` of a frame that the bus does not receive.
pub const NO_CHANNEL: u16 = u16::MAX;

/// What became of a frame. All zeros means "not checked".
///
/// Where groups share the frame, all but `groups` are of the first that is not usable, or else of
/// the first that is not ok.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use = "a frame may be used only if its outcome says so"]
#[repr(C)]
pub struct Outcome {
    /// Whether the frame may be acted on: it is intact and new, and its channel is valid.
    pub usable: bool,
    /// What the checks found. An ok frame is still not usable until the channel is valid.
    pub status: Status,
    /// The channel's state after this frame.
    pub state: ChannelState,
    /// One bit for each group of the frame that is usable, the first lowest.
    pub groups: u8,
    /// The channel's place in the bus, or 65535 for an unknown ID.
    pub channel: u16,
    /// How many frames are missing just before this one, up to 255.
    pub lost: u8,
    /// What the profile's own counter check says, if it came to that.
    pub autosar_status: AutosarStatus,
    /// What a failed check wanted, as in a verdict: a CRC, a length or a counter, for example.
    pub expected: u32,
    /// What it got. For every intact frame this is its counter.
    pub received: u32,
}

impl Outcome {
    /// For the next frame of a healthy channel.
    #[inline(always)]
    pub(super) fn pass(&mut self, state: ChannelState) {
        self.autosar_status = AutosarStatus::Ok;
        let first_four = u32::from_ne_bytes([1, Status::Ok as u8, state as u8, 1]);
        // SAFETY: those are `usable`, `status`, `state` and `groups`. One store saves two instructions.
        unsafe { core::ptr::from_mut(self).cast::<u32>().write(first_four) };
    }
}

/// A change of a channel's state or liveness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Change {
    /// The frame's ID.
    pub id: u32,
    /// The channel's place in the bus.
    pub channel: u16,
    /// What it has changed to. A timeout is the liveness silent or never_spoke.
    pub health: Health,
}

/// What has become of one channel's frames since the start. Each count wraps at 2^32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Counts {
    /// Frames that were usable.
    pub usable: u32,
    /// Frames that passed every check while the channel was not valid.
    pub withheld: u32,
    /// Frames with a wrong checksum, data ID, length or other field.
    pub damaged: u32,
    /// Intact frames that were not new: repeats, jumps, loops and backlogs.
    pub out_of_sequence: u32,
    /// Frames that were missing before one that passed.
    pub lost: u32,
}

impl Counts {
    pub(super) fn add(&mut self, outcome: &Outcome, rule: &CounterRule) {
        let count = match outcome.status {
            _ if outcome.usable => &mut self.usable,
            Status::UnknownId | Status::Suspended => return,
            status if rule.allows(status) => &mut self.withheld,
            status if CounterRule::is_error(status) && status != Status::WaitedTooLong => {
                &mut self.damaged
            }
            _ => &mut self.out_of_sequence,
        };
        *count = count.wrapping_add(1);
        self.lost = self.lost.wrapping_add(outcome.lost.into());
    }
}
