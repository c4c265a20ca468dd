//! A bounded FIFO of byte messages in the caller's storage, for one producer and one consumer.
//!
//! Both ends are wait-free and use 32-bit loads and stores alone, so either may be an interrupt.
//!
//! ```
//! use nros_safety::queue::{Queue, storage_words};
//!
//! let mut storage = [0; storage_words(4, 16)];
//! let mut queue = Queue::new(&mut storage, 4, 16)?;
//! let (mut producer, mut consumer) = queue.split();
//! producer.push(b"brake")?;
//! let mut buffer = [0; 16];
//! assert_eq!(consumer.pop(&mut buffer)?, b"brake");
//! # Ok::<(), nros_safety::Error>(())
//! ```
#![allow(unsafe_code)]

mod consumer;
#[cfg(feature = "std")]
mod owned;
mod producer;

pub use consumer::{Consumer, Peeked};
#[cfg(feature = "std")]
pub use owned::{OwnedConsumer, OwnedProducer, StatsHandle, owned};
pub use producer::{Producer, Reserved};

use crate::error::require;
use crate::{Error, MAX_MESSAGE_LEN};
#[cfg(not(loom))]
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::{marker::PhantomData, ptr::NonNull};
#[cfg(loom)]
use loom::sync::atomic::AtomicU32;

/// The depth of a queue that is asked for depth 0.
pub const DEFAULT_DEPTH: usize = 64;
/// The greatest depth.
pub const MAX_DEPTH: usize = 1 << 30;

/// A slot is a word for the length and the seal, then the message.
const fn slot_words(max_len: usize) -> usize {
    1 + max_len.div_ceil(8)
}

const fn depth_or_default(depth: usize) -> usize {
    if depth == 0 { DEFAULT_DEPTH } else { depth }
}

/// How many `u64` a queue needs for `depth` messages of up to `max_len` bytes.
pub const fn storage_words(depth: usize, max_len: usize) -> usize {
    depth_or_default(depth).saturating_mul(slot_words(max_len))
}

/// The same, for limits that a queue can have.
fn checked_storage_words(depth: usize, max_len: usize) -> Result<usize, Error> {
    require(depth <= MAX_DEPTH, Error::BadDepth)?;
    require(max_len <= MAX_MESSAGE_LEN, Error::BadQueueMaxLen)?;
    Ok(storage_words(depth, max_len))
}

/// A queue's counts. Read from a third context while both ends run, they are approximate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct QueueStats {
    /// How many messages fit.
    pub depth: u32,
    /// How many are queued.
    pub len: u32,
    /// The most that were ever queued at once.
    pub high_water_mark: u32,
    /// How many were refused, for a full queue or for their length. It stops at 2^32 - 1.
    pub refused: u32,
}

/// Keeps what the two ends write on separate cache lines, at any alignment.
type Gap = [u8; 60];

/// The queue. Positions run from 0 to twice the depth, so that full and empty differ.
///
/// The producer seals a slot with its position, and the consumer waits on the seal. So a
/// message costs the cache lines of its slot, and the ends seldom read each other's position.
#[repr(C)]
pub struct Queue<'a> {
    slots: NonNull<u64>,
    depth: u32,
    max_len: u32,
    _before_producer: Gap,
    producer: producer::State,
    _before_consumer: Gap,
    consumer: consumer::State,
    /// For each slot, a seal that loom can model, and a cell through which it sees each access.
    #[cfg(loom)]
    modelled: std::vec::Vec<(AtomicU32, loom::cell::UnsafeCell<()>)>,
    storage: PhantomData<&'a mut [u64]>,
}

// SAFETY: the storage is borrowed exclusively, and only the one producer and the one consumer
// reach it, each in slots that the positions have handed to it.
unsafe impl Send for Queue<'_> {}
// SAFETY: as above; all else that `&Queue` reaches is atomic.
unsafe impl Sync for Queue<'_> {}

impl<'a> Queue<'a> {
    /// An empty queue of exactly `depth` messages (0 means 64), each of up to `max_len` bytes.
    #[inline]
    pub fn new(storage: &'a mut [u64], depth: usize, max_len: usize) -> Result<Self, Error> {
        require(storage.len() >= checked_storage_words(depth, max_len)?, Error::BufferTooSmall)?;
        let queue = Self {
            slots: NonNull::from(storage).cast(),
            depth: depth_or_default(depth) as u32,
            max_len: max_len as u32,
            _before_producer: [0; _],
            producer: Default::default(),
            _before_consumer: [0; _],
            consumer: Default::default(),
            #[cfg(loom)]
            modelled: (0..depth_or_default(depth))
                .map(|_| (AtomicU32::new(0), loom::cell::UnsafeCell::new(())))
                .collect(),
            storage: PhantomData,
        };
        (0..queue.depth).for_each(|position| queue.seal(position).store(u32::MAX, Relaxed));
        Ok(queue)
    }

    /// The two ends, which may go to different threads.
    pub fn split(&mut self) -> (Producer<'_>, Consumer<'_>) {
        // SAFETY: the exclusive borrow lasts as long as the two ends.
        unsafe { (Producer::new(self), Consumer::new(self)) }
    }

    /// The counts.
    pub fn stats(&self) -> QueueStats {
        let tail = self.producer.tail.load(Acquire);
        // Pairs with the release in `Consumer::hand_back`, so the mark covers all up to this head.
        let len = self.distance(self.consumer.head.load(Acquire), tail);
        // The head may have passed the tail that was read.
        let len = if len <= self.depth { len } else { 0 };
        QueueStats {
            depth: self.depth,
            len,
            high_water_mark: self.consumer.high_water_mark.load(Relaxed).max(len),
            refused: self.producer.refused.load(Relaxed),
        }
    }

    #[inline(always)]
    fn distance(&self, from: u32, to: u32) -> u32 {
        if to >= from { to - from } else { 2 * self.depth - from + to }
    }

    /// The position `count` after `position`, for a count of at most the depth.
    #[inline(always)]
    fn after(&self, position: u32, count: u32) -> u32 {
        (position + count).checked_sub(2 * self.depth).unwrap_or(position + count)
    }

    #[inline(always)]
    fn index(&self, position: u32) -> usize {
        position.checked_sub(self.depth).unwrap_or(position) as usize
    }

    #[inline(always)]
    fn slot(&self, position: u32) -> NonNull<u32> {
        // SAFETY: the index is below the depth, and `new` checked the storage for that many slots.
        unsafe { self.slots.add(self.index(position) * slot_words(self.max_len as usize)).cast() }
    }

    /// Holds `position` once the message at that position is complete.
    #[inline(always)]
    fn seal(&self, position: u32) -> &AtomicU32 {
        #[cfg(loom)]
        return &self.modelled[self.index(position)].0;
        // SAFETY: the second half of a slot's first word is aligned, and only ever used atomically.
        #[cfg(not(loom))]
        unsafe {
            AtomicU32::from_ptr(self.slot(position).add(1).as_ptr())
        }
    }

    /// The length and the bytes of the message at `position`.
    #[inline(always)]
    fn contents(&self, position: u32) -> (NonNull<u32>, NonNull<u8>) {
        #[cfg(loom)]
        self.modelled[self.index(position)].1.with_mut(|_| ());
        // SAFETY: the bytes follow the slot's first word.
        (self.slot(position), unsafe { self.slot(position).add(2).cast() })
    }
}

impl core::fmt::Debug for Queue<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        self.stats().fmt(formatter)
    }
}
