//! The frames of one ID, arranged for fitting.

use super::timing::Timing;
use std::collections::HashMap;
use std::ops::Range;

/// More frames of one ID would only cost memory.
pub const MOST_FRAMES: usize = 100_000;
/// With fewer, not even a counter can be told from chance.
pub const FEWEST_FRAMES: usize = 8;

/// Damage strikes at most one frame in so many.
const RARE: usize = 30;

/// An ID's frames as they were captured.
#[derive(Default)]
pub struct Recording {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    pub seconds: Vec<f64>,
    /// Also counts those that were not kept.
    pub total: usize,
}

impl Recording {
    pub fn push(&mut self, seconds: f64, data: &[u8]) {
        self.total += 1;
        if self.ends.len() < MOST_FRAMES {
            self.bytes.extend(data);
            self.ends.push(self.bytes.len() as u32);
            self.seconds.push(seconds);
        }
    }

    pub fn frames(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.bytes[start as usize..end as usize])
    }
}

/// The frames that have the ID's usual length.
pub struct Message<'a> {
    pub recording: &'a Recording,
    pub len: usize,
    /// In the order in which they first came, each with how often it came.
    pub distinct: Vec<(&'a [u8], usize)>,
    /// Each frame's place in `distinct`.
    pub order: Vec<usize>,
    pub timing: Timing,
    /// The bytes that never changed, stray damage aside.
    pub is_steady: Vec<bool>,
}

impl<'a> Message<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let len = commonest(recording.frames().map(<[u8]>::len)).unwrap_or(0);
        let (mut distinct, mut order, mut seconds) = (Vec::new(), Vec::new(), Vec::new());
        let mut places = HashMap::new();
        for (frame, &time) in recording.frames().zip(&recording.seconds) {
            if frame.len() == len {
                let place = *places.entry(frame).or_insert(distinct.len());
                if place == distinct.len() {
                    distinct.push((frame, 0));
                }
                distinct[place].1 += 1;
                order.push(place);
                seconds.push(time);
            }
        }
        let timing = Timing::new(&recording.seconds, &seconds);
        let mut message = Self { recording, len, distinct, order, timing, is_steady: Vec::new() };
        message.is_steady = (0..len).map(|byte| message.holds_still(byte, 0xff)).collect();
        message
    }

    pub fn frame(&self, index: usize) -> &'a [u8] {
        self.distinct[self.order[index]].0
    }

    pub fn frames(&self) -> impl Iterator<Item = &'a [u8]> {
        self.order.iter().map(|&place| self.distinct[place].0)
    }

    /// Damage is rare and strikes single frames, while a signal keeps its new value for a while.
    pub fn holds_still(&self, byte: usize, mask: u8) -> bool {
        let first = self.distinct.first().map_or(0, |(frame, _)| frame[byte] & mask);
        if self.distinct.iter().all(|(frame, _)| frame[byte] & mask == first) {
            return true;
        } else if self.order.len() < RARE {
            return false;
        }
        let mut counts = [0; 256];
        for (frame, count) in &self.distinct {
            counts[usize::from(frame[byte] & mask)] += count;
        }
        let usual = (0..256).max_by_key(|&value| counts[value]).unwrap_or(0);
        let odd = self.order.len() - counts[usual];
        let is_odd = |index| usize::from(self.frame(index)[byte] & mask) != usual;
        let lasting = || (1..self.order.len()).filter(|&i| is_odd(i - 1) && is_odd(i)).count();
        odd * RARE <= self.order.len() && lasting() * 3 < odd
    }

    pub fn are_steady(&self, bytes: Range<usize>) -> bool {
        self.is_steady[bytes].iter().all(|&is_steady| is_steady)
    }
}

/// Of values that are equally common, the greatest.
pub fn commonest<T: Ord + Copy>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}
