//! What a bus says of a frame, of a change, and over time.

use crate::sequence::counter::Finding;
use crate::{AutosarStatus, ChannelState, CheckStatus, Health, Status};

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
    /// What the full verdict is made from, with the next.
    pub(super) detail: u8,
    pub(super) due: u32,
}

const fn detail(autosar_status: AutosarStatus, check_status: CheckStatus) -> u8 {
    autosar_status as u8 | (check_status as u8) << 4
}

impl Outcome {
    #[inline(always)]
    pub(super) fn unread(status: Status, channel: u16) -> Self {
        Self { status, channel, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn ok(channel: u16, state: ChannelState) -> Self {
        let detail = detail(AutosarStatus::Ok, CheckStatus::Ok);
        Self {
            usable: true,
            status: Status::Ok,
            state,
            groups: 1,
            channel,
            lost: 0,
            detail,
            due: 0,
        }
    }

    #[inline(always)]
    pub(super) fn conclude(&mut self, finding: &Finding, state: ChannelState) {
        let usable = finding.check_status == CheckStatus::Ok && state.allows_use();
        *self = Self {
            usable,
            status: finding.status,
            state,
            groups: usable.into(),
            channel: self.channel,
            lost: finding.gap.min(u8::MAX.into()) as u8,
            detail: detail(finding.autosar_status, finding.check_status),
            due: finding.due,
        };
    }

    pub(super) fn autosar_status(&self) -> AutosarStatus {
        AutosarStatus::from_number(self.detail & 0xf).unwrap_or_default()
    }

    pub(super) fn check_status(&self) -> CheckStatus {
        CheckStatus::from_number(self.detail >> 4).unwrap_or_default()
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
    pub(super) fn add(&mut self, outcome: &Outcome) {
        let count = match outcome.check_status() {
            CheckStatus::NotAvailable => return,
            CheckStatus::Ok if outcome.usable => &mut self.usable,
            CheckStatus::Ok => &mut self.withheld,
            CheckStatus::Error if outcome.status != Status::WaitedTooLong => &mut self.damaged,
            _ => &mut self.out_of_sequence,
        };
        *count = count.wrapping_add(1);
        self.lost = self.lost.wrapping_add(outcome.lost.into());
    }
}
