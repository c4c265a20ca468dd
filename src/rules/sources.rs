//! The table of senders: open addressing in the caller's slots. A slot is never emptied while
//! others are in use, only handed over, so a search may stop at the first vacant one.

use super::sequence::Sequence;
use crate::Error;
use crate::error::require;
use crate::time::elapsed_ns;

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

    /// Where a search among `len` slots starts.
    #[inline(always)]
    fn home(&self, len: usize) -> usize {
        const GOLDEN_RATIO: usize = (0x9e37_79b9_7f4a_7c15_u64 >> (64 - usize::BITS)) as usize;
        let hash = self.0.iter().fold(0, |hash, word| (hash ^ word).wrapping_mul(GOLDEN_RATIO));
        ((hash >> (usize::BITS - 16)) * len) >> 16
    }
}

/// `heard_ns` of a slot without a sender.
const VACANT: i64 = i64::MIN;
/// `heard_ns` of a slot whose sender has not been heard yet.
const RESERVED: i64 = i64::MIN + 1;

/// What a receiver remembers of one sender. Lend it an array of these to follow several.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    id: SenderId,
    pub(super) sequence: Sequence,
    heard_ns: i64,
}

impl Source {
    /// A slot without a sender.
    pub const VACANT: Self =
        Self { id: SenderId([0; _]), sequence: Sequence::UNUSED, heard_ns: VACANT };

    /// When the last usable message came, on the receiver's clock.
    #[inline(always)]
    pub(super) fn heard_ns(&self) -> Option<i64> {
        (self.heard_ns > RESERVED).then_some(self.heard_ns)
    }

    #[inline(always)]
    fn reserve(&mut self, id: &SenderId) {
        (self.id, self.heard_ns) = (*id, RESERVED);
    }

    #[inline(always)]
    pub(super) fn hear(&mut self, now_ns: i64) {
        self.heard_ns = now_ns.max(RESERVED + 1);
    }
}

impl Default for Source {
    fn default() -> Self {
        Self::VACANT
    }
}

#[derive(Debug)]
pub(super) enum Sources<'a> {
    BuiltIn { slot: Source, admits_newcomers: bool },
    Lent { slots: &'a mut [Source], admits_newcomers: bool },
}

impl<'a> Sources<'a> {
    /// Reserves a slot for each allowed sender, so that the list need not be kept or searched.
    #[inline(always)]
    pub fn new<T: Copy + Into<SenderId>>(
        table: Option<&'a mut [Source]>,
        allowed: &[T],
    ) -> Result<Self, Error> {
        let capacity = table.as_ref().map_or(1, |table| table.len());
        require(
            (allowed.len().max(1)..=MAX_SOURCES).contains(&capacity),
            Error::BadSourceCapacity,
        )?;
        let admits_newcomers = allowed.is_empty();
        let mut sources = match table {
            Some(slots) => {
                slots.iter_mut().for_each(|slot| slot.heard_ns = VACANT);
                Self::Lent { slots, admits_newcomers }
            }
            None => Self::BuiltIn { slot: Source::VACANT, admits_newcomers },
        };
        let (slots, _) = sources.slots();
        for &id in allowed {
            let id = id.into();
            if let Err(index) = find(slots, &id)
                && let Some(slot) = slots.get_mut(index)
            {
                slot.reserve(&id);
            }
        }
        Ok(sources)
    }

    /// The slots, and whether a sender without one may get one.
    #[inline(always)]
    pub fn slots(&mut self) -> (&mut [Source], bool) {
        match self {
            Self::BuiltIn { slot, admits_newcomers } => {
                (core::slice::from_mut(slot), *admits_newcomers)
            }
            Self::Lent { slots, admits_newcomers } => (slots, *admits_newcomers),
        }
    }

    pub fn reset(&mut self) {
        let (slots, admits_newcomers) = self.slots();
        for slot in slots.iter_mut().filter(|slot| slot.heard_ns != VACANT) {
            slot.heard_ns = if admits_newcomers { VACANT } else { RESERVED };
        }
    }
}

/// Goes once round the slots from `index`, to the first for which `decide` has an answer.
#[inline(always)]
fn search<T>(
    slots: &mut [Source],
    mut index: usize,
    decide: impl Fn(usize, &mut Source) -> Option<T>,
) -> Option<T> {
    for _ in 0..slots.len() {
        if let Some(answer) = decide(index, slots.get_mut(index)?) {
            return Some(answer);
        }
        index = if index + 1 == slots.len() { 0 } else { index + 1 };
    }
    None
}

/// The slot of `id`. If it has none: the vacant slot that it would get, or else its home.
#[inline(always)]
pub(super) fn find(slots: &mut [Source], id: &SenderId) -> Result<usize, usize> {
    let decide = |index, slot: &mut Source| match slot.heard_ns {
        VACANT => Some(Err(index)),
        _ => slot.id.is(id).then_some(Ok(index)),
    };
    // A short cut for the built-in slot, where code size does not count.
    if cfg!(feature = "std")
        && let [only] = slots
    {
        return decide(0, only).unwrap_or(Err(0));
    }
    let home = id.home(slots.len());
    search(slots, home, decide).unwrap_or(Err(home))
}

/// Gives `id` the first slot from `index` on that is vacant or has been silent for `silence_ns`.
#[inline(always)]
pub(super) fn claim<'s>(
    slots: &'s mut [Source],
    index: usize,
    id: &SenderId,
    now_ns: i64,
    silence_ns: u64,
) -> Option<&'s mut Source> {
    let decide = |index, slot: &mut Source| {
        // After the clock has stepped back, a silence counts from now, not from when it catches up.
        if slot.heard_ns > now_ns {
            slot.hear(now_ns);
        }
        (slot.heard_ns == VACANT || elapsed_ns(slot.heard_ns, now_ns) >= silence_ns)
            .then_some(index)
    };
    let index = search(slots, index, decide)?;
    let slot = slots.get_mut(index)?;
    slot.reserve(id);
    Some(slot)
}
