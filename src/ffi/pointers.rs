//! Everything that turns a C argument into a Rust value. Each function here asks that the pointer
//! is NULL or is valid for its type and length, for as long as the result is used.

use super::names::nros_safety_result;
use crate::error::require;
use crate::{Error, MAX_MESSAGE_LEN};
use core::{hint::cold_path, ptr::slice_from_raw_parts_mut};

/// Runs the body of a call, and turns its outcome into a result.
#[inline(always)]
pub(super) fn call(body: impl FnOnce() -> Result<(), Error>) -> nros_safety_result {
    body().map_or_else(|error| error as nros_safety_result, |()| 0)
}

#[inline(always)]
pub(super) fn check<T>(pointer: *const T) -> Result<(), Error> {
    require(!pointer.is_null(), Error::NullPointer)?;
    require(pointer.is_aligned(), Error::MisalignedPointer)
}

/// An input for which every bit pattern is a value.
#[inline(always)]
pub(super) unsafe fn input<'a, T>(pointer: *const T) -> Result<&'a T, Error> {
    // SAFETY: not NULL and aligned, and the caller vouches for the rest.
    check(pointer).map(|()| unsafe { &*pointer })
}

#[inline(always)]
pub(super) unsafe fn put<T>(pointer: *mut T, value: T) -> Result<(), Error> {
    // SAFETY: as in `input`; the old contents are not read.
    check(pointer).map(|()| unsafe { pointer.write(value) })
}

/// An output that is written on every path: `value` until the call knows better.
#[inline(always)]
pub(super) unsafe fn preset<'a, T>(pointer: *mut T, value: T) -> Result<&'a mut T, Error> {
    // SAFETY: `put` has checked the pointer and initialized what it points to.
    unsafe { put(pointer, value).map(|()| &mut *pointer) }
}

/// An output that may be NULL.
#[inline(always)]
pub(super) unsafe fn put_optional<T>(pointer: *mut T, value: T) -> Result<(), Error> {
    if pointer.is_null() { Ok(()) } else { put(pointer, value) }
}

/// NULL with length 0 is empty. A length that no array can have is refused.
#[inline(always)]
fn slice_pointer<T>(pointer: *const T, len: usize) -> Result<*mut [T], Error> {
    require(len <= isize::MAX as usize / size_of::<T>(), Error::BadArgument)?;
    if pointer.is_null() {
        cold_path();
        return require(len == 0, Error::NullPointer).map(|()| &mut [] as _);
    }
    check(pointer).map(|()| slice_from_raw_parts_mut(pointer.cast_mut(), len))
}

/// A message to be sent. One past the limit never becomes a slice, since its length may be wrong.
#[inline(always)]
pub(super) unsafe fn message<'a>(pointer: *const u8, len: usize) -> Result<&'a [u8], Error> {
    require(len <= MAX_MESSAGE_LEN, Error::MessageTooLarge).and_then(|()| slice(pointer, len))
}

#[inline(always)]
pub(super) unsafe fn message_mut<'a>(pointer: *mut u8, len: usize) -> Result<&'a mut [u8], Error> {
    require(len <= MAX_MESSAGE_LEN, Error::MessageTooLarge).and_then(|()| slice_mut(pointer, len))
}

#[inline(always)]
pub(super) unsafe fn slice<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T], Error> {
    // SAFETY: as in `input`.
    slice_pointer(pointer, len).map(|slice| unsafe { &*slice })
}

#[inline(always)]
pub(super) unsafe fn slice_mut<'a, T>(pointer: *mut T, len: usize) -> Result<&'a mut [T], Error> {
    // SAFETY: as in `input`.
    slice_pointer(pointer, len).map(|slice| unsafe { &mut *slice })
}

#[inline(always)]
pub(super) fn flag(value: u8, otherwise: Error) -> Result<bool, Error> {
    require(value <= 1, otherwise).map(|()| value == 1)
}

/// A one-byte enum that has been in C's hands, so that it may hold anything.
#[inline(always)]
pub(super) unsafe fn byte<T>(field: *const T, parse: fn(u8) -> Option<T>) -> Result<T, Error> {
    parse(field.cast::<u8>().read()).ok_or(Error::BadArgument)
}

/// Writes a whole text and a NUL, or nothing. `len` gets the text's length either way.
#[cfg(feature = "safety-e2e")]
pub(super) unsafe fn put_text(
    buffer: *mut core::ffi::c_char,
    capacity: usize,
    len: *mut usize,
    write: &dyn Fn(&mut crate::text::Text),
) -> Result<(), Error> {
    let needed = crate::text::Text::measure(write);
    let buffer = slice_mut(buffer.cast::<u8>(), capacity.min(needed.saturating_add(1)))?;
    put_optional(len, needed)?;
    let (nul, text) =
        buffer.get_mut(..=needed).and_then(<[u8]>::split_last_mut).ok_or(Error::BufferTooSmall)?;
    write(&mut crate::text::Text::new(text));
    *nul = 0;
    Ok(())
}

#[inline(always)]
pub(super) unsafe fn array_mut<'a, const N: usize>(
    pointer: *mut u8,
) -> Result<&'a mut [u8; N], Error> {
    // SAFETY: as in `input`.
    check(pointer).map(|()| unsafe { &mut *pointer.cast() })
}

/// C's pointers, on their way to one of the library's threads.
#[derive(Clone, Copy)]
pub(super) struct Sent<T>(pub T);

// SAFETY: the header's contract says which threads use what a caller has lent.
unsafe impl<T> Send for Sent<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Sent<T> {}

impl<T> Sent<T> {
    /// Unlike the field, this makes a closure capture the whole.
    pub fn get(self) -> T {
        self.0
    }
}
