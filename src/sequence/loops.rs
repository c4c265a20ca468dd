//! The one check for loops and copies, in every format that has a counter and no stamp.

use super::ring::{Ring, Word};
use crate::Status;

/// With a counter of 16 bits or more, none of this many frames is usable twice.
const REMEMBERED: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Jump {
    None,
    /// The counter has stayed between the ends of the jump since it happened.
    Once,
    /// The jump has happened again.
    Twice,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Loops<W> {
    /// The counter of the last intact frame, and of the last usable one.
    previous: W,
    newest: W,
    has_previous: bool,
    has_newest: bool,
    from: W,
    to: W,
    jump: Jump,
}

impl<W: Word> Loops<W> {
    pub const NONE: Self = Self {
        previous: W::ZERO,
        newest: W::ZERO,
        has_previous: false,
        has_newest: false,
        from: W::ZERO,
        to: W::ZERO,
        jump: Jump::None,
    };

    /// Whether the frame after this one would leave the range of the last jump.
    #[inline(always)]
    pub fn ends_at(&self, counter: W) -> bool {
        self.jump != Jump::None && counter == self.from
    }

    /// Takes a healthy stream's frames up to `counter`, none of which left the range.
    pub fn catch_up(&mut self, counter: W) {
        (self.previous, self.newest, self.has_previous, self.has_newest) =
            (counter, counter, true, true);
    }

    /// Takes an intact frame, and says why it is not new. A step of more than `longest_step` is a
    /// jump. `is_usable` is what the standard says of the frame.
    pub fn check(
        &mut self,
        ring: Ring,
        longest_step: u32,
        received: u32,
        is_usable: bool,
    ) -> Option<Status> {
        let counter = W::narrow(received);
        let previous = if self.has_previous { self.previous } else { counter };
        (self.previous, self.has_previous) = (counter, true);
        let step = ring.distance(previous.into(), received);
        let place = |counter: W| ring.distance(self.to.into(), counter.into());
        let is_inside = self.jump != Jump::None && place(counter) <= place(self.from);

        if step <= longest_step {
            self.jump = if is_inside { self.jump } else { Jump::None };
        } else if is_inside && (previous, counter) == (self.from, self.to) {
            self.jump = Jump::Twice;
        } else if !is_inside || (self.jump == Jump::Once && place(counter) < place(previous)) {
            // A jump forwards inside the range is a loss, which must not hide a loop.
            (self.from, self.to, self.jump) = (previous, counter, Jump::Once);
        }
        if self.jump == Jump::Twice {
            return Some(Status::RepeatedRun);
        }

        // Every wide counter starts at 0, so this is what a reboot looks like.
        if step > 1 && received == 0 {
            self.has_newest = false;
        }
        let is_copy = ring.top >= u16::MAX.into()
            && self.has_newest
            && ring.distance(received, self.newest.into()) < REMEMBERED;
        if is_usable && !is_copy {
            (self.newest, self.has_newest) = (counter, true);
        }
        (is_usable && is_copy).then_some(Status::OutOfOrder)
    }
}
