//! AUTOSAR's E2E state machine: may this channel be trusted?

use super::Copies;
use super::window::{WideWindow, Window};
use crate::error::require;
use crate::{ChannelState, CheckStatus, Error, Verdict};

/// What the newest statuses must look like for the channel to count as good in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateLimits {
    /// How many of the newest statuses count.
    pub window_size: u8,
    /// At least this many of them must be OK.
    pub min_ok: u8,
    /// At most this many may be errors.
    pub max_error: u8,
}

/// The state machine's limits. By default three usable messages make a channel valid, and it stays
/// so while three of the last five are usable and at most one is an error. After that it needs
/// four of five, and no error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateMachineConfig {
    /// To become valid for the first time.
    pub init: StateLimits,
    /// To stay valid.
    pub valid: StateLimits,
    /// To become valid again.
    pub invalid: StateLimits,
    /// Empties the window on the way into the invalid state.
    pub clear_to_invalid: bool,
    /// Also leaves the no-data and init states for invalid, once the init window cannot be met.
    pub transit_to_invalid_extended: bool,
    /// An error in the invalid state keeps the window, as in AUTOSAR 4.3, instead of emptying it.
    pub keep_window_on_error: bool,
}

impl StateMachineConfig {
    /// The default limits, for a constant.
    pub const DEFAULT: Self = {
        let lenient = StateLimits { window_size: 5, min_ok: 3, max_error: 1 };
        Self {
            init: lenient,
            valid: lenient,
            invalid: StateLimits { window_size: 5, min_ok: 4, max_error: 0 },
            clear_to_invalid: false,
            transit_to_invalid_extended: false,
            keep_window_on_error: false,
        }
    };

    /// The error names the limit that breaks AUTOSAR's rules.
    pub(crate) fn check(&self, longest_window: u8) -> Result<(), Error> {
        let Self { init, valid, invalid, .. } = *self;
        let fits = |limits: StateLimits| {
            limits.window_size <= valid.window_size.min(longest_window)
                && u32::from(limits.min_ok) + u32::from(limits.max_error)
                    <= limits.window_size.into()
        };
        require(valid.min_ok >= 1, Error::BadMinOkValid)?;
        require(init.min_ok >= valid.min_ok, Error::BadMinOkInit)?;
        require(invalid.min_ok >= init.min_ok, Error::BadMinOkInvalid)?;
        require(init.max_error <= valid.max_error, Error::BadMaxErrorInit)?;
        require(invalid.max_error <= init.max_error, Error::BadMaxErrorInvalid)?;
        require(fits(valid), Error::BadWindowSizeValid)?;
        require(fits(init), Error::BadWindowSizeInit)?;
        require(fits(invalid), Error::BadWindowSizeInvalid)
    }
}

impl Default for StateMachineConfig {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The machine's memory. Its limits lie elsewhere, and a healthy channel does not look at them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine<W> {
    oks: W,
    errors: W,
    state: ChannelState,
    /// Statuses in the no-data state, and those other than OK in the init state. It saturates.
    misses: u8,
    /// Whether another OK would change nothing.
    is_settled: bool,
}

impl<W: Window> Machine<W> {
    pub fn new(is_enabled: bool) -> Self {
        Self::empty_in(if is_enabled { ChannelState::NoData } else { ChannelState::Disabled })
    }

    fn empty_in(state: ChannelState) -> Self {
        let is_settled = state == ChannelState::Disabled;
        Self { oks: W::EMPTY, errors: W::EMPTY, state, misses: 0, is_settled }
    }

    #[inline(always)]
    pub fn state(&self) -> ChannelState {
        self.state
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn invalidate(&mut self) {
        if self.state != ChannelState::Disabled {
            *self = Self::empty_in(ChannelState::Invalid);
        }
    }

    #[inline(always)]
    pub fn step(&mut self, status: CheckStatus, config: impl FnOnce() -> StateMachineConfig) {
        if !(self.is_settled && status == CheckStatus::Ok) && self.state != ChannelState::Disabled {
            self.step_fully(status, &config());
        }
    }

    #[inline(never)]
    fn step_fully(&mut self, status: CheckStatus, config: &StateMachineConfig) {
        let (is_ok, is_error) = (status == CheckStatus::Ok, status == CheckStatus::Error);
        let limits = match self.state {
            ChannelState::Valid => &config.valid,
            ChannelState::Invalid => &config.invalid,
            _ => &config.init,
        };
        let oks = self.oks.push(is_ok, limits.window_size);
        let too_many_errors =
            self.errors.push(is_error, limits.window_size) > limits.max_error.into();
        let extended = config.transit_to_invalid_extended;
        self.is_settled = self.state == ChannelState::Valid && oks == limits.window_size.into();

        let falls = match self.state {
            ChannelState::NoData => {
                self.misses = self.misses.saturating_add(1);
                let falls = extended && self.misses >= limits.window_size;
                if !falls && !is_error && status != CheckStatus::NoNewData {
                    *self = Self::empty_in(ChannelState::Init);
                }
                falls
            }
            _ if oks >= limits.min_ok.into() && !too_many_errors => {
                self.state = ChannelState::Valid;
                false
            }
            ChannelState::Init => {
                self.misses = self.misses.saturating_add((!is_ok).into());
                too_many_errors
                    || (extended && self.misses > limits.window_size.wrapping_sub(limits.min_ok))
            }
            ChannelState::Valid => true,
            _ => {
                if is_error && !config.keep_window_on_error {
                    self.invalidate();
                }
                false
            }
        };
        if falls && config.clear_to_invalid {
            self.invalidate();
        } else if falls {
            self.state = ChannelState::Invalid;
        }
    }
}

/// Judges a channel by its recent verdicts, of any format.
#[derive(Clone, Debug)]
pub struct StateMachine {
    pub(crate) config: StateMachineConfig,
    pub(crate) machine: Machine<WideWindow>,
    copies: Copies,
}

impl StateMachine {
    /// A machine in the no-data state. The error names the limit that breaks AUTOSAR's rules.
    pub fn new(config: &StateMachineConfig) -> Result<Self, Error> {
        config.check(WideWindow::LONGEST)?;
        Ok(Self { config: *config, machine: Machine::new(true), copies: Copies::NONE })
    }

    /// The current state.
    pub fn state(&self) -> ChannelState {
        self.machine.state()
    }

    /// Takes one verdict, and gives the new state. One that was not checked counts as an error. A
    /// second path's copies of frames and attachments do not count at all.
    #[inline]
    pub fn step(&mut self, verdict: &Verdict) -> ChannelState {
        if let Some(status) = self.copies.weigh(verdict) {
            self.machine.step(status, || self.config);
        }
        self.state()
    }

    /// Goes to the invalid state with an empty window, as a tripped watchdog calls for.
    pub fn invalidate(&mut self) {
        self.machine.invalidate();
    }

    /// Goes back to the no-data state.
    pub fn reset(&mut self) {
        (self.machine, self.copies) = (Machine::new(true), Copies::NONE);
    }
}
