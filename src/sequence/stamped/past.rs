//! What a sender sent before its present stretch.

use super::ERA_NS;
use super::stretch::{Point, Stretch};

const STRETCHES: usize = 5;
const MARKS: usize = 12;

/// What is known of a message's place, the strongest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Seen {
    /// It lies on no stretch.
    Never,
    /// It lies where a stretch may have reached unheard.
    Nearly,
    /// It is a copy, or the sender's clock has come by here again.
    Undated,
    /// It lies among dated stretches that were merged.
    Merged,
    /// It is a copy.
    Dated,
}

impl Seen {
    pub fn on(stretch: &Stretch, point: Point) -> Self {
        match (stretch.holds(point), stretch.is_dated, stretch.is_merged()) {
            (true, true, false) => Self::Dated,
            (true, true, true) => Self::Merged,
            (true, false, _) => Self::Undated,
            _ if stretch.borders(point) => Self::Nearly,
            _ => Self::Never,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Past {
    /// The oldest first.
    stretches: [Stretch; STRETCHES],
    /// Fingerprints of the messages at which the latest stretches ended and began.
    ends: [u32; MARKS],
    openings: [u16; MARKS],
    len: u8,
    marked: u8,
}

impl Past {
    pub const NONE: Self =
        Self { stretches: [Stretch::NONE; _], ends: [0; _], openings: [0; _], len: 0, marked: 0 };

    pub fn clear(&mut self) {
        (self.len, self.marked) = (0, 0);
    }

    pub fn stretches(&self) -> &[Stretch] {
        self.stretches.get(..self.len.into()).unwrap_or_default()
    }

    pub fn seen(&self, point: Point) -> Seen {
        self.stretches().iter().map(|stretch| Seen::on(stretch, point)).fold(Seen::Never, Ord::max)
    }

    /// Whether a line that rises from `point` can run into a dated stretch.
    pub fn lies_ahead_of(&self, point: Point) -> bool {
        self.stretches().iter().any(|stretch| {
            stretch.is_dated
                && stretch.last_counter > point.counter
                && stretch.last_ns >= point.stamp_ns
        })
    }

    /// Notes that the stream broke off at `end`, and went on with the message `opening`.
    pub fn mark(&mut self, end: u32, opening: u32) {
        // Past the first round the count stays in the second, so that it also says "full".
        let index = usize::from(self.marked).checked_sub(MARKS).unwrap_or(self.marked.into());
        if let Some(places) = self.ends.get_mut(index).zip(self.openings.get_mut(index)) {
            (*places.0, *places.1) = (end, opening as u16);
        }
        self.marked =
            if usize::from(self.marked) + 1 == 2 * MARKS { MARKS as u8 } else { self.marked + 1 };
    }

    pub fn has_ended_at(&self, end: u32) -> bool {
        self.ends.iter().take(self.marked.into()).any(|&known| known == end)
    }

    pub fn has_opened_with(&self, opening: u32) -> bool {
        self.openings.iter().take(self.marked.into()).any(|&known| known == opening as u16)
    }

    /// Adds a stretch that has ended. The sender's clock now reads `stamp_ns`.
    pub fn push(&mut self, stretch: &Stretch, stamp_ns: i64) {
        if usize::from(self.len) == STRETCHES {
            self.make_room(stamp_ns);
        }
        if let Some(place) = self.stretches.get_mut(usize::from(self.len)) {
            *place = *stretch;
            self.len += 1;
        }
    }

    /// Merges the oldest two of one era, unless their box would lie in the sender's way. If there
    /// are none, forgets the shortest, which is typically one wild reading.
    fn make_room(&mut self, stamp_ns: i64) {
        let stretches = &mut self.stretches;
        let mut freed = None;
        'search: for later in 1..STRETCHES {
            for earlier in 0..later {
                let (a, b) = (&stretches[earlier], &stretches[later]);
                let both = a.merged(b);
                let straddles = a.distance_ns(b) > 0
                    && (a.last_ns.min(b.last_ns)..a.first_ns.max(b.first_ns)).contains(&stamp_ns);
                if a.is_dated == b.is_dated && a.distance_ns(b) < ERA_NS && !straddles {
                    (stretches[earlier], freed) = (both, Some(later));
                    break 'search;
                }
            }
        }
        let shortest = || (0..STRETCHES).min_by_key(|&index| stretches[index].len());
        for index in freed.or_else(shortest).unwrap_or(0)..STRETCHES - 1 {
            stretches[index] = stretches[index + 1];
        }
        self.len -= 1;
    }
}
