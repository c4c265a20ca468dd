//! The part of a channel's description that is the same for every format.

use crate::error::require;
use crate::supervision::{StateMachineConfig, Watched};
use crate::time::checked_duration;
use crate::{Error, Verdict};

/// What watches a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Supervision {
    /// The longest silence, and the longest that a payload may have waited. 0 is no watchdog.
    pub timeout_ns: u64,
    /// Whose messages feed the watchdog.
    pub watched: Watched,
    /// With a state machine, payloads are released only while it is valid.
    pub state_machine: Option<StateMachineConfig>,
}

impl Supervision {
    /// No watchdog and no state machine.
    pub const NONE: Self = Self { timeout_ns: 0, watched: Watched::AnySender, state_machine: None };

    pub(crate) fn check(&self, longest_window: u8) -> Result<(), Error> {
        let timeout_ns = checked_duration(self.timeout_ns, Error::BadTimeoutNs)?;
        require(timeout_ns != 0 || self.watched == Watched::AnySender, Error::BadTimeoutNs)?;
        self.state_machine.map_or(Ok(()), |config| config.check(longest_window))
    }
}

/// Where a channel finds its [`Supervision`]: in a constant, or in a copy of its own.
pub trait Rules {
    #[doc(hidden)]
    fn supervision(&self) -> Result<Supervision, Error>;
    #[doc(hidden)]
    fn timeout_ns(&self) -> u64;
    #[doc(hidden)]
    fn watches(&self, verdict: &Verdict) -> bool;

    #[doc(hidden)]
    fn state_machine(&self) -> StateMachineConfig {
        self.supervision()
            .ok()
            .and_then(|supervision| supervision.state_machine)
            .unwrap_or_default()
    }
}

impl<S: core::borrow::Borrow<Supervision>> Rules for S {
    fn supervision(&self) -> Result<Supervision, Error> {
        Ok(*self.borrow())
    }

    #[inline(always)]
    fn timeout_ns(&self) -> u64 {
        self.borrow().timeout_ns
    }

    #[inline(always)]
    fn watches(&self, verdict: &Verdict) -> bool {
        self.borrow().watched.includes(verdict)
    }
}
