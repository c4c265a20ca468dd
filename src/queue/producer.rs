//! The end that messages go into.

use super::{AtomicU32, Queue, QueueStats};
use crate::{Error, copy_prefix};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

#[derive(Default)]
pub(super) struct Private {
    /// A copy of the tail, on a line that the consumer never takes away.
    tail: AtomicU32,
    /// The head as last seen, so that most pushes leave the consumer's line alone.
    head: AtomicU32,
    pub high_water_mark: AtomicU32,
    pub refused: AtomicU32,
    #[cfg(feature = "ffi")]
    pub loan: AtomicU32,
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
    bytes: &'p mut [u8],
}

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
        let mut tail = self.queue.producer.tail.load(Relaxed);
        let mut count = 0;
        let outcome = messages.into_iter().try_for_each(|message| {
            let message = message.as_ref();
            copy_prefix(self.room(tail, message.len())?, message);
            tail = self.seal(tail, message.len());
            count += 1;
            Ok(())
        });
        if count > 0 {
            self.hand_over(tail);
        }
        (count, outcome)
    }

    /// Lends room for a message of up to `len` bytes, to be written in place.
    #[inline]
    pub fn reserve(&mut self, len: usize) -> Result<Reserved<'_>, Error> {
        let mut producer = Producer { queue: self.queue };
        let bytes = producer.room(self.queue.producer.tail.load(Relaxed), len)?;
        Ok(Reserved { producer, bytes })
    }

    /// The queue's counts.
    pub fn stats(&self) -> QueueStats {
        self.queue.stats()
    }

    /// `len` bytes of the free slot at `tail`, which the caller must stop using at `hand_over`.
    #[inline(always)]
    fn room(&mut self, tail: u32, len: usize) -> Result<&'q mut [u8], Error> {
        let queue = self.queue;
        if len > queue.max_len as usize {
            return Err(self.refuse(Error::MessageTooLarge));
        }
        let is_full = |head| queue.distance(head, tail) == queue.depth;
        if is_full(queue.producer.head.load(Relaxed)) && is_full(self.fetch_head()) {
            return Err(self.refuse(Error::QueueFull));
        }
        // SAFETY: the slot is free, so the consumer does not read it, and it holds `max_len` bytes.
        Ok(unsafe { core::slice::from_raw_parts_mut(queue.slot(tail).1.as_ptr(), len) })
    }

    /// Records the length in the slot that `room` gave, and gives the position after it.
    #[inline(always)]
    fn seal(&mut self, tail: u32, len: usize) -> u32 {
        // SAFETY: as in `room`.
        unsafe { self.queue.slot(tail).0.write(len as u32) };
        self.queue.after(tail)
    }

    #[inline(always)]
    fn hand_over(&mut self, tail: u32) {
        let (queue, private) = (self.queue, &self.queue.producer);
        // The head as last seen can only overstate the length, so the mark is exact although the
        // true head is fetched only when it might rise.
        let mark = private.high_water_mark.load(Relaxed);
        if queue.distance(private.head.load(Relaxed), tail) > mark {
            let len = queue.distance(self.fetch_head(), tail);
            private.high_water_mark.store(mark.max(len), Relaxed);
        }
        private.tail.store(tail, Relaxed);
        // Pairs with the acquire in `Consumer::message`: the slots are written before they are read.
        queue.tail.store(tail, Release);
    }

    #[inline(always)]
    fn fetch_head(&mut self) -> u32 {
        // Pairs with the release in `Consumer::hand_back`: a slot is read before it is reused.
        let head = self.queue.head.load(Acquire);
        self.queue.producer.head.store(head, Relaxed);
        head
    }

    #[cold]
    fn refuse(&mut self, error: Error) -> Error {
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
        let tail = self.producer.seal(self.producer.queue.producer.tail.load(Relaxed), len);
        self.producer.hand_over(tail);
        Ok(())
    }
}

impl core::ops::Deref for Reserved<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.bytes
    }
}

impl core::ops::DerefMut for Reserved<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.bytes
    }
}
