//! The end that messages go into.

use super::{AtomicU32, Queue, QueueStats};
use crate::{Error, copy_prefix};
use core::ptr::NonNull;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What the producer alone writes.
#[derive(Default)]
pub(super) struct State {
    /// Where the next message goes.
    pub tail: AtomicU32,
    /// The head as last seen, so that most pushes leave the consumer's cache line alone.
    head: AtomicU32,
    pub refused: AtomicU32,
}

/// The end that messages go into.
#[derive(Debug)]
pub struct Producer<'q> {
    queue: &'q Queue<'q>,
}

/// Room for one message. Dropping it queues nothing.
#[derive(Debug)]
pub struct Reserved<'p> {
    producer: Producer<'p>,
    tail: u32,
    /// Not a reference, which would still be live when `commit` hands the slot over.
    bytes: NonNull<[u8]>,
}

// SAFETY: it stands for an exclusive reference to bytes.
unsafe impl Send for Reserved<'_> {}
// SAFETY: as above.
unsafe impl Sync for Reserved<'_> {}

impl<'q> Producer<'q> {
    /// # Safety
    /// No other producer of this queue may be in use at the same time.
    #[inline(always)]
    pub(crate) unsafe fn new(queue: &'q Queue<'q>) -> Self {
        Self { queue }
    }

    /// Copies a message in, or refuses it at once.
    #[inline]
    pub fn push(&mut self, message: &[u8]) -> Result<(), Error> {
        self.push_batch([message]).1
    }

    /// Copies messages in, in order, until one is refused, and hands them over together. Gives how
    /// many were queued, and why the next was refused. Only that one counts as a refusal.
    #[inline]
    pub fn push_batch<M: AsRef<[u8]>>(
        &mut self,
        messages: impl IntoIterator<Item = M>,
    ) -> (usize, Result<(), Error>) {
        let (first, mut count) = (self.queue.producer.tail.load(Relaxed), 0);
        let outcome = messages.into_iter().try_for_each(|message| {
            let (position, message) = (self.queue.after(first, count), message.as_ref());
            copy_prefix(self.room(position, message.len())?, message);
            self.set_len(position, message.len());
            count += 1;
            Ok(())
        });
        self.hand_over(first, count);
        (count as usize, outcome)
    }

    /// Lends room for a message of up to `len` bytes, to be written in place.
    #[inline]
    pub fn reserve(&mut self, len: usize) -> Result<Reserved<'_>, Error> {
        let (mut producer, tail) =
            (Producer { queue: self.queue }, self.queue.producer.tail.load(Relaxed));
        Ok(Reserved { bytes: producer.room(tail, len)?.into(), producer, tail })
    }

    /// The queue's counts.
    pub fn stats(&self) -> QueueStats {
        self.queue.stats()
    }

    /// `len` bytes of the slot at `position`, which the caller must stop using at `hand_over`.
    #[inline(always)]
    fn room(&mut self, position: u32, len: usize) -> Result<&'q mut [u8], Error> {
        let (queue, state) = (self.queue, &self.queue.producer);
        if len > queue.max_len as usize {
            return Err(self.refuse(Error::MessageTooLarge));
        }
        let is_full = || queue.distance(state.head.load(Relaxed), position) == queue.depth;
        if is_full() {
            // Pairs with the release in `Consumer::hand_back`: a slot is read before it is reused.
            state.head.store(queue.consumer.head.load(Acquire), Relaxed);
            if is_full() {
                return Err(self.refuse(Error::QueueFull));
            }
        }
        // SAFETY: the slot is free, so the consumer does not read it, and it holds `max_len` bytes.
        Ok(unsafe { core::slice::from_raw_parts_mut(queue.contents(position).1.as_ptr(), len) })
    }

    #[inline(always)]
    fn set_len(&mut self, position: u32, len: usize) {
        // SAFETY: `room` has given this slot, and it is not sealed yet.
        unsafe { self.queue.contents(position).0.write(len as u32) };
    }

    /// Seals the first slot last, so that the consumer does not chase lines that are being written.
    #[inline(always)]
    fn hand_over(&mut self, first: u32, count: u32) {
        let queue = self.queue;
        queue.producer.tail.store(queue.after(first, count), Release);
        for position in (0..count).rev().map(|index| queue.after(first, index)) {
            // Pairs with the acquire in `Consumer::is_sealed`: the slot and the tail come first.
            queue.seal(position).store(position, Release);
        }
    }

    #[cold]
    pub(crate) fn refuse(&mut self, error: Error) -> Error {
        let refused = &self.queue.producer.refused;
        refused.store(refused.load(Relaxed).saturating_add(1), Relaxed);
        error
    }
}

impl Reserved<'_> {
    /// Queues the first `len` bytes.
    #[inline]
    pub fn commit(mut self, len: usize) -> Result<(), Error> {
        if len > self.bytes.len() {
            return Err(self.producer.refuse(Error::MessageTooLarge));
        }
        self.producer.set_len(self.tail, len);
        self.producer.hand_over(self.tail, 1);
        Ok(())
    }
}

impl core::ops::Deref for Reserved<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the slot stays the producer's until `commit`, which takes `self`.
        unsafe { self.bytes.as_ref() }
    }
}

impl core::ops::DerefMut for Reserved<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`.
        unsafe { self.bytes.as_mut() }
    }
}
