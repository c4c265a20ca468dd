//! A receiver of frames or attachments follows each sender's sequence in a slot. A frame receiver
//! has one slot built in, and an attachment receiver eight; a table that the caller lends takes
//! their place. No message costs more in a large table than in a small one.

use crate::ffi::prelude::*;
use crate::{MAX_SOURCES, Source};

/// What a receiver remembers of one sender.
#[repr(C)]
pub struct nros_safety_source {
    opaque: [u64; 75],
}

const _: () = assert!(state::fits::<Source, nros_safety_source>());

/// A table that is on loan, and may hold anything so far.
pub(crate) struct Table(Option<&'static mut [MaybeUninit<Source>]>);

impl Table {
    pub unsafe fn new(sources: *mut nros_safety_source, capacity: usize) -> Result<Self> {
        require(capacity <= MAX_SOURCES, Error::BadSourceCapacity)?;
        let is_lent = !sources.is_null() || capacity != 0;
        // SAFETY: the caller lends the array for good.
        let slots = is_lent.then(|| unsafe { slice_mut(sources.cast(), capacity) }).transpose();
        slots.map(Self).map_err(|_| Error::BadSources)
    }

    pub fn capacity(&self) -> Option<usize> {
        self.0.as_deref().map(<[_]>::len)
    }

    pub fn vacated(self) -> Option<&'static mut [Source]> {
        let slots = self.0?;
        // SAFETY: a slot is integers and flags, and all zeros is a vacant one.
        unsafe {
            slots.as_mut_ptr().write_bytes(0, slots.len());
            Some(&mut *(core::ptr::from_mut(slots) as *mut [Source]))
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn allow_list<'a, T>(list: *const T, len: usize) -> Result<Option<&'a [T]>> {
    if list.is_null() && len == 0 {
        return Ok(None);
    }
    slice(list, len).map(Some).map_err(|_| Error::BadAllowList)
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
        }
    };
}

pub(crate) use limits;
