//! Everything that turns a C argument into a Rust value. Each function here asks that the pointer
//! is NULL or is valid for its type and length, for as long as the result is used.

use super::nros_safety_result;
use crate::Error;
use crate::error::require;
use core::ptr::slice_from_raw_parts_mut;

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

/// The same, for an output that may be NULL, in which case `spare` takes its place.
#[cfg(feature = "safety-e2e")]
#[inline(always)]
pub(super) unsafe fn optional<T: Copy>(pointer: *mut T, spare: &mut T) -> Result<&mut T, Error> {
    // SAFETY: passed on to the caller.
    if pointer.is_null() { Ok(spare) } else { unsafe { preset(pointer, *spare) } }
}

/// NULL with length 0 is empty. No array is longer than `isize::MAX` bytes, so a length beyond
/// that is cut to one that is still above every limit.
#[inline(always)]
fn slice_pointer<T>(pointer: *const T, len: usize) -> Result<*mut [T], Error> {
    #[cfg_attr(feature = "std", cold, inline(never))]
    #[cfg_attr(not(feature = "std"), inline(always))]
    fn unusual<T>(pointer: *const T, len: usize) -> Result<*mut [T], Error> {
        let start = if len == 0 && pointer.is_null() { core::ptr::dangling() } else { pointer };
        check(start)?;
        Ok(slice_from_raw_parts_mut(
            start.cast_mut(),
            len.min(isize::MAX as usize / size_of::<T>()),
        ))
    }
    // Predicted branches are quicker than the selects above, but take more code.
    if cfg!(feature = "std")
        && check(pointer).is_ok()
        && len <= isize::MAX as usize / size_of::<T>()
    {
        return Ok(slice_from_raw_parts_mut(pointer.cast_mut(), len));
    }
    unusual(pointer, len)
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

#[cfg(feature = "safety-e2e")]
#[inline(always)]
pub(super) fn flag(value: u8, otherwise: Error) -> Result<bool, Error> {
    require(value <= 1, otherwise).map(|()| value == 1)
}

/// Writes a whole text and a NUL, or nothing. `len` gets the text's length either way.
#[cfg(feature = "safety-e2e")]
pub(super) unsafe fn text(
    buffer: *mut core::ffi::c_char,
    capacity: usize,
    len: *mut usize,
    write: &dyn Fn(&mut crate::text::Text),
) -> Result<(), Error> {
    let mut spare = 0;
    // SAFETY: passed on to the caller.
    let (len, buffer) =
        unsafe { (optional(len, &mut spare)?, slice_mut(buffer.cast::<u8>(), capacity)?) };
    *len = crate::text::Text::measure(write);
    let (nul, text) =
        buffer.get_mut(..=*len).and_then(<[u8]>::split_last_mut).ok_or(Error::BufferTooSmall)?;
    write(&mut crate::text::Text::new(text));
    *nul = 0;
    Ok(())
}

#[cfg(feature = "safety-e2e")]
#[inline(always)]
pub(super) unsafe fn array_mut<'a, const N: usize>(
    pointer: *mut u8,
) -> Result<&'a mut [u8; N], Error> {
    // SAFETY: as in `input`.
    check(pointer).map(|()| unsafe { &mut *pointer.cast() })
}
