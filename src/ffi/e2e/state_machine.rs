//! AUTOSAR's E2E state machine, fed by the verdicts of any format: may this channel be trusted?

use super::verdict;
use crate::ffi::prelude::*;
use crate::supervision::{StateLimits, StateMachine, StateMachineConfig};

/// In each state the channel is good while, among the newest window_size statuses, at least min_ok
/// are OK and at most max_error are errors. If all nine limits are zero they are 5, 3, 1 for init
/// and valid, and 5, 4, 0 for invalid.
#[derive(Default)]
#[repr(C)]
pub struct nros_safety_state_machine_config {
    pub window_size_init: u32,
    pub min_ok_init: u32,
    pub max_error_init: u32,
    pub window_size_valid: u32,
    pub min_ok_valid: u32,
    pub max_error_valid: u32,
    pub window_size_invalid: u32,
    pub min_ok_invalid: u32,
    pub max_error_invalid: u32,
    /// 1 empties the window on the way into the invalid state.
    pub clear_to_invalid: u8,
    /// 1 also leaves the no-data and init states for invalid, once the init window cannot be met.
    pub transit_to_invalid_extended: u8,
    /// 1 keeps the window at an error in the invalid state, as AUTOSAR 4.3 does.
    pub keep_window_on_error: u8,
}

impl nros_safety_state_machine_config {
    pub(crate) fn load(&self) -> Result<StateMachineConfig> {
        let extended = flag(self.transit_to_invalid_extended, Error::BadTransitToInvalidExtended);
        let mut config = StateMachineConfig {
            clear_to_invalid: flag(self.clear_to_invalid, Error::BadClearToInvalid)?,
            transit_to_invalid_extended: extended?,
            keep_window_on_error: flag(self.keep_window_on_error, Error::BadKeepWindowOnError)?,
            ..StateMachineConfig::default()
        };
        let init = [self.window_size_init, self.min_ok_init, self.max_error_init];
        let valid = [self.window_size_valid, self.min_ok_valid, self.max_error_valid];
        let invalid = [self.window_size_invalid, self.min_ok_invalid, self.max_error_invalid];
        if [init, valid, invalid].as_flattened().iter().any(|&limit| limit != 0) {
            config.valid = narrow(valid).ok_or(Error::BadWindowSizeValid)?;
            config.init = narrow(init).ok_or(Error::BadWindowSizeInit)?;
            config.invalid = narrow(invalid).ok_or(Error::BadWindowSizeInvalid)?;
        }
        Ok(config)
    }
}

fn narrow(limits: [u32; 3]) -> Option<StateLimits> {
    let [window_size, min_ok, max_error] = limits.map(|limit| u8::try_from(limit).ok());
    Some(StateLimits { window_size: window_size?, min_ok: min_ok?, max_error: max_error? })
}

export!(
    /// A state machine's state.
    type nros_safety_state_machine = Opaque<StateMachine, Words<13>, Kind<9>>;

    /// Makes a machine in the no-data state. A NULL config is the default one.
    fn nros_safety_state_machine_init(
        machine: *mut nros_safety_state_machine,
        config: *const nros_safety_state_machine_config,
    ) {
        let default = nros_safety_state_machine_config::default();
        state::init(machine, || {
            StateMachine::new(&if config.is_null() { &default } else { input(config)? }.load()?)
        })
    }

    /// Takes one verdict; one that was not checked counts as an error, and a second path's copy of a
    /// frame or an attachment does not count. `state` gets the new state, or
    /// invalid if the call fails.
    fn nros_safety_state_machine_step(
        machine: *mut nros_safety_state_machine,
        verdict: *const Verdict,
        state: *mut ChannelState,
    ) {
        let state = preset(state, ChannelState::Invalid)?;
        *state = state::exclusive(machine)?.step(verdict::checked(verdict)?);
        Ok(())
    }

    /// `state` gets the current state, or invalid if the call fails.
    fn nros_safety_state_machine_get_state(
        machine: *const nros_safety_state_machine,
        state: *mut ChannelState,
    ) {
        let state = preset(state, ChannelState::Invalid)?;
        state::shared(machine).map(|machine| *state = machine.state())
    }

    /// Goes to the invalid state with an empty window, as a tripped watchdog calls for.
    fn nros_safety_state_machine_invalidate(machine: *mut nros_safety_state_machine) {
        state::exclusive(machine).map(StateMachine::invalidate)
    }

    /// Goes back to the no-data state.
    fn nros_safety_state_machine_reset(machine: *mut nros_safety_state_machine) {
        state::exclusive(machine).map(StateMachine::reset)
    }

    /// The name of a nros_safety_channel_state.
    pub extern "C" fn nros_safety_channel_state_name(state: u32) -> *const c_char {
        name_of(state, ChannelState::from_number)
    }
);
