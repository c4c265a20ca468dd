//! A publisher for many threads.

use super::{PublishError, Publisher, Receipt, Writer};
use crate::sync::{Guard, Lock};
use crate::{Protect, time::Clock};

/// A publisher that many threads may call. Stamping, counting and writing are one step, so
/// messages leave in counter order.
#[derive(Debug)]
pub struct SharedPublisher<S, W, B, C>(Lock<Publisher<S, W, B, C>>);

impl<S: Protect, W: Writer, B: AsMut<[u8]>, C: Clock> SharedPublisher<S, W, B, C> {
    /// Shares `publisher`.
    pub fn new(publisher: Publisher<S, W, B, C>) -> Self {
        Self(Lock::new(publisher))
    }

    /// See [`Publisher::publish`].
    pub fn publish(&self, payload: &[u8]) -> Result<Receipt, PublishError<W::Error>> {
        self.0.lock()?.publish(payload)
    }

    /// The publisher itself, for its other calls. Other threads wait meanwhile, and lend this
    /// one their priority. It panics where the wait would never end, as in the transport.
    pub fn lock(&self) -> Guard<'_, Publisher<S, W, B, C>> {
        self.0.lock().expect("the wait for this publisher would never end")
    }
}
