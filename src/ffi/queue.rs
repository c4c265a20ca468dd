//! A bounded FIFO of byte messages in the caller's storage. One producer (push, reserve, commit) and
//! one consumer (pop, peek, release) may run at the same time, and either may be an interrupt. Both
//! are wait-free and use 32-bit loads and stores alone.

use crate::ffi::prelude::*;
use crate::queue::{Consumer, Producer, Queue, QueueStats};
use core::{ops::ControlFlow, sync::atomic::AtomicU32};

/// C has no guards, so what each end has lent is noted here, away from the other end's cache lines.
#[repr(C)]
pub(crate) struct Stored {
    queue: Queue<'static>,
    peeked: AtomicU32,
    _gap: [u8; 64],
    reserved: AtomicU32,
}

/// One message of a batch.
#[repr(C)]
pub struct nros_safety_bytes {
    pub data: *const u8,
    pub len: usize,
}

/// The producer, and its loan: 0, or one more than the reserved length.
#[inline(always)]
unsafe fn producer<'a>(queue: *mut nros_safety_queue) -> Result<(Producer<'a>, &'a AtomicU32)> {
    // SAFETY: the header's contract allows one producer at a time.
    unsafe { state::shared(queue).map(|stored| (Producer::new(&stored.queue), &stored.reserved)) }
}

/// Lets the queue count a message that is too long to be looked at.
fn refuse_oversized<T>(producer: &mut Producer, error: Error) -> Result<T> {
    Err(if error == Error::MessageTooLarge { producer.refuse(error) } else { error })
}

/// The consumer, and its loan: 1 after a peek.
#[inline(always)]
unsafe fn consumer<'a>(queue: *mut nros_safety_queue) -> Result<(Consumer<'a>, &'a AtomicU32)> {
    // SAFETY: the header's contract allows one consumer at a time.
    unsafe { state::shared(queue).map(|stored| (Consumer::new(&stored.queue), &stored.peeked)) }
}

export!(
    /// A queue's state. It keeps the two ends on separate cache lines.
    type nros_safety_queue = Pinned<Stored, Words<32>, Kind<1>>;

    /// Makes an empty queue of exactly `depth` messages (0 means 64) of up to `max_len` bytes each.
    /// `storage` is an array of NROS_SAFETY_QUEUE_WORDS(depth, max_len), and the queue's from now on.
    fn nros_safety_queue_init(
        queue: *mut nros_safety_queue,
        storage: *mut u64,
        storage_bytes: usize,
        depth: usize,
        max_len: usize,
    ) {
        state::place(queue)?;
        let words = (storage_bytes / 8).min(crate::queue::storage_words(depth, max_len));
        let (made, _gap) = (Queue::new(slice_mut(storage, words)?, depth, max_len)?, [0; _]);
        let [peeked, reserved] = Default::default();
        state::init(queue, || Ok(Stored { queue: made, peeked, _gap, reserved }))
    }

    /// Copies a message in. NROS_SAFETY_QUEUE_FULL and NROS_SAFETY_MESSAGE_TOO_LARGE count as refusals.
    fn nros_safety_queue_push(queue: *mut nros_safety_queue, data: *const u8, len: usize) {
        let (mut producer, loan) = producer(queue)?;
        let message = message(data, len).or_else(|error| refuse_oversized(&mut producer, error))?;
        producer.push(message).map(|()| loan.store(0, Relaxed))
    }

    /// Moves the oldest message into `buffer`, or gives NROS_SAFETY_QUEUE_EMPTY. With
    /// NROS_SAFETY_BUFFER_TOO_SMALL the message stays queued, and `len` says what it needs.
    fn nros_safety_queue_pop(
        queue: *mut nros_safety_queue,
        buffer: *mut u8,
        capacity: usize,
        len: *mut usize,
    ) {
        let (len, (mut consumer, loan)) = (preset(len, 0)?, consumer(queue)?);
        match consumer.pop(slice_mut(buffer, capacity.min(MAX_MESSAGE_LEN))?) {
            Ok(message) => *len = message.len(),
            Err(Error::BufferTooSmall) => {
                *len = consumer.peek()?.len();
                return Err(Error::BufferTooSmall);
            }
            Err(error) => return Err(error),
        }
        loan.store(0, Relaxed);
        Ok(())
    }

    /// Pushes messages in order until one is refused, and hands them over together. The result is
    /// that one's, and only it counts as a refusal. `pushed` gets how many went in.
    fn nros_safety_queue_push_batch(
        queue: *mut nros_safety_queue,
        messages: *const nros_safety_bytes,
        count: usize,
        pushed: *mut usize,
    ) {
        let (pushed, (mut producer, loan)) = (preset(pushed, 0)?, producer(queue)?);
        let mut bad = Ok(&[][..]);
        let messages = slice(messages, count)?.iter().map_while(|bytes| {
            bad = message(bytes.data, bytes.len);
            bad.ok()
        });
        let outcome;
        (*pushed, outcome) = producer.push_batch(messages);
        if *pushed > 0 {
            loan.store(0, Relaxed);
        }
        outcome.and(bad.or_else(|error| refuse_oversized(&mut producer, error)).map(drop))
    }

    /// Pops up to `most` messages: message i goes to `buffer + i * stride`, and its length to
    /// `lens[i]`. It stops before one that is longer than `stride`. The result is OK if any was popped.
    fn nros_safety_queue_pop_batch(
        queue: *mut nros_safety_queue,
        buffer: *mut u8,
        stride: usize,
        lens: *mut usize,
        most: usize,
        popped: *mut usize,
    ) {
        let (popped, (mut consumer, loan)) = (preset(popped, 0)?, consumer(queue)?);
        let mut rest = slice_mut(buffer, stride.checked_mul(most).ok_or(Error::BadArgument)?)?;
        let mut lens = slice_mut(lens, most)?.iter_mut();
        let mut stopped_by = Error::QueueEmpty;
        *popped = consumer.pop_batch(most, |message| {
            match (core::mem::take(&mut rest).split_at_mut_checked(stride), lens.next()) {
                (Some((room, later)), Some(len)) if message.len() <= stride => {
                    copy_prefix(room, message);
                    (*len, rest) = (message.len(), later);
                    ControlFlow::Continue(())
                }
                _ => {
                    stopped_by = Error::BufferTooSmall;
                    ControlFlow::Break(())
                }
            }
        });
        if *popped > 0 {
            loan.store(0, Relaxed);
        }
        require(*popped > 0 || most == 0, stopped_by)
    }

    /// Lends room for a message of up to `len` bytes, aligned to 8, to be written in place. Nothing is
    /// queued before the commit. A push or another reserve ends the loan.
    fn nros_safety_queue_reserve(queue: *mut nros_safety_queue, len: usize, room: *mut *mut u8) {
        let (room, (mut producer, loan)) = (preset(room, core::ptr::null_mut())?, producer(queue)?);
        *room = producer.reserve(len)?.as_mut_ptr();
        loan.store(len as u32 + 1, Relaxed);
        Ok(())
    }

    /// Queues the first `len` reserved bytes.
    fn nros_safety_queue_commit(queue: *mut nros_safety_queue, len: usize) {
        let (mut producer, loan) = producer(queue)?;
        let reserved = loan.load(Relaxed).checked_sub(1).ok_or(Error::NotReserved)?;
        producer.reserve(reserved as usize)?.commit(len).map(|()| loan.store(0, Relaxed))
    }

    /// Lends the oldest message, aligned to 8, until the next release or pop.
    fn nros_safety_queue_peek(
        queue: *mut nros_safety_queue,
        data: *mut *const u8,
        len: *mut usize,
    ) {
        let (data, len) = (preset(data, core::ptr::null())?, preset(len, 0)?);
        let (mut consumer, loan) = consumer(queue)?;
        let message = consumer.peek()?;
        (*data, *len) = (message.as_ptr(), message.len());
        loan.store(1, Relaxed);
        Ok(())
    }

    /// Removes the message that was peeked at. Without a peek it refuses, so none is dropped unseen.
    fn nros_safety_queue_release(queue: *mut nros_safety_queue) {
        let (mut consumer, loan) = consumer(queue)?;
        require(loan.load(Relaxed) == 1, Error::NotPeeked)?;
        loan.store(0, Relaxed);
        consumer.peek().map(|message| message.release())
    }

    /// Reads the counts, from any context.
    fn nros_safety_queue_get_stats(queue: *const nros_safety_queue, stats: *mut QueueStats) {
        put(stats, state::shared(queue)?.queue.stats())
    }
);
