//! The table of senders, in the caller's slots. Each slot also heads one chain of a hash table, and
//! has its place in a queue by silence, so no message costs more in a large table than in a small.

use super::track::Track;

/// The most slots that a receiver's table may have.
pub const MAX_SOURCES: usize = 65_535;

/// A source ID or a GID.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SenderId([usize; Self::WORDS]);

impl From<u16> for SenderId {
    #[inline(always)]
    fn from(source_id: u16) -> Self {
        Self(core::array::from_fn(|word| if word == 0 { source_id.into() } else { 0 }))
    }
}

impl From<[u8; 16]> for SenderId {
    #[inline(always)]
    fn from(gid: [u8; 16]) -> Self {
        Self(core::array::from_fn(|word| usize::from_ne_bytes(gid.as_chunks().0[word])))
    }
}

impl SenderId {
    const WORDS: usize = 16 / size_of::<usize>();

    /// `==` on arrays would call `memcmp`.
    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        (0..Self::WORDS).all(|word| self.0[word] == other.0[word])
    }

    #[inline(always)]
    pub(super) fn hash(&self) -> u32 {
        const GOLDEN_RATIO: usize = (0x9e37_79b9_7f4a_7c15_u64 >> (64 - usize::BITS)) as usize;
        let mix = |hash: usize, word: &usize| {
            (hash.rotate_left(usize::BITS / 2) ^ word).wrapping_mul(GOLDEN_RATIO)
        };
        (mix(self.0.iter().fold(0, mix), &0) >> (usize::BITS - 32)) as u32
    }
}

/// A slot's number, counted from 1 so that all zeros is an empty table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link(u16);

impl Link {
    const NONE: Self = Self(0);

    #[inline(always)]
    pub fn slot(self, slots: &mut [Source]) -> Option<&mut Source> {
        slots.get_mut(usize::from(self.0).wrapping_sub(1))
    }
}

/// What a receiver remembers of one sender. Lend it an array of these to follow several.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Source {
    /// The first slot whose sender hashes to this one.
    chain: Link,
    next_in_chain: Link,
    quieter: Link,
    livelier: Link,
    pub(super) id: SenderId,
    pub(super) track: Track,
}

impl Source {
    /// A slot without a sender.
    pub const VACANT: Self = Self {
        chain: Link::NONE,
        next_in_chain: Link::NONE,
        quieter: Link::NONE,
        livelier: Link::NONE,
        id: SenderId([0; _]),
        track: Track::UNHEARD,
    };
}

impl Default for Source {
    fn default() -> Self {
        Self::VACANT
    }
}

/// The table's own state. Every call takes the same slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    /// Slots are handed out in order, and this many have been.
    used: u16,
    pub quietest: Link,
    liveliest: Link,
}

#[inline(always)]
fn home<'s>(slots: &'s mut [Source], id: &SenderId) -> Option<&'s mut Source> {
    slots.get_mut(((id.hash() >> 16) as usize * slots.len()) >> 16)
}

impl Table {
    pub const EMPTY: Self = Self { used: 0, quietest: Link::NONE, liveliest: Link::NONE };

    pub fn clear(&mut self, slots: &mut [Source]) {
        slots.iter_mut().for_each(|slot| slot.chain = Link::NONE);
        *self = Self::EMPTY;
    }

    pub fn in_use<'s>(&self, slots: &'s mut [Source]) -> impl Iterator<Item = &'s mut Source> {
        slots.iter_mut().take(self.used.into())
    }

    /// The slot of the sender that was heard last, if that is `id`.
    #[inline(always)]
    pub fn latest<'s>(&self, slots: &'s mut [Source], id: &SenderId) -> Option<&'s mut Source> {
        self.liveliest.slot(slots).filter(|slot| slot.id.is(id))
    }

    #[inline]
    pub fn find(&self, slots: &mut [Source], id: &SenderId) -> Option<Link> {
        let mut link = home(slots, id)?.chain;
        loop {
            let slot = link.slot(slots)?;
            if slot.id.is(id) {
                return Some(link);
            }
            link = slot.next_in_chain;
        }
    }

    /// Gives `id` a slot that has never been used, if one is left. It starts as the quietest.
    pub fn add(&mut self, slots: &mut [Source], id: &SenderId) -> Option<Link> {
        let link = Link(self.used.checked_add(1)?);
        let slot = link.slot(slots)?;
        (slot.quieter, slot.livelier) = (Link::NONE, self.quietest);
        slot.track.clear(false);
        *self.quietest.slot(slots).map_or(&mut self.liveliest, |next| &mut next.quieter) = link;
        (self.used, self.quietest) = (link.0, link);
        enchain(slots, link, id)
    }

    /// Gives the quietest sender's slot to `id`.
    pub fn hand_over(&mut self, slots: &mut [Source], id: &SenderId) -> Option<Link> {
        let link = self.quietest;
        let slot = link.slot(slots)?;
        slot.track.clear(true);
        let (former, after) = (slot.id, slot.next_in_chain);
        let mut place = &mut home(slots, &former)?.chain;
        while *place != link {
            place = &mut { *place }.slot(slots)?.next_in_chain;
        }
        *place = after;
        enchain(slots, link, id)
    }

    /// Makes this sender the one that was heard last.
    #[inline]
    pub fn hear(&mut self, slots: &mut [Source], link: Link) {
        let Some(slot) = link.slot(slots).filter(|_| link != self.liveliest) else { return };
        let (quieter, livelier) = (slot.quieter, slot.livelier);
        (slot.quieter, slot.livelier) = (self.liveliest, Link::NONE);
        *quieter.slot(slots).map_or(&mut self.quietest, |slot| &mut slot.livelier) = livelier;
        if let Some(slot) = livelier.slot(slots) {
            slot.quieter = quieter;
        }
        if let Some(slot) = core::mem::replace(&mut self.liveliest, link).slot(slots) {
            slot.livelier = link;
        }
    }
}

fn enchain(slots: &mut [Source], link: Link, id: &SenderId) -> Option<Link> {
    let next = core::mem::replace(&mut home(slots, id)?.chain, link);
    let slot = link.slot(slots)?;
    (slot.id, slot.next_in_chain) = (*id, next);
    Some(link)
}
