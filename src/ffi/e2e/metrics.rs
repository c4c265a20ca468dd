//! A subscriber's counts and events, and the counts as text.

use crate::ffi::prelude::*;
use crate::supervision::{Snapshot, check_topics, write_json, write_prometheus};

/// Snapshots that have been in C's hands, so that they may hold anything.
pub(crate) unsafe fn checked<'a>(
    snapshots: *const Snapshot,
    count: usize,
) -> Result<&'a [Snapshot]> {
    for snapshot in slice(snapshots.cast::<MaybeUninit<Snapshot>>(), count)? {
        let snapshot = snapshot.as_ptr();
        byte(&raw const (*snapshot).health.liveness, Liveness::from_number)?;
        byte(&raw const (*snapshot).health.state, ChannelState::from_number)?;
        require((*snapshot).topic.is_well_formed(), Error::BadTopic)?;
    }
    slice(snapshots, count)
}

pub(crate) unsafe fn checked_one<'a>(snapshot: *const Snapshot) -> Result<&'a Snapshot> {
    checked(snapshot, 1)?.first().ok_or(Error::NullPointer)
}

export!(
    /// Writes one JSON object, with go-DDS's keys among ours. 4 KiB hold any snapshot.
    fn nros_safety_snapshot_to_json(
        snapshot: *const Snapshot,
        buffer: *mut c_char,
        capacity: usize,
        len: *mut usize,
    ) {
        let snapshot = checked_one(snapshot)?;
        put_text(buffer, capacity, len, &|text| write_json(snapshot, text))
    }

    /// Writes Prometheus's text format. It describes each metric once, so one call takes the snapshots
    /// of all subscribers, and refuses two with the same topic. 32 KiB for each hold any of them.
    fn nros_safety_snapshot_to_prometheus(
        snapshots: *const Snapshot,
        count: usize,
        buffer: *mut c_char,
        capacity: usize,
        len: *mut usize,
    ) {
        let snapshots = checked(snapshots, count)?;
        check_topics(snapshots)?;
        put_text(buffer, capacity, len, &|text| write_prometheus(snapshots, text))
    }
);
