//! Which worker or monitor thread uses which publisher or subscriber. It is kept apart from the
//! objects, whose storage may be uninitialized when the question comes up.

use crate::sync::Lock;
use std::vec::Vec;

pub(super) struct Uses(Vec<(*mut (), *const ())>);

// SAFETY: each pointer is to an object that any thread may call, until it leaves the list.
unsafe impl Send for Uses {}

pub(super) static USES: Lock<Uses> = Lock::new(Uses(Vec::new()));

impl Uses {
    pub fn add<U, T>(&mut self, user: *mut U, used: *const T) {
        // The second entry keeps the user listed once what it used has ended.
        self.0.extend([(user.cast(), used.cast()), (user.cast(), core::ptr::null())]);
    }

    /// Whether it uses an object, or is used.
    pub fn has<T>(&self, object: *mut T) -> bool {
        self.0.iter().any(|&(user, used)| user == object.cast() || used.addr() == object.addr())
    }

    pub fn users_of<U, T>(&self, object: *const T) -> impl Iterator<Item = *mut U> {
        self.0.iter().filter(move |entry| entry.1 == object.cast()).map(|entry| entry.0.cast())
    }

    pub fn forget<T>(&mut self, object: *mut T) {
        self.0.retain(|&(user, used)| user != object.cast() && used.addr() != object.addr());
    }
}
