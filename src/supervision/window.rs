//! The state machine's window: one bit for each of the newest statuses, the newest lowest.

/// Room for a window.
pub trait Window: Copy + PartialEq {
    #[doc(hidden)]
    const EMPTY: Self;
    #[doc(hidden)]
    const FULL: Self;
    /// The most statuses that it holds.
    const LONGEST: u8;

    /// Adds a bit, forgets all but the newest `keep`, and counts those.
    #[doc(hidden)]
    fn push(&mut self, bit: bool, keep: u8) -> u32;
}

impl Window for u16 {
    const EMPTY: Self = 0;
    const FULL: Self = Self::MAX;
    const LONGEST: u8 = 16;

    /// A loop is half the code of `count_ones` on a core without that instruction.
    #[inline(never)]
    fn push(&mut self, bit: bool, keep: u8) -> u32 {
        let mut bits = (u32::from(*self) << 1 | u32::from(bit)) & !(u32::MAX << (keep & 31));
        *self = bits as u16;
        let mut count = 0;
        while bits != 0 {
            (count, bits) = (count + (bits & 1), bits >> 1);
        }
        count
    }
}

impl Window for u32 {
    const EMPTY: Self = 0;
    const FULL: Self = Self::MAX;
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
    const FULL: Self = [u32::MAX; _];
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
