//! Rust values in the caller's opaque storage, behind a tag. Each function here asks that the
//! pointer is NULL or points to storage of its type, and that the thread rules are kept.

use super::pointers::check;
use crate::Error;
use crate::error::require;

/// The upper bytes of every tag. The lowest is the type's number.
pub(super) const FAMILY: u32 = 0xe2e5_af00;

/// The number of a type of state. Two types with one number would implement [`Taken`] twice.
#[allow(dead_code)]
pub(crate) struct Kind<const NUMBER: u8>;
#[allow(dead_code)]
pub(crate) trait Taken {}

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

/// Marks the value as initialized, once `place` has checked the pointer.
#[inline(always)]
pub(super) unsafe fn seal<S: State>(storage: *mut S) {
    let tagged = storage.cast::<Tagged<S::Value>>();
    (*tagged).tag = S::TAG;
    if S::PLACING == Placing::Pinned {
        (*tagged).home = storage.addr() as u32;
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
    // `place` checks the pointer before the tag is read through it.
    let (value, tagged) = (place(storage.cast_mut())?, storage.cast::<Tagged<S::Value>>());
    if (*tagged).tag != S::TAG {
        return Err(wrong_tag((*tagged).tag));
    }
    let is_home = S::PLACING == Placing::Opaque || (*tagged).home == storage.addr() as u32;
    require(is_home, Error::StateMoved).map(|()| value)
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
