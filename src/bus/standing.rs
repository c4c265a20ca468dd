//! The byte that a receive and a poll share.

use super::table::{RECEIVES, Row, SENDS};
use crate::{ChannelState, Health, Liveness};

/// A channel's health in one byte. Of two for one channel, the worse is the larger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Standing(pub u8);

impl Standing {
    pub const STARTED: u8 = SENDS;
    /// The channel is received, and the bus is not suspended.
    pub const LISTENS: u8 = RECEIVES;

    #[inline(always)]
    pub fn with(self, liveness: Liveness, state: ChannelState) -> Self {
        Self(self.0 & (Self::STARTED | Self::LISTENS) | (liveness as u8) << 3 | state as u8)
    }

    #[inline(always)]
    pub fn health(self) -> Health {
        // SAFETY: a slot holds zero or what `with` has made, and zero is a value of both.
        unsafe {
            Health {
                liveness: core::mem::transmute::<u8, Liveness>(self.0 >> 3 & 7),
                state: core::mem::transmute::<u8, ChannelState>(self.0 & 7),
            }
        }
    }

    #[inline(always)]
    pub fn is_started(self) -> bool {
        self.0 & Self::STARTED != 0
    }

    #[inline(always)]
    pub fn may_send(self, row: &Row) -> bool {
        self.0 & row.direction & SENDS != 0
    }

    #[inline(always)]
    pub fn listens(self) -> bool {
        self.0 & Self::LISTENS != 0
    }

    #[inline(always)]
    pub fn has_tripped(self) -> bool {
        const BIT: u8 = Liveness::Silent as u8 & Liveness::NeverSpoke as u8;
        const _: () = assert!((Liveness::Alive as u8 | Liveness::Unwatched as u8) & BIT == 0);
        self.0 & BIT << 3 != 0
    }
}
