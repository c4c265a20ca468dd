//! A thread that runs rate monitors.

use super::{Alert, Metrics, RateConfig, RateMonitor};
use crate::Error;
use crate::error::require;
use crate::sync::{Duty, Lock, Process, Refuse, Signal};
use crate::time::{Clock, SystemClock};
use core::borrow::Borrow;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
use std::thread::{self, JoinHandle, ThreadId};
use std::{boxed::Box, sync::Arc, vec::Vec};

struct Watch {
    metrics: Box<dyn Borrow<Metrics> + Send>,
    monitor: RateMonitor,
}

impl Watch {
    fn is_of(&self, metrics: &Metrics) -> bool {
        core::ptr::eq((*self.metrics).borrow(), metrics)
    }
}

struct Shared {
    watches: Lock<Vec<Watch>>,
    stopped: AtomicBool,
    wake: Signal,
    duty: Duty,
}

/// Polls a [`RateMonitor`] for each of any number of subscribers, and calls back with each alert.
/// Dropping it stops it.
pub struct MonitorThread {
    shared: Arc<Shared>,
    thread: ThreadId,
    process: Process,
    /// Held during the join, so that a second stop waits too.
    handle: Lock<Option<JoinHandle<()>>>,
}

impl MonitorThread {
    /// Starts watching `metrics`, typically an `Arc` that a subscriber borrows from.
    pub fn start(
        metrics: impl Borrow<Metrics> + Send + 'static,
        config: &RateConfig,
        on_alert: impl FnMut(&Alert) + Send + 'static,
    ) -> Result<Self, Error> {
        let shared = Arc::new(Shared {
            watches: Lock::new(Vec::new()),
            stopped: false.into(),
            wake: Signal::default(),
            duty: Duty::new(),
        });
        shared.watch(Box::new(metrics), config)?;
        let theirs = shared.clone();
        let spawned =
            thread::Builder::new().name("nros-monitor".into()).spawn(move || theirs.run(on_alert));
        let handle = spawned.map_err(|_| Error::OutOfResources)?;
        Ok(Self {
            shared,
            thread: handle.thread().id(),
            process: Process::current(),
            handle: Lock::new(Some(handle)),
        })
    }

    /// Watches one more subscriber, with thresholds of its own. An alert names its topic.
    pub fn watch(
        &self,
        metrics: impl Borrow<Metrics> + Send + 'static,
        config: &RateConfig,
    ) -> Result<(), Error> {
        self.process.check()?;
        require(!self.shared.stopped.load(Relaxed), Error::Stopped)?;
        self.shared.watch(Box::new(metrics), config)
    }

    /// Lets go of a subscriber's metrics. An alert that was raised just before may still come.
    pub fn unwatch(&self, metrics: &Metrics) -> Result<(), Error> {
        self.process.check()?;
        self.shared.watches.lock().map(|mut watches| watches.retain(|watch| !watch.is_of(metrics)))
    }

    /// Stops the thread. Once this returns, no callback runs but one that called it.
    pub fn stop(&self) {
        self.shared.stopped.store(true, Relaxed);
        if self.process.check().is_err() {
            return core::mem::forget(self.handle.lock().map(|mut handle| handle.take()));
        }
        // Through the lock, so that the thread has either seen the flag or will hear the signal.
        drop(self.shared.watches.lock());
        self.shared.wake.notify();
        if !self.is_own_thread() {
            _ = self.shared.duty.wait_out(Duration::MAX, Refuse::Thread);
            drop(self.handle.lock().map(|mut handle| handle.take().map(JoinHandle::join)));
        }
    }

    /// Lets no further callback start, and waits for the one that runs. That callback itself, and
    /// a caller that it waits for, get [`Error::Busy`].
    #[cfg(feature = "ffi")]
    pub(crate) fn silence(&self) -> Result<(), Error> {
        require(!self.is_own_thread(), Error::Busy)?;
        self.shared.stopped.store(true, Relaxed);
        // A forked child has no thread to wait for.
        let wait = |()| self.shared.duty.wait_out(Duration::MAX, Refuse::Waiter);
        self.process.check().map_or(Ok(()), wait)
    }

    fn is_own_thread(&self) -> bool {
        self.thread == thread::current().id()
    }
}

impl Shared {
    fn watch(
        &self,
        metrics: Box<dyn Borrow<Metrics> + Send>,
        config: &RateConfig,
    ) -> Result<(), Error> {
        let (mut watches, own) = (self.watches.lock()?, (*metrics).borrow());
        require(!watches.iter().any(|watch| watch.is_of(own)), Error::InUse)?;
        let monitor = RateMonitor::new(config, &own.snapshot(), SystemClock.monotonic_ns())?;
        watches.push(Watch { metrics, monitor });
        self.wake.notify();
        Ok(())
    }

    fn run(&self, mut on_alert: impl FnMut(&Alert)) {
        let mut next = 0;
        while let Some(mut watches) =
            self.watches.lock().ok().filter(|_| !self.stopped.load(Relaxed))
        {
            let now_ns = SystemClock.monotonic_ns();
            let remaining_ns = |watch: &Watch| watch.monitor.remaining_ns(now_ns);
            let in_turn = (next..watches.len()).chain(0..next.min(watches.len()));
            let Some(index) = { in_turn }.find(|&index| remaining_ns(&watches[index]) == 0) else {
                let limit = watches.iter().map(remaining_ns).min().map(Duration::from_nanos);
                self.wake.wait(watches, limit);
                continue;
            };
            let Watch { metrics, monitor } = &mut watches[index];
            let (snapshot, mut ending) = ((**metrics).borrow().snapshot(), monitor.clone());
            monitor.poll(&snapshot, now_ns, |_| ());
            // The callback runs on copies, so that it may watch and unwatch.
            drop(watches);
            ending.poll(&snapshot, now_ns, |alert| {
                // Before the flag is read, so that a stop is either seen or waits for the shift.
                let _shift = self.duty.begin();
                if !self.stopped.load(Relaxed) {
                    // The panic hook reports a panic in the callback; the watch goes on.
                    drop(std::panic::catch_unwind(AssertUnwindSafe(|| on_alert(alert))));
                }
            });
            next = index + 1;
        }
    }
}

impl core::fmt::Debug for MonitorThread {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.debug_tuple("MonitorThread").field(&self.thread).finish()
    }
}

impl Drop for MonitorThread {
    fn drop(&mut self) {
        self.stop();
    }
}
