//! Bytes that come in pieces, in any order and perhaps twice.

use super::table::Waiting;
use crate::capture::record::Sink;
use std::collections::BTreeMap;

/// About what a map needs to keep a piece.
const OVERHEAD: usize = 64;

/// Puts pieces in order. Of two for one place, the first counts.
#[derive(Default)]
pub struct Order {
    /// The place of the first byte that is missing.
    pub next: u64,
    early: BTreeMap<u64, Vec<u8>>,
    early_size: usize,
}

impl Order {
    /// Appends to `ordered` all that now follows without a gap.
    pub fn add(&mut self, place: u64, bytes: &[u8], ordered: &mut Vec<u8>) {
        if place <= self.next {
            self.append(place, bytes, ordered);
            self.catch_up(ordered);
        } else if !bytes.is_empty() {
            if !self.early.contains_key(&place) {
                self.early_size += OVERHEAD;
            }
            let known = self.early.entry(place).or_default();
            let more = bytes.get(known.len()..).unwrap_or_default();
            known.extend_from_slice(more);
            self.early_size += more.len();
        }
    }

    /// Where the first piece after a gap starts.
    pub fn after_gap(&self) -> Option<u64> {
        self.early.keys().next().copied()
    }

    pub fn skip_gap(&mut self, ordered: &mut Vec<u8>) {
        self.next = self.after_gap().unwrap_or(self.next);
        self.catch_up(ordered);
    }

    pub fn size(&self) -> usize {
        self.early_size
    }

    fn catch_up(&mut self, ordered: &mut Vec<u8>) {
        while let Some(first) = self.early.first_entry().filter(|first| *first.key() <= self.next) {
            let (place, bytes) = first.remove_entry();
            self.early_size -= OVERHEAD + bytes.len();
            self.append(place, &bytes, ordered);
        }
    }

    fn append(&mut self, place: u64, bytes: &[u8], ordered: &mut Vec<u8>) {
        let new = usize::try_from(self.next - place).ok().and_then(|known| bytes.get(known..));
        ordered.extend_from_slice(new.unwrap_or_default());
        self.next += new.map_or(0, <[u8]>::len) as u64;
    }
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub offset: usize,
    pub has_more: bool,
    pub bytes: &'a [u8],
}

/// An IP packet's fragments, or a SOME/IP message's segments.
#[derive(Default)]
pub struct Pieces {
    order: Order,
    ordered: Vec<u8>,
    len: Option<usize>,
    /// The record and the time of the first piece.
    start: Option<(u64, Option<i64>)>,
}

impl Pieces {
    /// Gives the whole once it has all of it. `loss` says what was lost if this starts another.
    pub fn add(&mut self, piece: Piece, loss: &str, sink: &mut Sink) -> Option<Vec<u8>> {
        let known = self.ordered.get(piece.offset..).unwrap_or_default();
        if known.iter().zip(piece.bytes).any(|(known, new)| known != new) {
            self.abandon(loss, sink);
        }
        self.start.get_or_insert((sink.record.number, sink.record.time_us));
        self.order.add(piece.offset as u64, piece.bytes, &mut self.ordered);
        if !piece.has_more {
            self.len = Some(piece.offset + piece.bytes.len());
        }
        let len = self.len.filter(|&len| len <= self.ordered.len())?;
        let mut whole = std::mem::take(self).ordered;
        whole.truncate(len);
        Some(whole)
    }

    pub fn age_us(&self, sink: &Sink) -> u64 {
        let times = self.start.and_then(|(_, time_us)| time_us).zip(sink.record.time_us);
        times.map_or(0, |(first, now)| now.abs_diff(first))
    }

    /// Reports the loss of what it holds, if anything, and starts anew.
    pub fn abandon(&mut self, loss: &str, sink: &mut Sink) {
        if let Some((number, _)) = std::mem::take(self).start {
            sink.unreadable(number, loss.as_bytes());
        }
    }
}

impl Waiting for Pieces {
    fn size(&self) -> usize {
        self.start.map_or(0, |_| OVERHEAD + self.ordered.capacity() + self.order.size())
    }
}
