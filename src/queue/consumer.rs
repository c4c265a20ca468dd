//! The end that messages come out of.

use super::{AtomicU32, Queue, QueueStats};
use crate::{Error, copy_prefix};
use core::ops::ControlFlow;
use core::ptr::NonNull;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What the consumer alone writes.
#[derive(Default)]
pub(super) struct State {
    /// Where the next message comes from.
    pub head: AtomicU32,
    /// The most that were queued just before a pop, which is when the length peaks.
    pub high_water_mark: AtomicU32,
}

/// The end that messages come out of.
#[derive(Debug)]
pub struct Consumer<'q> {
    queue: &'q Queue<'q>,
}

/// The oldest message, still in the queue. Dropping this leaves it there.
#[derive(Debug)]
pub struct Peeked<'c> {
    consumer: Consumer<'c>,
    /// Not a reference, which would still be live when `release` hands the slot back.
    message: NonNull<[u8]>,
}

// SAFETY: it stands for a shared reference to bytes.
unsafe impl Send for Peeked<'_> {}
// SAFETY: as above.
unsafe impl Sync for Peeked<'_> {}

impl<'q> Consumer<'q> {
    /// # Safety
    /// No other consumer of this queue may be in use at the same time.
    #[inline(always)]
    pub(crate) unsafe fn new(queue: &'q Queue<'q>) -> Self {
        Self { queue }
    }

    /// Moves the oldest message into `buffer`. If that is too small, the message stays queued.
    #[inline]
    pub fn pop<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8], Error> {
        let message = self.peek()?;
        let buffer = buffer.get_mut(..message.len()).ok_or(Error::BufferTooSmall)?;
        copy_prefix(buffer, &message);
        message.release();
        Ok(buffer)
    }

    /// Shows up to `most` messages to `take`, oldest first, and then frees their slots together.
    /// A message at which `take` breaks stays queued. Gives how many were taken.
    #[inline]
    pub fn pop_batch(
        &mut self,
        most: usize,
        mut take: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> usize {
        let mut head = self.queue.consumer.head.load(Relaxed);
        let mut count = 0;
        while count < most && self.message(head).is_some_and(|message| take(message).is_continue())
        {
            head = self.queue.after(head, 1);
            count += 1;
        }
        if count > 0 {
            self.hand_back(head);
        }
        count
    }

    /// Lends the oldest message, to be read in place.
    #[inline]
    pub fn peek(&mut self) -> Result<Peeked<'_>, Error> {
        let mut consumer = Consumer { queue: self.queue };
        let message =
            consumer.message(self.queue.consumer.head.load(Relaxed)).ok_or(Error::QueueEmpty)?;
        Ok(Peeked { consumer, message: message.into() })
    }

    /// The queue's counts.
    pub fn stats(&self) -> QueueStats {
        self.queue.stats()
    }

    /// The message at `head`, which the caller must stop using at `hand_back`.
    #[inline(always)]
    fn message(&mut self, head: u32) -> Option<&'q [u8]> {
        let queue = self.queue;
        if !self.is_sealed(head) {
            return None;
        }
        let (len, bytes) = queue.contents(head);
        // SAFETY: the producer has handed this slot over. The length is clamped, so that even a
        // stray write into the storage cannot lead outside the slot.
        Some(unsafe {
            core::slice::from_raw_parts(bytes.as_ptr(), len.read().min(queue.max_len) as usize)
        })
    }

    #[inline(always)]
    fn is_sealed(&self, position: u32) -> bool {
        // Pairs with the release in `Producer::hand_over`.
        self.queue.seal(position).load(Acquire) == position
    }

    /// Frees the slots before `new_head`.
    #[inline(always)]
    fn hand_back(&mut self, new_head: u32) {
        let (queue, state) = (self.queue, &self.queue.consumer);
        // The seal just past the mark says whether it has risen, and stays in this core's cache
        // until it has. Only then is the producer's cache line fetched.
        let (head, mark) = (state.head.load(Relaxed), state.high_water_mark.load(Relaxed));
        if self.is_sealed(queue.after(head, mark)) {
            let len = queue.distance(head, queue.producer.tail.load(Relaxed));
            state.high_water_mark.store(len, Relaxed);
        }
        // Pairs with the acquire in `Producer::room`.
        state.head.store(new_head, Release);
    }
}

impl Peeked<'_> {
    /// Removes the message from the queue.
    #[inline]
    pub fn release(mut self) {
        let queue = self.consumer.queue;
        self.consumer.hand_back(queue.after(queue.consumer.head.load(Relaxed), 1));
    }
}

impl core::ops::Deref for Peeked<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the slot stays the consumer's until `release`, which takes `self`.
        unsafe { self.message.as_ref() }
    }
}
