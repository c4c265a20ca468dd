//! The state machine, against a plain transcription of its table.

use crate::verdict;
use nros_safety::Error;
use nros_safety::Status::{
    self, CrcFailure, Duplicate, NoNewData, NotChecked, OutOfOrder, SequenceGap,
};
use nros_safety::supervision::ChannelState::{self, *};
use nros_safety::supervision::{StateLimits, StateMachine, StateMachineConfig};
use std::collections::HashSet;

struct Model {
    config: StateMachineConfig,
    state: ChannelState,
    /// Whether each status was OK, and whether it was an error. The newest is first.
    window: Vec<(bool, bool)>,
    misses: usize,
}

impl Model {
    /// Gives the name of the row that applied.
    fn step(&mut self, status: Status) -> &'static str {
        let (c, ok, error) =
            (self.config, verdict(status).is_usable(), matches!(status, CrcFailure | NotChecked));
        let limits = match self.state {
            Valid => c.valid,
            Invalid => c.invalid,
            _ => c.init,
        };
        let size = usize::from(limits.window_size);
        self.window.insert(0, (ok, error));
        self.window.truncate(size);
        let oks = self.window.iter().filter(|entry| entry.0).count();
        let bad = self.window.iter().filter(|entry| entry.1).count() > limits.max_error.into();
        let good = oks >= limits.min_ok.into() && !bad;
        self.misses += usize::from(self.state == NoData || !ok);
        let extended = c.transit_to_invalid_extended;
        let (row, next, empty) = match self.state {
            NoData if extended && self.misses == size => {
                ("no data for too long", Invalid, c.clear_to_invalid)
            }
            NoData if !error && status != NoNewData => ("first data", Init, true),
            NoData => ("still no data", NoData, false),
            Init if good => ("init is good", Valid, false),
            Init if bad => ("init has errors", Invalid, c.clear_to_invalid),
            Init if extended && self.misses > size - usize::from(limits.min_ok) => {
                ("init is hopeless", Invalid, c.clear_to_invalid)
            }
            Init => ("still init", Init, false),
            Valid if good => ("still valid", Valid, false),
            Valid => ("valid is lost", Invalid, c.clear_to_invalid),
            _ if good => ("recovered", Valid, false),
            _ if error => ("error while invalid", Invalid, !c.keep_window_on_error),
            _ => ("still invalid", Invalid, false),
        };
        if empty {
            (self.window, self.misses) = (Vec::new(), 0);
        }
        self.state = next;
        row
    }
}

fn random_config(random: &mut fastrand::Rng) -> StateMachineConfig {
    loop {
        let longest = [3, 6, 70, 255][random.usize(..4)];
        let mut limits = |window_size: u8| StateLimits {
            window_size,
            min_ok: random.u8(1..=window_size),
            max_error: random.u8(..=window_size / 4),
        };
        let (valid, init, invalid) =
            (limits(longest), limits(longest - longest / 3), limits(longest - 1));
        let [clear_to_invalid, transit_to_invalid_extended, keep_window_on_error] =
            [(); 3].map(|()| random.bool());
        let config = StateMachineConfig {
            init,
            valid,
            invalid,
            clear_to_invalid,
            transit_to_invalid_extended,
            keep_window_on_error,
        };
        if StateMachine::new(&config).is_ok() {
            return config;
        }
    }
}

#[test]
fn every_transition_agrees_with_the_model() {
    let mut rows = HashSet::new();
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let config = random_config(&mut random);
        let mut machine = StateMachine::new(&config).unwrap();
        let mut model = Model { config, state: NoData, window: Vec::new(), misses: 0 };
        let mut percent_ok = 0;
        for step in 0..8 * usize::from(config.valid.window_size) {
            if step % usize::from(config.valid.window_size) == 0 {
                percent_ok = [0, 50, 90, 100][random.usize(..4)];
            }
            let choices: &[_] = if random.u8(..100) < percent_ok {
                &[Status::Ok, SequenceGap]
            } else {
                &[CrcFailure, NotChecked, Duplicate, OutOfOrder, NoNewData]
            };
            let status = choices[random.usize(..choices.len())];
            rows.insert(model.step(status));
            assert_eq!(
                (machine.step(&verdict(status)), machine.state()),
                (model.state, model.state),
                "seed {seed}, step {step}"
            );
        }
    }
    assert_eq!(rows.len(), 12, "{rows:?}");
}

#[test]
fn the_default_forgives_one_error_and_recovers_after_four_good_messages() {
    let mut machine = StateMachine::new(&StateMachineConfig::default()).unwrap();
    let mut run = |statuses: &str| -> Vec<_> {
        statuses
            .chars()
            .map(|c| machine.step(&verdict(if c == '.' { Status::Ok } else { CrcFailure })))
            .collect()
    };
    assert_eq!(run("x...."), [NoData, Init, Init, Init, Valid]);
    assert_eq!(run("x.xx...."), [Valid, Valid, Invalid, Invalid, Invalid, Invalid, Invalid, Valid]);
    machine.invalidate();
    assert_eq!(
        [(); 4].map(|()| machine.step(&verdict(Status::Ok))),
        [Invalid, Invalid, Invalid, Valid]
    );
    machine.reset();
    assert_eq!(machine.state(), NoData);
}

#[test]
fn no_run_of_failures_wraps_back_to_valid() {
    let widest = StateLimits { window_size: 255, min_ok: 1, max_error: 254 };
    for status in [CrcFailure, Duplicate, NoNewData] {
        let config = StateMachineConfig {
            init: widest,
            valid: widest,
            invalid: widest,
            keep_window_on_error: true,
            ..Default::default()
        };
        let mut machine = StateMachine::new(&config).unwrap();
        assert_eq!([(); 2].map(|()| machine.step(&verdict(Status::Ok))), [Init, Valid]);
        for step in 0..70_000 {
            assert_eq!(machine.step(&verdict(status)), if step < 254 { Valid } else { Invalid });
        }
    }
}

#[test]
fn limits_that_break_the_rules_are_named() {
    let error = |change: fn(&mut StateMachineConfig)| {
        let mut config = StateMachineConfig::default();
        change(&mut config);
        StateMachine::new(&config).err()
    };
    assert_eq!(error(|c| c.valid.min_ok = 0), Some(Error::BadMinOkValid));
    assert_eq!(error(|c| c.init.min_ok = 2), Some(Error::BadMinOkInit));
    assert_eq!(error(|c| c.invalid.min_ok = 2), Some(Error::BadMinOkInvalid));
    assert_eq!(error(|c| c.init.max_error = 2), Some(Error::BadMaxErrorInit));
    assert_eq!(error(|c| c.invalid.max_error = 2), Some(Error::BadMaxErrorInvalid));
    assert_eq!(error(|c| c.valid.max_error = 255), Some(Error::BadWindowSizeValid));
    assert_eq!(error(|c| c.init.window_size = 6), Some(Error::BadWindowSizeInit));
    assert_eq!(error(|c| c.init.window_size = 3), Some(Error::BadWindowSizeInit));
    assert_eq!(error(|c| c.invalid.window_size = 6), Some(Error::BadWindowSizeInvalid));
    assert_eq!(error(|c| c.init.window_size = 4), None);
}
