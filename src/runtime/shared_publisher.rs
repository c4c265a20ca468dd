//! A publisher for many threads.

use super::{PublishError, Publisher, Receipt, Writer, unpoisoned};
use crate::{Protect, time::Clock};
use std::sync::{Mutex, MutexGuard};

/// A publisher that many threads may call. Stamping, counting and writing are one step, so
/// messages leave in counter order.
#[derive(Debug)]
pub struct SharedPublisher<S, W, B, C>(Mutex<Publisher<S, W, B, C>>);

impl<S: Protect, W: Writer, B: AsMut<[u8]>, C: Clock> SharedPublisher<S, W, B, C> {
    /// Shares `publisher`.
    pub fn new(publisher: Publisher<S, W, B, C>) -> Self {
        Self(Mutex::new(publisher))
    }

    /// See [`Publisher::publish`].
    pub fn publish(&self, payload: &[u8]) -> Result<Receipt, PublishError<W::Error>> {
        self.lock().publish(payload)
    }

    /// The publisher itself, for its other calls. Other threads wait meanwhile.
    pub fn lock(&self) -> MutexGuard<'_, Publisher<S, W, B, C>> {
        unpoisoned(self.0.lock())
    }
}
