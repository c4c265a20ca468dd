//! For objects that end in any order, or from their own callbacks, as C++'s do.

use super::{monitor_thread, publisher, subscriber_state::nros_safety_subscriber, worker};
use crate::ffi::prelude::*;

export!(
    /// Ends a publisher, a subscriber, a worker or a monitor thread, also from any of its callbacks.
    /// Afterwards its storage may be freed: no callback starts, and the call that made the callback, if it
    /// had no result yet, gives NROS_SAFETY_CLOSED. No other thread of yours may be in a call on it.
    ///
    /// A worker ends as in destroy, but waits for a stuck write. On its own thread it reports what is
    /// queued as NROS_SAFETY_ABANDONED before this returns, and says nothing of a message that is being
    /// written. A publisher is closed, once its worker has finished in the same way; that worker accepts
    /// nothing more, and must still be ended. A subscriber leaves its monitor threads. A callback that waits
    /// for the caller gets NROS_SAFETY_BUSY, but two threads' callbacks must not end each other's thread.
    fn nros_safety_end(object: *mut c_void) {
        // Each `end` checks the tag before it does anything else.
        if let Ok(stored) = state::shared(object.cast::<nros_safety_subscriber>()) {
            stored.reader.end();
            stored.checker.end();
            monitor_thread::unwatch_everywhere(object.cast())?;
            state::unseal(object.cast::<nros_safety_subscriber>()).map(drop)
        } else if state::initialized(object.cast::<publisher::nros_safety_publisher>()).is_ok() {
            worker::halt_user_of(object.cast()).and_then(|()| publisher::end(object.cast()))
        } else if state::initialized(object.cast::<worker::nros_safety_worker>()).is_ok() {
            worker::end(object.cast())
        } else {
            monitor_thread::end(object.cast())
        }
    }
);
