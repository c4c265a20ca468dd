//! The one check for loops and copies, in every format that has a counter and no stamp.

use super::ring::{Ring, Word};
use crate::Status;

/// With a counter of 16 bits or more, none of this many frames is usable twice.
const REMEMBERED: u32 = 64;
/// A loop that loses this many frames at either end is still the same loop.
const FRAYED: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
enum Jump {
    /// No intact frame has come yet.
    Unheard,
    None,
    Once,
    /// The jump has happened again, and the counter has not left the loop since.
    Twice,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Loops<W: Word> {
    /// The counter of the last intact frame, and of the last usable one.
    previous: W,
    newest: W::Newest,
    from: W,
    to: W,
    jump: Jump,
    /// How often the counter has gone past `from` since the jump, and before it. A loop that is longer
    /// than the counter's range does that equally often in each pass.
    rounds: u8,
    former_rounds: u8,
}

impl<W: Word> Loops<W> {
    pub const NONE: Self = Self {
        previous: W::ZERO,
        newest: W::NO_NEWEST,
        from: W::ZERO,
        to: W::ZERO,
        jump: Jump::Unheard,
        rounds: 0,
        former_rounds: 0,
    };

    /// Whether the frame after this one would go past the start of the last jump.
    #[inline(always)]
    pub fn ends_at(&self, counter: W) -> bool {
        self.jump > Jump::None && counter == self.from
    }

    /// Takes a healthy stream's frames up to `counter`, none of which went past it.
    pub fn catch_up(&mut self, counter: W) {
        self.previous = counter;
        if let Some(newest) = W::newest(&mut self.newest) {
            *newest = Some(counter.into());
        }
    }

    /// Takes an intact frame, and says why it is not new. A step of more than `longest_step` is a
    /// jump. `is_usable` is what the standard says of the frame.
    #[inline(always)]
    pub fn check(
        &mut self,
        ring: &Ring,
        longest_step: u32,
        received: u32,
        is_usable: bool,
    ) -> Option<Status> {
        let counter = W::narrow(received);
        if self.jump == Jump::Unheard {
            (self.previous, self.jump) = (counter, Jump::None);
        }
        let previous = core::mem::replace(&mut self.previous, counter);
        let step = ring.distance(previous.into(), received);
        let is_step = step <= longest_step || !self.note_jump(ring, previous, counter);
        if is_step && ring.distance(previous.into(), self.from.into()) < step {
            self.note_round();
        }
        if self.jump == Jump::Twice {
            return Some(Status::RepeatedRun);
        }

        let newest = W::newest(&mut self.newest).filter(|_| ring.top >= u16::MAX.into())?;
        // Every wide counter starts at 0, so this is what a reboot looks like.
        if step > 1 && received == 0 {
            *newest = None;
        }
        let is_copy = newest.is_some_and(|newest| ring.distance(received, newest) < REMEMBERED);
        if is_usable && !is_copy {
            *newest = Some(received);
        }
        (is_usable && is_copy).then_some(Status::OutOfOrder)
    }

    fn note_round(&mut self) {
        if self.jump == Jump::Twice && self.rounds >= self.former_rounds {
            self.jump = Jump::Once;
        }
        self.rounds = self.rounds.saturating_add(1);
        if self.rounds == u8::MAX {
            self.jump = Jump::None;
        }
    }

    /// A loss inside a loop must not hide it. Gives false for one that counts as a step.
    #[inline(never)]
    fn note_jump(&mut self, ring: &Ring, from: W, to: W) -> bool {
        let distance = |from: W, to: W| ring.distance(from.into(), to.into());
        // How far each end lies after that of the last jump. Just before it is nearly a whole round.
        let (from_moved, to_moved) = (distance(self.from, from), distance(self.to, to));
        let is_near = |moved: u32| (moved <= FRAYED) | (ring.top.wrapping_sub(moved) < FRAYED);
        let is_near = is_near(from_moved) & is_near(to_moved);

        // Two losses at one counter are common enough, so a jump like theirs counts the third time.
        let may_be_loss = distance(from, to) <= FRAYED + 1;

        if self.jump == Jump::None {
            // There is nothing to compare with.
        } else if from_moved | to_moved == 0 {
            let is_loop = (self.rounds == 0 && !may_be_loss) || self.rounds == self.former_rounds;
            self.jump = if is_loop { Jump::Twice } else { Jump::Once };
            self.former_rounds = core::mem::take(&mut self.rounds);
            return true;
        // Where losses or two reboots could look alike, only the very same jump counts.
        } else if is_near
            && ring.top >= u8::MAX.into()
            && to.into() | self.to.into() != 0
            && self.rounds == u8::from((1..=FRAYED).contains(&from_moved))
            && distance(to, from) <= ring.top / 2
        {
            self.to = if to_moved > FRAYED { to } else { self.to };
            self.from = if from_moved <= FRAYED { from } else { self.from };
            (self.jump, self.rounds, self.former_rounds) = (Jump::Twice, 0, 0);
            return true;
        } else if self.jump == Jump::Twice && self.former_rounds > 0 {
            self.rounds = if is_near { 0 } else { self.rounds };
            return is_near;
        } else if self.rounds == 0
            && to_moved <= distance(self.to, self.from)
            && (self.jump == Jump::Twice || to_moved >= distance(self.to, from))
        {
            // It lands inside the last jump's ends.
            return true;
        }
        (self.from, self.to, self.jump) = (from, to, Jump::Once);
        (self.rounds, self.former_rounds) = (0, if may_be_loss { u8::MAX } else { 0 });
        true
    }
}
