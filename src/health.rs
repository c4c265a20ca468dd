//! How a channel is doing.

use crate::named::named_enum;

named_enum! {
    /// Whether a channel may be trusted. Unlike AUTOSAR's numbers, zero is not the valid state.
    #[derive(Default)]
    pub enum ChannelState: u8 {
        #[default]
        NoData = 0, "no_data", "No intact message has come yet.";
        Init = 1, "init", "Messages are coming, but not yet enough to judge the channel.";
        Valid = 2, "valid", "The channel may be trusted. Data may be used in this state only.";
        Invalid = 3, "invalid", "The channel may not be trusted.";
        Disabled = 4, "disabled", "The channel has no state machine.";
    }
}

impl ChannelState {
    /// Whether a usable message may be acted on in this state.
    #[inline]
    pub fn allows_use(self) -> bool {
        matches!(self, Self::Valid | Self::Disabled)
    }
}

named_enum! {
    /// What a watchdog says of its sender.
    #[derive(Default)]
    pub enum Liveness: u8 {
        #[default]
        Waiting = 0, "waiting", "No usable message has come yet, and the timeout has not passed.";
        Alive = 1, "alive", "A usable message came within the timeout.";
        Silent = 2, "silent", "The last usable message is longer ago than the timeout.";
        NeverSpoke = 3, "never_spoke", "The timeout passed without any usable message.";
        Unwatched = 4, "unwatched", "The channel has no watchdog.";
    }
}

/// How a channel is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Health {
    /// What the watchdog says.
    pub liveness: Liveness,
    /// What the state machine says.
    pub state: ChannelState,
}

impl Health {
    /// What a call that fails says.
    #[cfg(feature = "ffi")]
    pub(crate) const UNKNOWN: Self =
        Self { liveness: Liveness::NeverSpoke, state: ChannelState::Invalid };
    pub(crate) const UNSUPERVISED: Self =
        Self { liveness: Liveness::Unwatched, state: ChannelState::Disabled };
}
