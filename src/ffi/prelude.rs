//! What nearly every file of the C API uses.

pub(super) use super::names::nros_safety_result;
pub(super) use super::pointers::*;
pub(super) use super::state::{self, state};
pub(super) use crate::{Error, error::require};
#[cfg(feature = "safety-e2e")]
pub(super) use {
    super::{names::name_of, state::State},
    crate::{ChannelState, Health, Protect, Validate, Verdict},
    core::ffi::{c_char, c_void},
};
