//! A bus's constant tables. `nros-safety generate` writes the same ones as C.

use super::Description;
use super::engine::Engine;
use super::slot::Slot;
use crate::Error;
use crate::error::{attempt, ensure};
use crate::sequence::counter::CounterRule;
use crate::supervision::StateRule;
use crate::wire::autosar::Placement;
use crate::wire::custom;
use core::ffi::c_void;
use core::marker::PhantomData;

/// The most channels in a bus.
pub const MAX_CHANNELS: usize = 4_096;
/// The most channels that may share a frame.
pub const MAX_GROUPS: usize = 8;
/// The bit of [`Row::direction`] for a channel that is received.
pub const RECEIVES: u8 = 0x80;
/// The same for one that is sent.
pub const SENDS: u8 = 0x40;
/// What [`Row::slot`] counts in a slot.
pub(super) const SLOT_UNITS: usize = size_of::<Slot>() / 8;

/// What channels can have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Format {
    /// The frame's length, or 0 if it varies.
    pub frame_len: u16,
    /// The same with padding.
    pub padded_len: u16,
    /// Where the part that a profile protects starts.
    pub first_byte: u16,
    /// The counter of a sender's first frame.
    pub first_counter: u8,
    /// How the counter is checked.
    pub counter: CounterRule,
    /// The state machine's limits.
    pub state_machine: StateRule,
    /// Where a profile's header lies.
    pub placement: Placement,
}

/// One channel.
#[derive(Debug)]
#[repr(C)]
pub struct Row<'a> {
    /// The frame's ID.
    pub id: u32,
    /// A profile's data ID. In profiles 1 and 11 its upper half is what that adds to the CRC.
    pub key: u32,
    /// The code for its profile, or for custom layouts.
    pub engine: &'static Engine,
    /// Its format.
    pub format: &'a Format,
    /// The data ID list in profiles 2 and 22, or a custom layout.
    pub(super) detail: *const c_void,
    /// The time between frames, or 0.
    pub period_ms: u16,
    /// The longest silence, or 0.
    pub timeout_ms: u16,
    /// The same before the first usable frame.
    pub first_timeout_ms: u16,
    /// A healthy frame that comes sooner than this after the last needs no closer look.
    pub prompt_ms: u16,
    /// Where its state starts, in units of 8 bytes.
    pub slot: u16,
    /// Whether it is sent, received or both.
    pub direction: u8,
    /// How many of the next rows share its frame.
    pub later_groups: u8,
    pub(super) description: PhantomData<&'a Description<'a>>,
}

// SAFETY: the pointer stands for a shared reference into a description.
unsafe impl Send for Row<'_> {}
// SAFETY: as above.
unsafe impl Sync for Row<'_> {}

impl<'a> Row<'a> {
    /// Its layout, if that is a custom one.
    pub fn layout(&self) -> Option<&'a custom::Layout<'a>> {
        // SAFETY: the engine says what the detail is, and no row is ever lent mutably.
        self.engine.is_custom().then(|| unsafe { &*self.detail.cast() })
    }

    /// Its data ID list, in profiles 2 and 22.
    pub fn data_id_list(&self) -> Option<&'a [u8; 16]> {
        // SAFETY: as above.
        self.engine.has_list().then(|| unsafe { &*self.detail.cast() })
    }
}

/// Where the search for an ID starts in an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Hash {
    /// What the ID is multiplied by.
    pub multiplier: u32,
    /// How many of the product's 32 bits are then shifted out.
    pub shift: u32,
    /// How many places a search may have to go on from there.
    pub longest_detour: u32,
}

impl Hash {
    #[inline(always)]
    pub(super) const fn of(self, id: u32) -> usize {
        // SAFETY: an index has at least two places.
        unsafe { core::hint::assert_unchecked(self.shift < 32) };
        (id.wrapping_mul(self.multiplier) >> self.shift) as usize
    }

    /// Enters each frame's first row at the first free place from its hash on. Gives how many places
    /// were passed over, and gives up at `limit`.
    const fn fill(&mut self, rows: &[Row], index: &mut [u16], limit: usize) -> usize {
        let mut place = 0;
        while place < index.len() {
            index[place] = 0;
            place += 1;
        }
        // A free place names the first row, where a search finds nothing that it should not.
        let (taken, mut row, mut detours) =
            (self.of(rows[0].id), 1 + rows[0].later_groups as usize, 0);
        self.longest_detour = 0;
        while row < rows.len() && detours < limit {
            let (place, mut detour) = (self.of(rows[row].id), 0);
            while index[place + detour] != 0 || place + detour == taken {
                detour += 1;
            }
            index[place + detour] = row as u16;
            if detour as u32 > self.longest_detour {
                self.longest_detour = detour as u32;
            }
            (row, detours) = (row + 1 + rows[row].later_groups as usize, detours + detour);
        }
        detours
    }

    /// Fills the index with the best of `tries` hashes. It has at least three places for each row,
    /// and the last `rows.len()` are left for searches that run on.
    const fn choose(rows: &[Row], index: &mut [u16], tries: u32) -> Self {
        let shift = 32 - (index.len() - rows.len()).ilog2();
        let mut next = Self { multiplier: 0x9e37_79b9, shift, longest_detour: 0 };
        let (mut best, mut fewest, mut tried) = (next, usize::MAX, 0);
        while tried < tries && fewest > 0 {
            let detours = next.fill(rows, index, fewest);
            if detours < fewest {
                (best, fewest) = (next, detours);
            }
            next.multiplier = next.multiplier.wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b06);
            tried += 1;
        }
        best.fill(rows, index, usize::MAX);
        best
    }
}

/// A table of any size, as a bus borrows it.
#[derive(Clone, Copy, Debug)]
pub struct TableRef<'a> {
    pub(super) rows: &'a [Row<'a>],
    pub(super) index: &'a [u16],
    pub(super) hash: Hash,
}

impl<'a> TableRef<'a> {
    /// The channels, in the order in which they were given.
    pub const fn rows(&self) -> &'a [Row<'a>] {
        self.rows
    }

    /// For each hash, the row to try first.
    pub const fn index(&self) -> (&'a [u16], Hash) {
        (self.index, self.hash)
    }

    /// How many slots the bus needs: one for each channel, and three where the counter is wider than
    /// 8 bits.
    pub const fn slot_count(&self) -> usize {
        match self.rows.last() {
            Some(last) => last.slot as usize / SLOT_UNITS + last.engine.slots(),
            None => 0,
        }
    }
}

/// Numbers the slots and joins the groups. The error comes with the channel that causes it.
const fn arrange(channels: &[&Description], rows: &mut [Row]) -> Result<(), (usize, Error)> {
    if rows.is_empty() || rows.len() > MAX_CHANNELS {
        return Err((0, Error::BadChannelCount));
    }
    let mut row = 1;
    while row < rows.len() {
        rows[row].slot = rows[row - 1].slot + (rows[row - 1].engine.slots() * SLOT_UNITS) as u16;
        if let Err(error) = join(channels, rows, row) {
            return Err((row, error));
        }
        row += 1;
    }
    Ok(())
}

/// Makes `row` a later group of each row before it that has its ID.
const fn join(channels: &[&Description], rows: &mut [Row], row: usize) -> Result<(), Error> {
    let mut earlier = 0;
    while earlier < row {
        if rows[earlier].id == rows[row].id {
            let (theirs, ours) = (rows[earlier].format, rows[row].format);
            let is_same_frame = ours.frame_len != 0
                && ours.frame_len == theirs.frame_len
                && ours.padded_len == theirs.padded_len
                && rows[row].direction == rows[earlier].direction;
            ensure!(is_same_frame && !channels[row].disturbs(channels[earlier]), RepeatedId);
            ensure!(rows[row - 1].id == rows[row].id && row - earlier < MAX_GROUPS, BadGroups);
            rows[earlier].later_groups += 1;
        }
        earlier += 1;
    }
    Ok(())
}

/// The tables of a bus with `N` channels. As a `static` it lies in flash.
#[derive(Debug)]
pub struct Table<'a, const N: usize> {
    rows: [Row<'a>; N],
    index: [[u16; 5]; N],
    hash: Hash,
}

impl<'a, const N: usize> Table<'a, N> {
    /// Channels that share a frame must follow each other, and are protected in that order.
    pub const fn new(channels: [&'a Description<'a>; N]) -> Result<Self, Error> {
        let mut rows = [const { core::mem::MaybeUninit::<Row>::uninit() }; N];
        let mut row = 0;
        while row < N {
            rows[row].write(channels[row].row());
            row += 1;
        }
        // SAFETY: every row has just been written.
        let mut rows = unsafe { rows.as_ptr().cast::<[Row; N]>().read() };
        attempt!(match arrange(&channels, &mut rows) {
            Ok(()) => Ok(()),
            Err((_, error)) => Err(error),
        });
        // Few tries, since the compiler may be the one that makes them.
        let mut index = [[0; _]; N];
        let hash = Hash::choose(&rows, index.as_flattened_mut(), 1 + 2_048 / N as u32);
        Ok(Self { rows, index, hash })
    }

    /// For a constant: an error stops the compiler, with its meaning.
    pub const fn or_panic(outcome: Result<Self, Error>) -> Self {
        match outcome {
            Ok(table) => table,
            Err(error) => panic!("{}", error.meaning()),
        }
    }

    /// What a bus is started with.
    pub const fn get(&self) -> TableRef<'_> {
        TableRef { rows: &self.rows, index: self.index.as_flattened(), hash: self.hash }
    }
}

/// The same for a number of channels that is known only at run time.
#[cfg(feature = "std")]
#[derive(Debug)]
pub struct OwnedTable<'a> {
    rows: std::vec::Vec<Row<'a>>,
    index: std::vec::Vec<u16>,
    hash: Hash,
}

#[cfg(feature = "std")]
impl<'a> OwnedTable<'a> {
    /// Like [`Table::new`]. An error comes with the place of the channel that causes it.
    pub fn new(
        channels: impl IntoIterator<Item = &'a Description<'a>>,
    ) -> Result<Self, (usize, Error)> {
        let channels: std::vec::Vec<_> = channels.into_iter().take(MAX_CHANNELS + 1).collect();
        let mut rows: std::vec::Vec<_> = channels.iter().map(|channel| channel.row()).collect();
        arrange(&channels, &mut rows)?;
        // With this much room and this many tries, some fifty IDs each get a place of their own.
        let mut index = std::vec![0; (rows.len() * 3).next_power_of_two() + rows.len()];
        let hash = Hash::choose(&rows, &mut index, 2_000_000 / rows.len() as u32);
        index.truncate((1 << (32 - hash.shift)) + hash.longest_detour as usize);
        Ok(Self { rows, index, hash })
    }

    /// What a bus is started with.
    pub fn get(&self) -> TableRef<'_> {
        TableRef { rows: &self.rows, index: &self.index, hash: self.hash }
    }
}
