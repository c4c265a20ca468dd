//! The state machine's window: one bit for each of the newest statuses, the newest lowest.

/// Room for a window.
pub trait Window: Copy {
    #[doc(hidden)]
    const EMPTY: Self;
    /// The most statuses that it holds.
    const LONGEST: u8;

    /// Adds a bit, forgets all but the newest `keep`, and counts those.
    #[doc(hidden)]
    fn push(&mut self, bit: bool, keep: u8) -> u32;
}

impl Window for u32 {
    const EMPTY: Self = 0;
    const LONGEST: u8 = 32;

    #[inline(always)]
    fn push(&mut self, bit: bool, keep: u8) -> u32 {
        *self = (*self << 1 | u32::from(bit)) & !u32::MAX.checked_shl(keep.into()).unwrap_or(0);
        self.count_ones()
    }
}

/// Room for the longest window that AUTOSAR allows.
pub(crate) type WideWindow = [u32; 8];

impl Window for WideWindow {
    const EMPTY: Self = [0; _];
    const LONGEST: u8 = u8::MAX;

    fn push(&mut self, mut bit: bool, mut keep: u8) -> u32 {
        let mut count = 0;
        for word in self {
            let carry = *word >> 31 == 1;
            count += word.push(bit, keep);
            (bit, keep) = (carry, keep.saturating_sub(32));
        }
        count
    }
}
