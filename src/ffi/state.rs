//! Rust values in the caller's opaque storage, behind a tag. Each function here asks that the
//! pointer is NULL or points to storage of its type, and that the thread rules are kept.

use super::pointers::check;
use crate::Error;
use crate::error::require;

/// The upper bytes of every tag. The lowest is the type's number.
pub(super) const FAMILY: u32 = 0xe2e5_af00;

/// Every type of state, numbered so that no two share a tag.
pub(crate) enum Kind {
    nros_safety_queue = 1,
    nros_safety_frame_sender,
    nros_safety_frame_receiver,
    nros_safety_attachment_sender,
    nros_safety_attachment_receiver,
    nros_safety_autosar_sender,
    nros_safety_autosar_receiver,
    nros_safety_tick_clock,
    nros_safety_state_machine,
    nros_safety_watchdog,
    nros_safety_rate_monitor,
    nros_safety_publisher,
    nros_safety_subscriber,
    nros_safety_worker,
    nros_safety_monitor_thread,
    nros_safety_channel,
}

pub(crate) trait State {
    type Value;
    const TAG: u32;
    const PLACING: Placing;
}

#[derive(PartialEq)]
pub(crate) enum Placing {
    Opaque,
    Pinned,
}

pub(super) const fn fits<T, Storage>() -> bool {
    size_of::<T>() <= size_of::<Storage>() && align_of::<T>() <= align_of::<Storage>()
}

#[repr(C)]
pub(super) struct Tagged<T> {
    tag: u32,
    /// The low half of the address at which a pinned value was made.
    home: u32,
    value: T,
}

/// Where the value of `storage` goes, initialized or not.
#[inline(always)]
pub(super) unsafe fn place<S: State>(storage: *mut S) -> Result<*mut S::Value, Error> {
    // SAFETY: `export!` asserts that the tagged value fits the storage.
    check(storage).map(|()| unsafe { &raw mut (*storage.cast::<Tagged<S::Value>>()).value })
}

/// Marks the value at `place` as initialized.
#[inline(always)]
pub(super) unsafe fn seal<S: State>(storage: *mut S) {
    let tagged = storage.cast::<Tagged<S::Value>>();
    // SAFETY: `place` has checked the pointer.
    unsafe {
        (*tagged).tag = S::TAG;
        if S::PLACING == Placing::Pinned {
            (*tagged).home = storage.addr() as u32;
        }
    }
}

/// Stores what `make` gives. If it fails, the storage stays as it was.
#[inline(always)]
pub(super) unsafe fn init<S: State>(
    storage: *mut S,
    make: impl FnOnce() -> Result<S::Value, Error>,
) -> Result<(), Error> {
    place(storage)?.write(make()?);
    seal(storage);
    Ok(())
}

#[inline(always)]
pub(super) unsafe fn initialized<S: State>(storage: *const S) -> Result<*mut S::Value, Error> {
    // SAFETY: `place` checks the pointer before the tag is read through it.
    unsafe {
        let value = place(storage.cast_mut())?;
        let tagged = storage.cast::<Tagged<S::Value>>();
        if (*tagged).tag != S::TAG {
            return Err(wrong_tag((*tagged).tag));
        }
        let is_home = S::PLACING == Placing::Opaque || (*tagged).home == storage.addr() as u32;
        require(is_home, Error::StateMoved).map(|()| value)
    }
}

/// The tag of the storage that holds this value.
#[inline(always)]
pub(super) unsafe fn tag_before(value: core::ptr::NonNull<()>) -> u32 {
    // SAFETY: no storage is aligned to more than 8, so every value lies at the same offset.
    unsafe { value.byte_sub(core::mem::offset_of!(Tagged<u64>, value)).cast().read() }
}

#[cold]
fn wrong_tag(tag: u32) -> Error {
    if tag & !0xff == FAMILY { Error::WrongType } else { Error::NotInitialized }
}

#[inline(always)]
pub(super) unsafe fn shared<'a, S: State>(storage: *const S) -> Result<&'a S::Value, Error> {
    // SAFETY: the tag says that `init` has put a value there.
    unsafe { initialized(storage).map(|value| &*value) }
}

#[inline(always)]
pub(super) unsafe fn exclusive<'a, S: State>(storage: *mut S) -> Result<&'a mut S::Value, Error> {
    // SAFETY: as in `shared`; the thread rules give the caller sole access.
    unsafe { initialized(storage).map(|value| &mut *value) }
}

/// Leaves the storage uninitialized, and gives where its value still lies.
pub(super) unsafe fn unseal<S: State>(storage: *mut S) -> Result<*mut S::Value, Error> {
    // SAFETY: as in `exclusive`.
    unsafe { initialized(storage).inspect(|_| (*storage.cast::<Tagged<S::Value>>()).tag = 0) }
}
