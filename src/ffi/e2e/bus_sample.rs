//! From a bus's short outcome to a whole sample.

use super::bus::open;
use super::sample::nros_safety_sample;
use crate::bus::{Outcome, raw::RawBus};
use crate::ffi::prelude::*;
use crate::{AutosarStatus, Status};

export!(
    /// The full verdict behind an outcome, for nros_safety_sample_explain. `frame` must be the one that
    /// was received. The payload is the bytes that the channel protects, its header included.
    fn nros_safety_bus_sample(
        bus: *const RawBus,
        outcome: *const Outcome,
        frame: *const u8,
        len: usize,
        sample: *mut nros_safety_sample,
    ) {
        // The outcome has been in C's hands, so its flag and enums
        // are checked before a reference to it exists.
        let (sample, frame) = (preset(sample, Default::default())?, message(frame, len)?);
        let [usable, status, state, .., standard] =
            check(outcome).map(|()| outcome.cast::<[u8; 8]>().read())?;
        let is_defined = usable <= 1
            && Status::from_number(status).is_some()
            && ChannelState::from_number(state).is_some()
            && AutosarStatus::from_number(standard).is_some();
        require(is_defined, Error::BadArgument)?;
        sample.verdict = open(bus)?.verdict(&*outcome, frame)?;
        nros_safety_sample::complete(sample, frame.into(), (*outcome).state);
        Ok(())
    }
);
