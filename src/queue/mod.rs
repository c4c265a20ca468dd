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
#[cfg(all(feature = "std", feature = "safety-e2e"))]
mod owned;
mod producer;

pub use consumer::{Consumer, Peeked};
#[cfg(all(feature = "std", feature = "safety-e2e"))]
pub(crate) use owned::{OwnedConsumer, OwnedProducer, owned};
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

/// A slot is a word for the length, then the message.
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

/// A queue's counts. Each is read on its own, from any context.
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
#[repr(C)]
pub struct Queue<'a> {
    slots: NonNull<u64>,
    depth: u32,
    max_len: u32,
    _after_constants: Gap,
    /// Where the next message goes.
    tail: AtomicU32,
    _after_tail: Gap,
    /// Where the next message comes from.
    head: AtomicU32,
    _after_head: Gap,
    /// What each end alone writes. They are atomics only so that `&Queue` can change them.
    producer: producer::Private,
    _between_ends: Gap,
    consumer: consumer::Private,
    /// Lets loom see each access to a slot.
    #[cfg(loom)]
    slot_accesses: std::vec::Vec<loom::cell::UnsafeCell<()>>,
    storage: PhantomData<&'a mut [u64]>,
}

// SAFETY: the storage is borrowed exclusively, and only the one producer and the one consumer
// reach it, each in slots that the positions have handed to it.
unsafe impl Send for Queue<'_> {}
// SAFETY: as above; all else that `&Queue` reaches is atomic.
unsafe impl Sync for Queue<'_> {}

impl<'a> Queue<'a> {
    /// A queue of exactly `depth` messages (0 means 64), each of up to `max_len` bytes.
    #[inline]
    pub fn new(storage: &'a mut [u64], depth: usize, max_len: usize) -> Result<Self, Error> {
        require(storage.len() >= checked_storage_words(depth, max_len)?, Error::BufferTooSmall)?;
        Ok(Self {
            slots: NonNull::from(storage).cast(),
            depth: depth_or_default(depth) as u32,
            max_len: max_len as u32,
            _after_constants: [0; _],
            tail: AtomicU32::new(0),
            _after_tail: [0; _],
            head: AtomicU32::new(0),
            _after_head: [0; _],
            producer: Default::default(),
            _between_ends: [0; _],
            consumer: Default::default(),
            #[cfg(loom)]
            slot_accesses: (0..depth_or_default(depth))
                .map(|_| loom::cell::UnsafeCell::new(()))
                .collect(),
            storage: PhantomData,
        })
    }

    /// The two ends, which may go to different threads.
    pub fn split(&mut self) -> (Producer<'_>, Consumer<'_>) {
        // SAFETY: the exclusive borrow lasts as long as the two ends.
        unsafe { (Producer::new(self), Consumer::new(self)) }
    }

    /// The counts.
    pub fn stats(&self) -> QueueStats {
        let head = self.head.load(Acquire);
        QueueStats {
            depth: self.depth,
            len: self.distance(head, self.tail.load(Acquire)).min(self.depth),
            high_water_mark: self.producer.high_water_mark.load(Relaxed),
            refused: self.producer.refused.load(Relaxed),
        }
    }

    /// For the producer and for the consumer, a word on its own cache line. C has no guards, so its
    /// API notes there what it has lent.
    #[cfg(feature = "ffi")]
    #[inline(always)]
    pub(crate) fn loans(&self) -> (&AtomicU32, &AtomicU32) {
        (&self.producer.loan, &self.consumer.loan)
    }

    #[inline(always)]
    fn distance(&self, from: u32, to: u32) -> u32 {
        if to >= from { to - from } else { 2 * self.depth - from + to }
    }

    #[inline(always)]
    fn after(&self, position: u32) -> u32 {
        if position + 1 == 2 * self.depth { 0 } else { position + 1 }
    }

    /// The length word and the message bytes at `position`.
    #[inline(always)]
    fn slot(&self, position: u32) -> (NonNull<u32>, NonNull<u8>) {
        let index = (if position < self.depth { position } else { position - self.depth }) as usize;
        #[cfg(loom)]
        self.slot_accesses[index].with_mut(|_| ());
        // SAFETY: the index is below the depth, and `new` checked the storage for that many slots.
        unsafe {
            let slot = self.slots.add(index * slot_words(self.max_len as usize));
            (slot.cast(), slot.add(1).cast())
        }
    }
}

impl core::fmt::Debug for Queue<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        self.stats().fmt(formatter)
    }
}
