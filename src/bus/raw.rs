//! A bus as C and Rust both hold it: pointers to its tables and to its state. Its functions ask
//! that each pointer is what the table needs, that the slots hold zeros or have been started, and
//! that calls overlap only as the header allows.

use super::outcome::{Change, Counts, NO_CHANNEL, Outcome};
use super::slot::Slot;
use super::table::{Hash, Row};
use crate::error::require;
use crate::{Error, Health, Status};
use core::hint::cold_path;
use core::ptr::NonNull;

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

type Protect = unsafe fn(&RawBus, &Row, NonNull<[u8]>) -> Result<(), Error>;
type Receive = unsafe fn(&RawBus, usize, NonNull<[u8]>, u32, &mut Outcome) -> Result<(), Error>;

/// The code for groups and counts, which a bus without them does not link.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    protect: Protect,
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
    unsafe fn slot(&self, row: &Row) -> *mut Slot {
        // SAFETY: passed on to the caller.
        unsafe { self.slots.byte_add(8 * usize::from(row.slot)) }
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
        // SAFETY: the index has a place for every hash and its longest detour, and each names a row.
        unsafe {
            let mut place = self.index.add(self.hash.of(id));
            let mut detour = 0;
            loop {
                let row = self.row(usize::from(*place));
                if row.id == id {
                    return Some((usize::from(*place), row));
                }
                cold_path();
                if detour == self.hash.longest_detour {
                    return None;
                }
                (place, detour) = (place.add(1), detour + 1);
            }
        }
    }

    #[inline(always)]
    unsafe fn rows(&self) -> &'a [Row<'a>] {
        // SAFETY: passed on to the caller.
        unsafe { core::slice::from_raw_parts(self.rows, self.row_count as usize) }
    }

    #[inline(always)]
    pub(crate) unsafe fn start(&self, now_ms: u32) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.extras.inspect(|extras| (extras.clear)(self));
            self.rows().iter().for_each(|row| Slot::start(self.slot(row), row, now_ms));
        }
    }

    /// Resumes the bus, or suspends it.
    pub(crate) unsafe fn listen(&self, listens: bool, now_ms: u32) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.check_started()?;
            self.rows().iter().for_each(|row| Slot::listen(self.slot(row), row, listens, now_ms));
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn check_started(&self) -> Result<(), Error> {
        // SAFETY: every bus has a channel.
        require(unsafe { (*self.slots).standing() }.is_started(), Error::NotStarted)
    }

    #[inline(always)]
    pub(crate) unsafe fn protect(&self, id: u32, frame: NonNull<[u8]>) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            let row = self.find(id).ok_or(Error::UnknownId)?.1;
            let slot = self.slot(row);
            if !(*slot).standing().may_send(row) {
                cold_path();
                return self.check_started().and(Err(Error::UnknownId));
            }
            match self.extras {
                None => (row.engine.protect)(row, slot, frame),
                Some(extras) => (extras.protect)(self, row, frame),
            }
        }
    }

    /// Groups agree on the frame's length, so only the first can refuse it.
    #[inline(always)]
    unsafe fn protect_groups(&self, first: &Row, frame: NonNull<[u8]>) -> Result<(), Error> {
        // SAFETY: the later groups follow the first, and the rest is passed on to the caller.
        unsafe {
            let mut row = self.rows.with_addr(core::ptr::from_ref(first).addr());
            loop {
                ((*row).engine.protect)(&*row, self.slot(&*row), frame)?;
                if (*row).later_groups == 0 {
                    return Ok(());
                }
                row = row.add(1);
            }
        }
    }

    /// The outcome must be the default so far.
    #[inline(always)]
    pub(crate) unsafe fn receive(
        &self,
        id: u32,
        frame: NonNull<[u8]>,
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            match (self.find(id), self.extras) {
                (None, _) => {
                    (outcome.status, outcome.channel) = (Status::UnknownId, NO_CHANNEL);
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
        frame: NonNull<[u8]>,
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        outcome.channel = channel as u16;
        // SAFETY: passed on to the caller.
        unsafe { (row.engine.receive)(row, self.slot(row), frame, now_ms, outcome) }
    }

    #[inline(always)]
    unsafe fn receive_groups(
        &self,
        first: usize,
        frame: NonNull<[u8]>,
        now_ms: u32,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let mut groups = 0;
        // SAFETY: as in `protect_groups`.
        unsafe {
            for group in 0..1 + usize::from(self.row(first).later_groups) {
                let (channel, mut own) = (first + group, Outcome::default());
                let row = self.row(channel);
                self.receive_one(channel, row, frame, now_ms, &mut own)?;
                if !self.counts.is_null() {
                    (*self.counts.add(channel)).add(&own, &row.format.counter);
                }
                groups |= own.groups << (group % 8);
                if group == 0
                    || outcome.usable
                        && (!own.usable || outcome.status == Status::Ok && own.status != Status::Ok)
                {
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
