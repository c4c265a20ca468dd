//! Counters that wrap.

/// The values of a counter: 0 to `top`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub top: u32,
}

impl Ring {
    #[inline(always)]
    pub const fn successor(self, counter: u32) -> u32 {
        if counter == self.top { 0 } else { counter + 1 }
    }

    /// How many steps lead from one value to the other.
    #[inline(always)]
    pub const fn distance(self, from: u32, to: u32) -> u32 {
        to.wrapping_sub(from).wrapping_add(if to < from { self.top.wrapping_add(1) } else { 0 })
    }
}

/// What a counter is stored in.
pub(crate) trait Word: Copy + PartialEq + Into<u32> {
    const ZERO: Self;
    fn narrow(counter: u32) -> Self;
}

impl Word for u32 {
    const ZERO: Self = 0;

    #[inline(always)]
    fn narrow(counter: u32) -> Self {
        counter
    }
}
