//! A thread that runs a rate monitor.

use super::unpoisoned;
use crate::Error;
use crate::supervision::{Alert, Metrics, RateConfig, RateMonitor};
use crate::time::{Clock, SystemClock};
use core::borrow::Borrow;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle, Thread};

/// Polls a [`RateMonitor`] at its interval and calls back with each alert. Dropping it stops it.
#[derive(Debug)]
pub struct MonitorThread {
    stopped: Arc<AtomicBool>,
    thread: Thread,
    /// Held during the join, so that a second stop waits too.
    handle: Mutex<Option<JoinHandle<()>>>,
}

impl MonitorThread {
    /// Starts watching `metrics`, typically an `Arc` that a subscriber borrows from.
    pub fn start(
        metrics: impl Borrow<Metrics> + Send + 'static,
        config: &RateConfig,
        mut on_alert: impl FnMut(&Alert) + Send + 'static,
    ) -> Result<Self, Error> {
        let mut monitor =
            RateMonitor::new(config, &metrics.borrow().snapshot(), SystemClock.monotonic_ns())?;
        let stopped = Arc::new(AtomicBool::new(false));
        let theirs = stopped.clone();
        let run = move || {
            while !theirs.load(Relaxed) {
                monitor.poll(&metrics.borrow().snapshot(), SystemClock.monotonic_ns(), |alert| {
                    if !theirs.load(Relaxed) {
                        // The panic hook reports a panic in the callback; the watch goes on.
                        drop(std::panic::catch_unwind(AssertUnwindSafe(|| on_alert(alert))));
                    }
                });
                thread::park_timeout(Duration::from_nanos(
                    monitor.remaining_ns(SystemClock.monotonic_ns()),
                ));
            }
        };
        let handle = thread::Builder::new()
            .name("nros-monitor".into())
            .spawn(run)
            .map_err(|_| Error::OutOfResources)?;
        Ok(Self { stopped, thread: handle.thread().clone(), handle: Mutex::new(Some(handle)) })
    }

    /// Stops the thread. Once this returns, no callback runs but one that called it.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
        self.thread.unpark();
        if !self.is_own_thread() {
            let mut handle = unpoisoned(self.handle.lock());
            drop(handle.take().map(JoinHandle::join));
        }
    }

    pub(crate) fn is_own_thread(&self) -> bool {
        self.thread.id() == thread::current().id()
    }
}

impl Drop for MonitorThread {
    fn drop(&mut self) {
        self.stop();
    }
}
