//! What nearly every file of the C API uses.

pub(super) use super::{export::export, names::nros_safety_result, pointers::*, state};
pub(super) use crate::{Error, error::require};
#[cfg(feature = "safety-e2e")]
pub(super) use {
    super::{names::name_of, state::State},
    crate::{ChannelState, Health, Protect, Validate, Verdict},
    core::ffi::{c_char, c_void},
};
