//! AUTOSAR's E2E state machine: may this channel be trusted?

use super::Copies;
use super::window::{WideWindow, Window};
use crate::error::ensure;
use crate::{ChannelState, CheckStatus, Error, Verdict};

/// What the newest statuses must look like for the channel to count as good in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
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
    pub(crate) const fn check(&self, longest_window: u8) -> Result<(), Error> {
        let Self { init, valid, invalid, .. } = *self;
        ensure!(valid.min_ok >= 1, BadMinOkValid);
        ensure!(init.min_ok >= valid.min_ok, BadMinOkInit);
        ensure!(invalid.min_ok >= init.min_ok, BadMinOkInvalid);
        ensure!(init.max_error <= valid.max_error, BadMaxErrorInit);
        ensure!(invalid.max_error <= init.max_error, BadMaxErrorInvalid);
        ensure!(valid.fit(longest_window), BadWindowSizeValid);
        ensure!(init.fit(valid.window_size), BadWindowSizeInit);
        ensure!(invalid.fit(valid.window_size), BadWindowSizeInvalid);
        Ok(())
    }
}

impl StateLimits {
    const fn fit(self, longest_window: u8) -> bool {
        self.window_size <= longest_window
            && self.min_ok as u32 + self.max_error as u32 <= self.window_size as u32
    }
}

/// A state machine's configuration as a constant table holds it. All zeros is no machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct StateRule {
    /// For the states init, valid and invalid.
    pub limits: [StateLimits; 3],
    /// 1 empties the window on the way into the invalid state.
    pub clear_to_invalid: u8,
    /// 1 also leaves the no-data and init states for invalid.
    pub transit_to_invalid_extended: u8,
    /// 1 keeps the window at an error in the invalid state.
    pub keep_window_on_error: u8,
}

impl StateRule {
    pub(crate) const NONE: Self = Self {
        limits: [StateLimits { window_size: 0, min_ok: 0, max_error: 0 }; 3],
        clear_to_invalid: 0,
        transit_to_invalid_extended: 0,
        keep_window_on_error: 0,
    };

    pub(crate) const fn of(config: &StateMachineConfig) -> Self {
        Self {
            limits: [config.init, config.valid, config.invalid],
            clear_to_invalid: config.clear_to_invalid as u8,
            transit_to_invalid_extended: config.transit_to_invalid_extended as u8,
            keep_window_on_error: config.keep_window_on_error as u8,
        }
    }

    /// The state in which a channel starts.
    #[inline(always)]
    pub(crate) const fn first_state(&self) -> ChannelState {
        if self.limits[0].window_size == 0 { ChannelState::Disabled } else { ChannelState::NoData }
    }
}

impl Default for StateMachineConfig {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What the machine remembers besides its state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct History<W> {
    oks: W,
    errors: W,
}

impl<W: Window> History<W> {
    pub const EMPTY: Self = Self { oks: W::EMPTY, errors: W::EMPTY };
    pub const SETTLED: Self = Self { oks: W::FULL, errors: W::EMPTY };

    /// Whether another OK would change nothing, if the state is valid.
    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        self.oks == W::FULL
    }

    /// Gives the state that follows one which is not `Disabled`. `misses` counts the statuses in
    /// the no-data state, and those other than OK in the init state.
    #[inline(always)]
    pub fn step(
        &mut self,
        misses: &mut u8,
        state: ChannelState,
        status: CheckStatus,
        rule: &StateRule,
    ) -> ChannelState {
        let (is_ok, is_error) = (status == CheckStatus::Ok, status == CheckStatus::Error);
        let limits = &rule.limits[(state as usize).clamp(1, 3) - 1];
        let oks = self.oks.push(is_ok, limits.window_size);
        let too_many_errors =
            self.errors.push(is_error, limits.window_size) > limits.max_error.into();
        let is_first = state == ChannelState::NoData;
        *misses = misses.saturating_add((!is_ok | is_first).into());
        let most_misses = limits.window_size.wrapping_sub(if is_first { 1 } else { limits.min_ok });
        let gives_up = (rule.transit_to_invalid_extended != 0) & (*misses > most_misses);

        let mut empties = rule.clear_to_invalid != 0;
        let mut next = ChannelState::Invalid;
        if is_first {
            if !gives_up {
                if is_error | (status == CheckStatus::NoNewData) {
                    return state;
                }
                (*misses, empties, next) = (0, true, ChannelState::Init);
            }
        } else if (oks >= limits.min_ok.into()) & !too_many_errors {
            if (state == ChannelState::Valid) & (oks == limits.window_size.into()) {
                // The next push forgets the bits past the window again.
                self.oks = W::FULL;
            }
            return ChannelState::Valid;
        } else if state == ChannelState::Invalid {
            empties = is_error & (rule.keep_window_on_error == 0);
        } else if (state == ChannelState::Init) & !too_many_errors & !gives_up {
            return state;
        }
        if empties {
            *self = Self::EMPTY;
        }
        next
    }
}

/// The machine's memory. Its limits lie elsewhere, and a healthy channel does not look at them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine<W> {
    history: History<W>,
    misses: u8,
    state: ChannelState,
    /// Whether another OK would change nothing.
    is_settled: bool,
}

impl<W: Window> Machine<W> {
    pub fn new(is_enabled: bool) -> Self {
        Self::empty_in(if is_enabled { ChannelState::NoData } else { ChannelState::Disabled })
    }

    fn empty_in(state: ChannelState) -> Self {
        let is_settled = state == ChannelState::Disabled;
        Self { history: History::EMPTY, misses: 0, state, is_settled }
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
        self.state =
            self.history.step(&mut self.misses, self.state, status, &StateRule::of(config));
        self.is_settled = self.state == ChannelState::Valid && self.history.is_settled();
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
