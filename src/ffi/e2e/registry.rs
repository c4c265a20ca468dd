//! The workers and monitor threads that exist, so that what they use can be found without reading
//! storage that may be uninitialized.

use super::monitor_thread::nros_safety_monitor_thread;
use super::publisher::nros_safety_publisher;
use super::worker::nros_safety_worker;
use crate::sync::Lock;
use std::vec::Vec;

pub(super) struct Registry {
    pub workers: Vec<(*mut nros_safety_publisher, *mut nros_safety_worker)>,
    pub monitors: Vec<*mut nros_safety_monitor_thread>,
}

// SAFETY: each pointer is to an object that any thread may call, until it leaves the registry.
unsafe impl Send for Registry {}

pub(super) static REGISTRY: Lock<Registry> =
    Lock::new(Registry { workers: Vec::new(), monitors: Vec::new() });

impl Registry {
    pub fn worker_of(
        &self,
        publisher: *mut nros_safety_publisher,
    ) -> Option<*mut nros_safety_worker> {
        self.workers.iter().find(|entry| entry.0 == publisher).map(|entry| entry.1)
    }
}
