//! The table of senders: open addressing in the caller's slots. A slot is never emptied while
//! others are in use, only handed over, so a search may stop at the first vacant one.

use super::sequence::Sequence;
use crate::Error;
use crate::error::require;
use crate::time::elapsed_ns;

/// The most slots that a receiver's table may have.
pub const MAX_SOURCES: usize = 65_535;

/// A source ID or a GID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SenderId([u64; 2]);

impl From<u16> for SenderId {
    #[inline(always)]
    fn from(source_id: u16) -> Self {
        Self([source_id.into(), 0])
    }
}

impl From<[u8; 16]> for SenderId {
    #[inline(always)]
    fn from(gid: [u8; 16]) -> Self {
        let gid = u128::from_ne_bytes(gid);
        Self([gid as u64, (gid >> 64) as u64])
    }
}

impl SenderId {
    /// Where a search among `len` slots starts.
    #[inline(always)]
    fn home(self, len: usize) -> usize {
        const GOLDEN_RATIO: u32 = 0x9e37_79b1;
        let mixed = self.0[0] ^ self.0[1].rotate_left(8);
        let hash = (mixed as u32 ^ ((mixed >> 32) as u32).swap_bytes()).wrapping_mul(GOLDEN_RATIO);
        ((hash >> 16) as usize * len) >> 16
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
        Self { id: SenderId([0; 2]), sequence: Sequence::UNUSED, heard_ns: VACANT };

    /// When the last usable message came, on the receiver's clock.
    #[inline(always)]
    pub(super) fn heard_ns(&self) -> Option<i64> {
        (self.heard_ns > RESERVED).then_some(self.heard_ns)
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
            // A sender that is listed twice gets a second slot, which no search reaches.
            claim(slots, id.into(), RESERVED, u64::MAX);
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

/// Every index of `len` slots, in the order in which `id` searches them.
#[inline(always)]
fn search_order(id: SenderId, len: usize) -> impl Iterator<Item = usize> {
    let home = id.home(len);
    (home..home + len).map(move |index| if index < len { index } else { index - len })
}

#[inline(always)]
pub(super) fn find(slots: &[Source], id: SenderId) -> Option<usize> {
    for index in search_order(id, slots.len()) {
        let slot = slots.get(index).filter(|slot| slot.heard_ns != VACANT)?;
        if slot.id == id {
            return Some(index);
        }
    }
    None
}

/// Gives `id` a vacant slot, or else one whose sender has been silent for `silence_ns`.
#[cold]
#[inline(never)]
pub(super) fn claim(
    slots: &mut [Source],
    id: SenderId,
    now_ns: i64,
    silence_ns: u64,
) -> Option<&mut Source> {
    let mut chosen = None;
    for index in search_order(id, slots.len()) {
        let heard_ns = slots.get(index)?.heard_ns;
        if heard_ns == VACANT {
            chosen = Some(index);
            break;
        }
        if chosen.is_none() && elapsed_ns(heard_ns, now_ns) >= silence_ns {
            chosen = Some(index);
        }
    }
    let slot = slots.get_mut(chosen?)?;
    slot.id = id;
    slot.heard_ns = RESERVED;
    Some(slot)
}
