//! Results, and their names.

use super::export::export;
use crate::Error;
use crate::named::CNamed;
use core::ffi::{CStr, c_char};

pub type nros_safety_result = u32;

/// The name of a one-byte constant, or "unknown".
pub(super) fn name_of<T: CNamed>(number: u32, from_number: fn(u8) -> Option<T>) -> *const c_char {
    u8::try_from(number).ok().and_then(from_number).map_or(UNKNOWN, T::c_name)
}

fn text_of(result: u32, of_ok: &CStr, of_error: fn(Error) -> *const c_char) -> *const c_char {
    if result == 0 { of_ok.as_ptr() } else { Error::from_number(result).map_or(UNKNOWN, of_error) }
}

const UNKNOWN: *const c_char = c"unknown".as_ptr();

export!(
    /// The result's name, such as "bad_max_age_ns", or "unknown". Like every name, it is a static
    /// string and never NULL.
    pub extern "C" fn nros_safety_result_name(result: nros_safety_result) -> *const c_char {
        text_of(result, c"ok", Error::c_name)
    }

    /// What the result means, as a sentence.
    pub extern "C" fn nros_safety_result_meaning(result: nros_safety_result) -> *const c_char {
        text_of(result, c"The call did its work.", Error::c_meaning)
    }

    /// The version of the library that is linked, such as "0.2.0".
    pub extern "C" fn nros_safety_version() -> *const c_char {
        concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
    }
);
