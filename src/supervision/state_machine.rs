//! AUTOSAR's E2E state machine: may this channel be trusted?

use crate::error::require;
use crate::named::named_enum;
use crate::{CheckStatus, Error, Message, Verdict};

named_enum! {
    /// Whether a channel may be trusted. Unlike AUTOSAR's numbers, zero is not the valid state.
    #[derive(Default)]
    pub enum ChannelState: u8 {
        #[default]
        NoData = 0, "no_data", "No intact message has come yet.";
        Init = 1, "init", "Messages are coming, but not yet enough to judge the channel.";
        Valid = 2, "valid", "The channel may be trusted. Data may be used in this state only.";
        Invalid = 3, "invalid", "The channel may not be trusted.";
        Disabled = 4, "disabled", "The subscriber has no state machine.";
    }
}

impl ChannelState {
    /// Whether a usable message may be acted on in this state.
    #[inline]
    pub fn allows_use(self) -> bool {
        matches!(self, Self::Valid | Self::Disabled)
    }

    /// The payload of `message`, if both its verdict and this state allow its use.
    #[inline(always)]
    pub(crate) fn release<'a>(self, verdict: &Verdict, message: Message<'a>) -> Option<&'a [u8]> {
        verdict.payload(message.data).filter(|_| self.allows_use())
    }
}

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

impl Default for StateMachineConfig {
    fn default() -> Self {
        let lenient = StateLimits { window_size: 5, min_ok: 3, max_error: 1 };
        Self {
            init: lenient,
            valid: lenient,
            invalid: StateLimits { window_size: 5, min_ok: 4, max_error: 0 },
            clear_to_invalid: false,
            transit_to_invalid_extended: false,
            keep_window_on_error: false,
        }
    }
}

/// One bit for each of the newest statuses, the newest lowest.
#[derive(Clone, Copy, Debug, Default)]
struct History([u32; 8]);

impl History {
    /// Adds a bit, forgets all but the newest `keep`, and counts those. No bit beyond the first
    /// `longest` was ever set.
    #[inline(always)]
    fn push(&mut self, bit: bool, keep: u8, longest: u8) -> u32 {
        let (mut carry, mut keep, mut count) = (u32::from(bit), u32::from(keep), 0);
        for word in self.0.iter_mut().take(usize::from(longest).div_ceil(32)) {
            let kept = (*word << 1 | carry) & !u32::MAX.checked_shl(keep).unwrap_or(0);
            carry = core::mem::replace(word, kept) >> 31;
            count += kept.count_ones();
            keep = keep.saturating_sub(32);
        }
        count
    }
}

/// Judges a channel by its recent verdicts, of any format.
#[derive(Clone, Debug)]
pub struct StateMachine {
    config: StateMachineConfig,
    state: ChannelState,
    /// Statuses in the no-data state, and those other than OK in the init state. It saturates.
    misses: u8,
    oks: History,
    errors: History,
}

impl StateMachine {
    /// A machine in the no-data state. The error names the limit that breaks AUTOSAR's rules.
    pub fn new(config: &StateMachineConfig) -> Result<Self, Error> {
        let StateMachineConfig { init, valid, invalid, .. } = *config;
        let fits = |limits: StateLimits| {
            limits.window_size <= valid.window_size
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
        require(fits(invalid), Error::BadWindowSizeInvalid)?;
        let (oks, errors) = Default::default();
        Ok(Self { config: *config, state: ChannelState::NoData, misses: 0, oks, errors })
    }

    /// The current state.
    pub fn state(&self) -> ChannelState {
        self.state
    }

    /// Takes one verdict, and gives the new state. One that was not checked counts as an error.
    #[inline]
    pub fn step(&mut self, verdict: &Verdict) -> ChannelState {
        let config = self.config;
        let is_ok = verdict.is_usable();
        let is_error = !is_ok
            && !matches!(
                verdict.check_status,
                CheckStatus::Repeated | CheckStatus::WrongSequence | CheckStatus::NoNewData
            );
        let limits = match self.state {
            ChannelState::Valid => config.valid,
            ChannelState::Invalid => config.invalid,
            _ => config.init,
        };
        let oks = self.oks.push(is_ok, limits.window_size, config.valid.window_size);
        let errors = self.errors.push(is_error, limits.window_size, config.valid.window_size);
        let too_many_errors = errors > limits.max_error.into();
        let extended = config.transit_to_invalid_extended;

        match self.state {
            ChannelState::NoData => {
                self.misses = self.misses.saturating_add(1);
                if extended && self.misses >= limits.window_size {
                    self.fall();
                } else if !is_error && verdict.check_status != CheckStatus::NoNewData {
                    self.restart_in(ChannelState::Init);
                }
            }
            _ if oks >= limits.min_ok.into() && !too_many_errors => {
                self.state = ChannelState::Valid
            }
            ChannelState::Init => {
                self.misses = self.misses.saturating_add((!is_ok).into());
                if too_many_errors || (extended && self.misses > limits.window_size - limits.min_ok)
                {
                    self.fall();
                }
            }
            ChannelState::Valid => self.fall(),
            _ if is_error && !config.keep_window_on_error => self.invalidate(),
            _ => {}
        }
        self.state
    }

    /// Goes to the invalid state with an empty window, as a tripped watchdog calls for.
    pub fn invalidate(&mut self) {
        self.restart_in(ChannelState::Invalid);
    }

    /// Goes back to the no-data state.
    pub fn reset(&mut self) {
        self.restart_in(ChannelState::NoData);
    }

    fn fall(&mut self) {
        if self.config.clear_to_invalid {
            self.invalidate();
        }
        self.state = ChannelState::Invalid;
    }

    fn restart_in(&mut self, state: ChannelState) {
        (self.state, self.misses) = (state, 0);
        (self.oks, self.errors) = Default::default();
    }
}
