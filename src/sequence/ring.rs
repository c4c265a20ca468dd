//! Counters that wrap.

/// The values of a counter: 0 to `top`, in steps of `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Ring {
    /// The highest value.
    pub top: u32,
    /// What each message adds. Only a counter of up to 8 bits may have another step than 1. With
    /// 0 there is no counter, and each message counts as the next.
    pub step: u32,
}

impl Ring {
    pub(crate) const fn up_to(top: u32) -> Self {
        Self { top, step: 1 }
    }

    #[inline(always)]
    pub(crate) const fn successor(self, counter: u32) -> u32 {
        let next = counter.wrapping_add(self.step);
        if next > self.top { next.wrapping_sub(self.top).wrapping_sub(1) } else { next }
    }

    /// The same, in fewer instructions where the ring is a constant.
    #[inline(always)]
    pub(crate) const fn known_successor(self, counter: u32) -> u32 {
        if self.step == 1 && self.top & self.top.wrapping_add(1) == 0 {
            counter.wrapping_add(1) & self.top
        } else {
            self.successor(counter)
        }
    }

    /// The value that 0 follows.
    #[inline(always)]
    pub(crate) const fn before_zero(self) -> u32 {
        self.top.wrapping_sub(self.step).wrapping_add(1)
    }

    /// How many steps lead from one value to the other: more than `top` if none do.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    pub(crate) const fn distance(&self, mut from: u32, to: u32) -> u32 {
        if self.step == 1 {
            return to.wrapping_sub(from).wrapping_add(if to < from {
                self.top.wrapping_add(1)
            } else {
                0
            });
        }
        let mut steps = (self.step == 0) as u32;
        while from != to && steps <= self.top {
            (from, steps) = (self.successor(from), steps + 1);
        }
        steps
    }
}

/// What a counter is stored in.
pub(crate) trait Word: Copy + PartialEq + Into<u32> {
    const ZERO: Self;
    /// Room for one more counter, where it is wide enough to tell a copy from a jump.
    type Newest: Copy + core::fmt::Debug;
    const NO_NEWEST: Self::Newest;

    fn narrow(counter: u32) -> Self;
    fn newest(room: &mut Self::Newest) -> Option<&mut Option<u32>>;
}

impl Word for u8 {
    const ZERO: Self = 0;
    type Newest = ();
    const NO_NEWEST: () = ();

    #[inline(always)]
    fn narrow(counter: u32) -> Self {
        counter as u8
    }

    #[inline(always)]
    fn newest((): &mut ()) -> Option<&mut Option<u32>> {
        None
    }
}

impl Word for u32 {
    const ZERO: Self = 0;
    type Newest = Option<u32>;
    const NO_NEWEST: Option<u32> = None;

    #[inline(always)]
    fn narrow(counter: u32) -> Self {
        counter
    }

    #[inline(always)]
    fn newest(room: &mut Option<u32>) -> Option<&mut Option<u32>> {
        Some(room)
    }
}
