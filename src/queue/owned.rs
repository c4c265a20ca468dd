//! A queue on the heap, whose ends can outlive the function that made it.

use super::{Consumer, Producer, Queue, QueueStats, checked_storage_words};
use crate::Error;
use std::{sync::Arc, vec::Vec};

#[derive(Debug)]
struct Owned {
    queue: Queue<'static>,
    _storage: Vec<u64>,
}

/// The end of a queue on the heap that messages go into.
#[derive(Debug)]
pub struct OwnedProducer(Arc<Owned>);
/// The end that they come out of.
#[derive(Debug)]
pub struct OwnedConsumer(Arc<Owned>);
/// Reads its counts, from any thread.
#[derive(Clone, Debug)]
pub struct StatsHandle(Arc<Owned>);

/// A queue on the heap, as [`Queue::new`] makes one in the caller's storage.
pub fn owned(depth: usize, max_len: usize) -> Result<(OwnedProducer, OwnedConsumer), Error> {
    let words = checked_storage_words(depth, max_len)?;
    let mut storage = Vec::new();
    storage.try_reserve_exact(words).map_err(|_| Error::OutOfResources)?;
    storage.resize(words, 0);
    // SAFETY: the elements stay where they are, untouched by the vector, as long as the queue lives.
    let slots = unsafe { core::slice::from_raw_parts_mut(storage.as_mut_ptr(), words) };
    let owned = Arc::new(Owned { queue: Queue::new(slots, depth, max_len)?, _storage: storage });
    Ok((OwnedProducer(owned.clone()), OwnedConsumer(owned)))
}

impl OwnedProducer {
    /// A handle for the counts.
    pub fn stats_handle(&self) -> StatsHandle {
        StatsHandle(self.0.clone())
    }

    /// The producer.
    pub fn get(&mut self) -> Producer<'_> {
        // SAFETY: there is one `OwnedProducer`, and it is borrowed exclusively.
        unsafe { Producer::new(&self.0.queue) }
    }
}

impl OwnedConsumer {
    /// The consumer.
    pub fn get(&mut self) -> Consumer<'_> {
        // SAFETY: there is one `OwnedConsumer`, and it is borrowed exclusively.
        unsafe { Consumer::new(&self.0.queue) }
    }
}

impl StatsHandle {
    /// The counts.
    pub fn get(&self) -> QueueStats {
        self.0.queue.stats()
    }
}
