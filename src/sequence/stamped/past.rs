//! What a sender sent before its present stretch.

use super::ERA_NS;
use super::stretch::{Point, Stretch};

const STRETCHES: usize = 5;
const ENDS: usize = 11;
const BOOTS: usize = 8;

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
    /// Fingerprints, the newest first: of the messages at which stretches ended, and of the first
    /// that was heard of each boot.
    ends: [u32; ENDS],
    boots: [u32; BOOTS],
    len: u8,
}

impl Past {
    pub const NONE: Self =
        Self { stretches: [Stretch::NONE; _], ends: [0; _], boots: [0; _], len: 0 };

    pub fn clear(&mut self) {
        (self.len, self.ends, self.boots) = (0, [0; _], [0; _]);
    }

    pub fn stretches(&self) -> &[Stretch] {
        self.stretches.get(..self.len.into()).unwrap_or_default()
    }

    pub fn seen(&self, point: Point) -> Seen {
        self.stretches().iter().map(|stretch| Seen::on(stretch, point)).fold(Seen::Never, Ord::max)
    }

    pub fn has_begun_at(&self, point: Point) -> bool {
        self.stretches().iter().any(|stretch| stretch.first() == point)
    }

    /// Whether a line that rises from `point` can run into a dated stretch.
    pub fn lies_ahead_of(&self, point: Point) -> bool {
        self.stretches().iter().any(|stretch| {
            stretch.is_dated
                && stretch.last_counter > point.counter
                && stretch.last_ns >= point.stamp_ns
        })
    }

    pub fn mark_end(&mut self, end: Point) {
        put_first(&mut self.ends, end.fingerprint(0));
    }

    /// Takes 0 for a message that is too far into its run to be a boot's.
    #[inline(never)]
    pub fn mark_boot(&mut self, fingerprint: u32) {
        if fingerprint != 0 {
            put_first(&mut self.boots, fingerprint);
        }
    }

    #[inline(never)]
    pub fn has_ended_at(&self, end: Point) -> bool {
        let fingerprint = end.fingerprint(0);
        self.ends.contains(&fingerprint)
    }

    /// Of the boots before a sender lost its slot, only half of each fingerprint is left.
    #[inline(never)]
    pub fn has_booted_with(&self, fingerprint: u32) -> bool {
        let is_same = |&known: &u32| known == fingerprint || known == fingerprint & 0xffff;
        self.boots.iter().take_while(|&&known| known != 0).any(is_same)
    }

    /// Half of each of the latest boots' fingerprints.
    pub fn latest_boots<const N: usize>(&self) -> [u16; N] {
        core::array::from_fn(|index| self.boots.get(index).map_or(0, |&boot| boot as u16))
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
    /// are none, forgets the shortest, which is typically one wild reading, and dated runs last.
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
        let worth = |stretch: &Stretch| (stretch.is_dated && stretch.len() > 0, stretch.len());
        let shortest = || (0..STRETCHES).min_by_key(|&index| worth(&stretches[index]));
        for index in freed.or_else(shortest).unwrap_or(0)..STRETCHES - 1 {
            stretches[index] = stretches[index + 1];
        }
        self.len -= 1;
    }
}

/// Keeps the latest marks, each once.
fn put_first(marks: &mut [u32], mark: u32) {
    let mut moving = mark;
    for place in marks {
        moving = core::mem::replace(place, moving);
        if moving == mark {
            break;
        }
    }
}
