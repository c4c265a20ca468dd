//! A queue on the heap, whose ends can outlive the function that made it.

use super::{Consumer, Producer, Queue, checked_storage_words};
use crate::Error;
use std::{sync::Arc, vec::Vec};

struct Owned {
    queue: Queue<'static>,
    _storage: Vec<u64>,
}

pub(crate) struct OwnedProducer(Arc<Owned>);
pub(crate) struct OwnedConsumer(Arc<Owned>);

pub(crate) fn owned(depth: usize, max_len: usize) -> Result<(OwnedProducer, OwnedConsumer), Error> {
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
    pub fn get(&mut self) -> Producer<'_> {
        // SAFETY: there is one `OwnedProducer`, and it is borrowed exclusively.
        unsafe { Producer::new(&self.0.queue) }
    }
}

impl OwnedConsumer {
    pub fn get(&mut self) -> Consumer<'_> {
        // SAFETY: there is one `OwnedConsumer`, and it is borrowed exclusively.
        unsafe { Consumer::new(&self.0.queue) }
    }
}
