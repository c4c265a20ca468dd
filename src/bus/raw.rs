//! A bus as C and Rust both hold it: pointers to its tables and to its state. Its functions ask
//! that each pointer is what the table needs, that the slots hold zeros or have been started, and
//! that calls overlap only as the header allows.

use super::engine::Reading;
use super::outcome::{Change, Counts, NO_CHANNEL, Outcome};
use super::slot::{Restart, Slot};
use super::table::{Hash, RECEIVES, Row};
use crate::error::require;
use crate::{Error, Health, Status};

/// A bus: its tables and its state.
#[derive(Debug)]
#[repr(C)]
pub struct RawBus<'a> {
    pub(super) hash: Hash,
    pub(super) index: *const u16,
    pub(super) rows: *const Row<'a>,
    pub(super) slots: *mut Slot,
    /// NULL unless the bus has counts, or groups that share a frame.
    pub(super) extras: Option<&'static Extras>,
    /// NULL, or one for each row.
    pub(super) counts: *mut Counts,
    pub(super) row_count: u32,
}

type Receive = unsafe fn(&RawBus, usize, &[u8], u32, &mut Outcome) -> Result<(), Error>;

/// The code for groups and counts, which a bus without them does not link.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    protect: unsafe fn(&RawBus, &Row, &mut [u8]) -> Result<(), Error>,
    receive: Receive,
    clear: unsafe fn(&RawBus),
}

pub(crate) const EXTRAS: Extras = Extras {
    // SAFETY: passed on to the caller, in each.
    protect: |bus, first, frame| unsafe { bus.protect_groups(first, frame) },
    // SAFETY: as above.
    receive: |bus, first, frame, now_ms, outcome| unsafe {
        bus.receive_groups(first, frame, now_ms, outcome)
    },
    clear: |bus| {
        if !bus.counts.is_null() {
            // SAFETY: there are this many, and all zeros is one.
            unsafe { bus.counts.write_bytes(0, bus.row_count as usize) }
        }
    },
};

impl<'a> RawBus<'a> {
    #[inline(always)]
    pub(super) unsafe fn row(&self, channel: usize) -> &'a Row<'a> {
        // SAFETY: passed on to the caller.
        unsafe { &*self.rows.add(channel) }
    }

    #[inline(always)]
    unsafe fn slot(&self, row: &Row) -> *const Slot {
        // SAFETY: passed on to the caller.
        unsafe { self.slots.add(row.slot.into()) }
    }

    /// A channel that a caller has named.
    pub(super) unsafe fn checked_row(&self, channel: u16) -> Result<&'a Row<'a>, Error> {
        // SAFETY: passed on to the caller.
        require(u32::from(channel) < self.row_count, Error::UnknownId)
            .map(|()| unsafe { self.row(channel.into()) })
    }

    /// The first channel of a frame.
    #[inline(always)]
    unsafe fn find(&self, id: u32) -> Option<(usize, &'a Row<'a>)> {
        // SAFETY: the index has a place for every hash, and ends with a zero after its last row.
        unsafe {
            let mut place = self.index.add(self.hash.of(id));
            loop {
                let channel = usize::from(*place).checked_sub(1)?;
                if self.row(channel).id == id {
                    return Some((channel, self.row(channel)));
                }
                place = place.add(1);
            }
        }
    }

    #[inline(never)]
    pub(crate) unsafe fn restart(&self, why: Restart, now_ms: u32) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            if why != Restart::Start {
                self.check_started()?;
            } else if let Some(extras) = self.extras {
                (extras.clear)(self);
            }
            for row in core::slice::from_raw_parts(self.rows, self.row_count as usize) {
                Slot::restart(self.slot(row), row, why, now_ms);
            }
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn check_started(&self) -> Result<(), Error> {
        // SAFETY: every bus has a channel.
        require(unsafe { (*self.slots).standing() }.is_started(), Error::NotStarted)
    }

    #[inline(always)]
    pub(crate) unsafe fn protect(&self, id: u32, frame: &mut [u8]) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            let row = self.find(id).ok_or(Error::UnknownId)?.1;
            let slot = self.slot(row);
            if !(*slot).standing().may_send(row) {
                return self.check_started().and(Err(Error::UnknownId));
            }
            match self.extras {
                None => (row.format.engine.protect)(row, slot, frame),
                Some(extras) => (extras.protect)(self, row, frame),
            }
        }
    }

    /// Groups agree on the frame's length, so only the first can refuse it.
    #[inline(always)]
    unsafe fn protect_groups(&self, first: &Row, frame: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the later groups follow the first, and the rest is passed on to the caller.
        unsafe {
            let mut row = self.rows.with_addr(core::ptr::from_ref(first).addr());
            loop {
                ((*row).format.engine.protect)(&*row, self.slot(&*row), frame)?;
                if (*row).later_groups == 0 {
                    return Ok(());
                }
                row = row.add(1);
            }
        }
    }

    /// Writes the outcome on every path.
    #[inline(always)]
    pub(crate) unsafe fn receive(
        &self,
        id: u32,
        frame: &[u8],
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            match (self.find(id), self.extras) {
                (None, _) => {
                    *outcome = Outcome::unread(Status::UnknownId, NO_CHANNEL);
                    Ok(())
                }
                (Some((channel, row)), None) => {
                    self.receive_one(channel, row, frame, now_ms, outcome)
                }
                (Some((first, _)), Some(extras)) => {
                    (extras.receive)(self, first, frame, now_ms, outcome)
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn receive_one(
        &self,
        channel: usize,
        row: &Row,
        frame: &[u8],
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            let (slot, reading) = (self.slot(row), (row.format.engine.read)(row, frame, None));
            if reading.0 == Status::Ok
                && let Some(state) = (*slot).pass(row, reading.1, now_ms)
            {
                *outcome = Outcome::ok(channel as u16, state);
                return Ok(());
            }
            *outcome = Outcome::unread(Status::NotChecked, channel as u16);
            receive_fully(slot, row, reading, now_ms, outcome)
        }
    }

    #[inline(always)]
    unsafe fn receive_groups(
        &self,
        first: usize,
        frame: &[u8],
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let rank = |outcome: &Outcome| (!outcome.usable, outcome.status != Status::Ok);
        let (mut own, mut groups) = (Outcome::default(), 0);
        // SAFETY: as in `protect_groups`.
        unsafe {
            for group in 0..1 + usize::from(self.row(first).later_groups) {
                let (channel, result) =
                    (first + group, if group == 0 { &mut *outcome } else { &mut own });
                self.receive_one(channel, self.row(channel), frame, now_ms, result)?;
                if !self.counts.is_null() {
                    (*self.counts.add(channel)).add(result);
                }
                groups |= result.groups << (group % 8);
                if group > 0 && rank(&own) > rank(outcome) && outcome.usable {
                    *outcome = own;
                }
            }
        }
        outcome.groups = groups;
        Ok(())
    }

    #[inline(always)]
    pub(crate) unsafe fn poll(
        &self,
        now_ms: u32,
        mut report: impl FnMut(&Change),
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.check_started()?;
            for channel in 0..self.row_count as usize {
                let row = self.row(channel);
                let change = |health| Change { id: row.id, channel: channel as u16, health };
                (*self.slot(row)).poll(row, now_ms, |health| report(&change(health)));
            }
        }
        Ok(())
    }

    pub(crate) unsafe fn health(&self, channel: u16, now_ms: u32) -> Result<Health, Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            let row = self.check_started().and(self.checked_row(channel))?;
            Ok((*self.slot(row)).health(row, now_ms))
        }
    }

    pub(crate) unsafe fn counts(&self, channel: u16) -> Result<Counts, Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.check_started().and(self.checked_row(channel))?;
            require(!self.counts.is_null(), Error::NoCounts)?;
            Ok(*self.counts.add(channel.into()))
        }
    }
}

/// Everything but the next frame of a healthy channel.
#[inline(never)]
unsafe fn receive_fully(
    slot: *const Slot,
    row: &Row,
    reading: Reading,
    now_ms: u32,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    // SAFETY: passed on to the caller.
    let standing = unsafe { (*slot).standing() };
    require(standing.is_started(), Error::NotStarted)?;
    if standing.listens() {
        // SAFETY: as above.
        unsafe { Slot::receive(slot, row, reading, now_ms, outcome) };
    } else if row.direction & RECEIVES != 0 {
        outcome.status = Status::Suspended;
    } else {
        (outcome.status, outcome.channel) = (Status::UnknownId, NO_CHANNEL);
    }
    Ok(())
}
