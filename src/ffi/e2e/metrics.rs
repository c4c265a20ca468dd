//! A subscriber's counts and events, and the counts as text.

use crate::ffi::nros_safety_result;
use crate::ffi::pointers::{self, call, slice};
use crate::supervision::{Snapshot, write_json, write_prometheus};
use crate::{Error, error::require};
use core::ffi::c_char;

/// Snapshots that have been in C's hands, so that their topics may hold anything.
pub(crate) unsafe fn checked<'a>(
    snapshots: *const Snapshot,
    count: usize,
) -> Result<&'a [Snapshot], Error> {
    // SAFETY: passed on to the caller.
    let snapshots = unsafe { slice(snapshots, count) }?;
    require(snapshots.iter().all(|snapshot| snapshot.topic.is_well_formed()), Error::BadTopic)
        .map(|()| snapshots)
}

pub(crate) unsafe fn checked_one<'a>(snapshot: *const Snapshot) -> Result<&'a Snapshot, Error> {
    // SAFETY: passed on to the caller.
    unsafe { checked(snapshot, 1) }?.first().ok_or(Error::NullPointer)
}

/// Writes one JSON object, with go-DDS's keys among ours. 4 KiB hold any snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_snapshot_to_json(
    snapshot: *const Snapshot,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let snapshot = checked_one(snapshot)?;
        pointers::text(buffer, capacity, len, &|text| write_json(snapshot, text))
    })
}

/// Writes Prometheus's text format. It describes each metric once, so one call takes the snapshots
/// of all subscribers, whose topics must differ. 20 KiB for each hold any of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nros_safety_snapshot_to_prometheus(
    snapshots: *const Snapshot,
    count: usize,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> nros_safety_result {
    // SAFETY: the header's contract.
    call(|| unsafe {
        let snapshots = checked(snapshots, count)?;
        pointers::text(buffer, capacity, len, &|text| write_prometheus(snapshots, text))
    })
}
