//! What a check finds. A message is usable if it is intact, new, fresh and from the right sender,
//! and valid if, besides, nothing was lost before it. Act on nothing that is not usable.

use super::transport::nros_safety_message;
use crate::ffi::prelude::*;
use crate::{AutosarStatus, CheckStatus, Hint, Status, explain::explain};

/// A verdict that has been in C's hands, so that its enums and bools may hold anything.
#[inline(always)]
pub(crate) unsafe fn checked<'a>(verdict: *const Verdict) -> Result<&'a Verdict> {
    check(verdict)?;
    byte(&raw const (*verdict).status, Status::from_number)?;
    byte(&raw const (*verdict).check_status, CheckStatus::from_number)?;
    byte(&raw const (*verdict).autosar_status, AutosarStatus::from_number)?;
    byte(&raw const (*verdict).hint, Hint::from_number)?;
    let flags = [&raw const (*verdict).duplicate, &raw const (*verdict).has_method];
    flag(flags[0].cast::<u8>().read() | flags[1].cast::<u8>().read(), Error::BadArgument)?;
    // SAFETY: each field that has invalid values has been checked as a byte.
    Ok(unsafe { &*verdict })
}

/// The caller's verdict, set to "not checked".
#[inline(always)]
pub(crate) unsafe fn cleared<'a>(verdict: *mut Verdict) -> Result<&'a mut Verdict> {
    check(verdict).map(|()| clear(verdict))
}

#[inline(always)]
pub(crate) unsafe fn clear<'a>(verdict: *mut Verdict) -> &'a mut Verdict {
    if cfg!(feature = "std") {
        verdict.write(Verdict::default());
    } else {
        // Plain stores become a call to memset, and a build for size unrolls no loop.
        const { assert!(size_of::<Verdict>() == 11 * 8) };
        macro_rules! clear {
            ($($word:literal)*) => {$(verdict.cast::<u64>().add($word).write_volatile(0);)*};
        }
        // SAFETY: a verdict is a whole number of aligned words, and all zeros is its default.
        unsafe {
            clear!(0 1 2 3 4 5 6 7 8 9 10);
        }
    }
    &mut *verdict
}

/// The body of every validate call.
#[inline(always)]
pub(crate) unsafe fn validate<S: State<Value: Validate>>(
    receiver: *mut S,
    message: nros_safety_message,
    now_ns: i64,
    verdict: *mut Verdict,
) -> Result {
    let (verdict, receiver) = (cleared(verdict)?, state::exclusive(receiver)?);
    match message.load()? {
        Ok(message) => receiver.validate_arrival(message, &Arrival::at(now_ns), None, verdict),
        Err(len) => receiver.note_too_large(len, verdict),
    }
    Ok(())
}

export!(
    /// Whether the payload may be used. False for NULL.
    pub unsafe extern "C" fn nros_safety_verdict_is_usable(verdict: *const Verdict) -> bool {
        checked(verdict).is_ok_and(Verdict::is_usable)
    }

    /// Whether the payload may be used and nothing was lost before it. False for NULL.
    pub unsafe extern "C" fn nros_safety_verdict_is_valid(verdict: *const Verdict) -> bool {
        checked(verdict).is_ok_and(Verdict::is_valid)
    }

    /// Writes the verdict as a sentence, with what was expected and what came.
    /// NROS_SAFETY_SENTENCE_CAPACITY bytes hold any.
    fn nros_safety_verdict_explain(
        verdict: *const Verdict,
        buffer: *mut c_char,
        capacity: usize,
        len: *mut usize,
    ) {
        let verdict = checked(verdict)?;
        put_text(buffer, capacity, len, &|text| explain(verdict, ChannelState::Disabled, text))
    }

    /// The name of a nros_safety_status, such as "crc_failure".
    pub extern "C" fn nros_safety_status_name(status: u32) -> *const c_char {
        name_of(status, Status::from_number)
    }

    /// The name of a nros_safety_check_status.
    pub extern "C" fn nros_safety_check_status_name(check_status: u32) -> *const c_char {
        name_of(check_status, CheckStatus::from_number)
    }

    /// The name of a nros_safety_autosar_status.
    pub extern "C" fn nros_safety_autosar_status_name(autosar_status: u32) -> *const c_char {
        name_of(autosar_status, AutosarStatus::from_number)
    }
);
