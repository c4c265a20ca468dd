//! A bus: channels by ID, each with its counter, its timeout and its state machine.
//!
//! The tables are constants, and a channel takes 24 bytes of state. Times are milliseconds that
//! wrap. docs/bus.md explains what a bus does with each frame.
//!
//! ```
//! use nros_safety::autosar::{Config, PROFILE_05};
//! use nros_safety::bus::{Bus, Description, Options, State, Table};
//!
//! static BRAKE: Description = Description::or_panic(Description::profile(
//!     &Config { data_id: 0x1234, max_len: 8, ..Config::new(PROFILE_05) },
//!     &Options { period_ms: 10, ..Options::new(0x123) },
//! ));
//! static CAR: Table<1> = Table::or_panic(Table::new([&BRAKE]));
//!
//! let mut state = State::<{ CAR.get().slot_count() }>::new();
//! let mut bus = Bus::start(CAR.get(), state.slots(), 0)?;
//! for cycle in 1..=4 {
//!     let mut frame = [0, 0, 0, 80, 0, 0, 0, 0];
//!     bus.protect(0x123, &mut frame)?;
//!     assert_eq!(bus.receive(0x123, &frame, cycle * 10).usable, cycle == 4);
//! }
//! bus.poll(100, |change| println!("{:#x} is {:?}", change.id, change.health));
//! # Ok::<(), nros_safety::Error>(())
//! ```
#![allow(unsafe_code)]

mod description;
pub(crate) mod engine;
mod outcome;
pub(crate) mod raw;
mod reception;
mod slot;
mod standing;
mod table;
mod verdict;

pub use description::{Description, Direction, Options};
pub use outcome::{Change, Counts, NO_CHANNEL, Outcome};
pub use slot::Slot;
#[cfg(feature = "std")]
pub use table::OwnedTable;
pub use table::{MAX_CHANNELS, MAX_GROUPS, Table, TableRef};

/// What the tables are made of, for a tool that writes them out.
pub mod tables {
    pub use super::engine::{Engine, NAMES as ENGINE_NAMES};
    pub use super::table::{Format, Hash, RECEIVES, Row, SENDS};
    pub use crate::sequence::{counter::CounterRule, ring::Ring};

    /// Changes whenever tables that were generated before would be misread.
    pub const VERSION: u32 = 1;
}

use crate::channel::Sample;
use crate::error::require;
use crate::{Error, Health};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use raw::{EXTRAS, RawBus};

/// Room for the state of a bus that needs `N` slots.
#[derive(Debug)]
pub struct State<const N: usize>([MaybeUninit<Slot>; N]);

impl<const N: usize> State<N> {
    /// Room that holds nothing yet.
    pub const fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; N])
    }

    /// What a bus is started with.
    pub const fn slots(&mut self) -> &mut [MaybeUninit<Slot>] {
        &mut self.0
    }
}

impl<const N: usize> Default for State<N> {
    fn default() -> Self {
        Self::new()
    }
}

/// A running bus. It borrows its table and its state.
#[derive(Debug)]
pub struct Bus<'a> {
    raw: RawBus<'a>,
    state: PhantomData<&'a mut [Slot]>,
}

// SAFETY: the table is shared and constant, and the state is borrowed mutably.
unsafe impl Send for Bus<'_> {}

impl<'a> Bus<'a> {
    /// Starts every channel's first timeout. It needs [`TableRef::slot_count`] slots.
    pub fn start(
        table: TableRef<'a>,
        slots: &'a mut [MaybeUninit<Slot>],
        now_ms: u32,
    ) -> Result<Self, Error> {
        require(slots.len() >= table.slot_count(), Error::BufferTooSmall)?;
        slots.fill_with(MaybeUninit::zeroed);
        let raw = RawBus {
            hash: table.hash,
            index: table.index.as_ptr(),
            rows: table.rows.as_ptr(),
            slots: slots.as_mut_ptr().cast(),
            extras: table.rows.iter().any(|row| row.later_groups > 0).then_some(&EXTRAS),
            counts: core::ptr::null_mut(),
            row_count: table.rows.len() as u32,
        };
        // SAFETY: a table is well formed, and the slots are enough, zeroed and ours. So they stay.
        unsafe { raw.start(now_ms) };
        Ok(Self { raw, state: PhantomData })
    }

    /// Counts from now on, into one entry for each channel.
    pub fn with_counts(mut self, counts: &'a mut [Counts]) -> Result<Self, Error> {
        require(counts.len() >= self.raw.row_count as usize, Error::BufferTooSmall)?;
        (self.raw.counts, self.raw.extras) = (counts.as_mut_ptr(), Some(&EXTRAS));
        Ok(self)
    }

    /// Fills in the counter and the checksum of every group. A refused frame uses no counter.
    #[inline]
    pub fn protect(&mut self, id: u32, frame: &mut [u8]) -> Result<(), Error> {
        // SAFETY: see `start`; and the borrow keeps other calls out.
        unsafe { self.raw.protect(id, frame.into()) }
    }

    /// Checks a frame. `now_ms` is the time of this call, and not of the frame's arrival.
    #[inline]
    pub fn receive(&mut self, id: u32, frame: &[u8], now_ms: u32) -> Outcome {
        let mut outcome = Outcome::default();
        // SAFETY: as in `protect`. The only error is that of a bus which has not been started.
        _ = unsafe { self.raw.receive(id, frame.into(), now_ms, &mut outcome) };
        outcome
    }

    /// Looks at every timeout, and reports each channel whose state or liveness has changed. Of
    /// several changes since the last poll it reports the worst fall, or else the first, and then the last.
    pub fn poll(&mut self, now_ms: u32, report: impl FnMut(&Change)) {
        // SAFETY: as in `receive`.
        _ = unsafe { self.raw.poll(now_ms, report) };
    }

    /// Stops the timeouts for bus sleep. Every channel goes back to having no data, and no frame is
    /// usable until [`resume`](Self::resume). Sending goes on.
    pub fn suspend(&mut self, now_ms: u32) {
        // SAFETY: as in `receive`.
        _ = unsafe { self.raw.listen(false, now_ms) };
    }

    /// Starts every channel's first timeout again. On a bus that is not suspended it does nothing.
    pub fn resume(&mut self, now_ms: u32) {
        // SAFETY: as in `receive`.
        _ = unsafe { self.raw.listen(true, now_ms) };
    }

    /// Looks at one channel's timeout, and says how it is doing. The next poll reports a change.
    pub fn health(&mut self, channel: u16, now_ms: u32) -> Result<Health, Error> {
        // SAFETY: as in `protect`.
        unsafe { self.raw.health(channel, now_ms) }
    }

    /// One channel's counts, if the bus has any.
    pub fn counts(&self, channel: u16) -> Result<Counts, Error> {
        // SAFETY: as in `protect`; nothing is changed.
        unsafe { self.raw.counts(channel) }
    }

    /// The full verdict behind an outcome, which displays as a sentence. `frame` must be the one
    /// that was received. The payload is the bytes that the channel protects, its header included.
    pub fn sample<'f>(&self, outcome: &Outcome, frame: &'f [u8]) -> Result<Sample<'f>, Error> {
        // SAFETY: as in `counts`.
        let verdict = unsafe { self.raw.verdict(outcome, frame) }?;
        Ok(Sample { verdict, state: outcome.state, message: frame.into() })
    }
}
