//! What the files of the C API have in common.

pub(super) use super::{export::export, names::nros_safety_result, pointers::*, state};
pub(super) use crate::{Error, MAX_MESSAGE_LEN, copy_prefix, error::require};
pub(super) use core::sync::atomic::Ordering::Relaxed;
#[cfg(feature = "safety-e2e")]
pub(super) use {
    super::{names::name_of, state::State},
    crate::sync::{Life, Patience, Turn, Turns},
    crate::{Arrival, ChannelState, Health, Liveness, Message, Protect, TypeCheck, Validate},
    crate::{Outgoing, Verdict},
    core::time::Duration,
    core::{ffi::c_char, ffi::c_void, hint::cold_path, mem::MaybeUninit, ptr::NonNull},
};

pub(super) type Result<T = (), E = Error> = core::result::Result<T, E>;
