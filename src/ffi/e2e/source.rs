//! A receiver of frames or attachments follows each sender's sequence in a slot. One slot is built
//! in; a table that the caller lends takes its place. A search is quickest while a fifth of the
//! table is free.

use crate::ffi::pointers::{slice, slice_mut};
use crate::{Error, Source};

/// What a receiver remembers of one sender.
#[repr(C)]
pub struct nros_safety_source {
    opaque: [u64; 7],
}

const _: () = assert!(size_of::<Source>() == size_of::<nros_safety_source>());
const _: () = assert!(align_of::<Source>() <= align_of::<nros_safety_source>());

#[inline(always)]
pub(crate) unsafe fn table(
    sources: *mut nros_safety_source,
    capacity: usize,
) -> Result<Option<&'static mut [Source]>, Error> {
    if sources.is_null() && capacity == 0 {
        return Ok(None);
    }
    // SAFETY: the caller lends the array for good. A `Source` is integers alone, and each is
    // written before it is read.
    unsafe { slice_mut(sources.cast(), capacity) }.map(Some).map_err(|_| Error::BadSources)
}

#[inline(always)]
pub(crate) unsafe fn allow_list<'a, T>(
    list: *const T,
    len: usize,
) -> Result<Option<&'a [T]>, Error> {
    if list.is_null() && len == 0 {
        return Ok(None);
    }
    // SAFETY: passed on to the caller.
    unsafe { slice(list, len) }.map(Some).map_err(|_| Error::BadAllowList)
}

/// The limits of a C config, which holds them flat so that they can be designated.
macro_rules! limits {
    ($config:expr) => {
        $crate::Limits {
            max_age_ns: $config.max_age_ns,
            max_skew_ns: $config.max_skew_ns,
            min_payload_len: $config.min_payload_len,
            max_payload_len: $config.max_payload_len,
            slot_silence_ns: $config.slot_silence_ns,
            restart_silence_ns: $config.restart_silence_ns,
        }
    };
}

pub(crate) use limits;
