//! Finds fields that count frames. The time between two frames says how many the logger dropped.

use super::message::{Message, commonest};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

/// Enough for an 8-bit counter to wrap twice.
const MOST_STEPS: usize = 600;
const FIRST_STEPS: usize = 64;
const FEWEST_STEPS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter {
    pub offset_bits: usize,
    pub bits: usize,
    pub is_big_endian: bool,
    pub modulus: usize,
    pub step: usize,
}

impl Counter {
    pub fn plain(offset_bits: usize, bits: usize) -> Self {
        Self { offset_bits, bits, is_big_endian: false, modulus: 1 << bits, step: 1 }
    }

    /// The byte with its lowest bit, and the one with its highest.
    fn ends(&self) -> (usize, usize) {
        let low = self.offset_bits / 8;
        match (self.offset_bits % 8 + self.bits > 8, self.is_big_endian) {
            (false, _) => (low, low),
            (true, false) => (low, low + 1),
            (true, true) => (low, low.wrapping_sub(1)),
        }
    }

    pub fn read(&self, frame: &[u8]) -> usize {
        let (low, high) = self.ends();
        let word = usize::from(frame[low]) | usize::from(frame[high]) << 8;
        word >> (self.offset_bits % 8) & ((1 << self.bits) - 1)
    }

    pub fn lies_in(&self, bytes: &Range<usize>) -> bool {
        bytes.contains(&self.ends().0) && bytes.contains(&self.ends().1)
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        let ((low, high), shift) = (self.ends(), self.offset_bits % 8);
        (shift..shift + self.bits).map(move |bit| if bit < 8 { low } else { high } * 8 + bit % 8)
    }

    pub fn touches(&self, bits: &Range<usize>) -> bool {
        self.places().any(|bit| bits.contains(&bit))
    }

    pub fn shares_bits(&self, other: &Self) -> bool {
        self.places().any(|bit| other.touches(&(bit..bit + 1)))
    }

    fn crosses_bytes(&self) -> bool {
        self.ends().0 != self.ends().1
    }

    /// All that a capture may show which lacks most frames and good times: the field takes most of
    /// its values, and seldom keeps one.
    pub fn may_count(&self, message: &Message) -> bool {
        let values: Vec<_> =
            message.frames().take(MOST_STEPS).map(|frame| self.read(frame)).collect();
        let changes = values.windows(2).filter(|two| two[0] != two[1]).count();
        BTreeSet::from_iter(&values).len() * 4 >= self.modulus.min(values.len()) * 3
            && changes * 5 >= values.len() * 3
    }

    /// How many values it takes before it repeats.
    pub fn cycle(&self) -> usize {
        (1..self.modulus)
            .find(|n| (n * self.step).is_multiple_of(self.modulus))
            .unwrap_or(self.modulus)
    }
}

struct Rated {
    counter: Counter,
    /// The share of the steps that it does not explain.
    misses: f64,
    /// How many of its values were seen.
    values: usize,
}

/// Two frames in a row, and the periods between them.
type Step<'a> = (&'a [u8], &'a [u8], usize);

/// Counters in these bytes that share no bit, the likeliest first.
pub fn find(message: &Message, bytes: Range<usize>) -> Vec<Counter> {
    let all = (1..message.order.len())
        .map(|i| (message.frame(i - 1), message.frame(i), message.timing.cycles[i - 1] as usize));
    // A gateway may send a frame twice, but a frame that mostly stays the same has no counter.
    let steps: Vec<Step> = all.filter(|(before, after, _)| before != after).collect();
    if steps.len() < FEWEST_STEPS || steps.len() * 5 < message.order.len() * 2 {
        return Vec::new();
    }
    let steps = &steps[..steps.len().min(MOST_STEPS)];
    let mut found = Vec::<Rated>::new();
    for byte in bytes.clone().filter(|&byte| !message.is_steady[byte]) {
        // The byte with the one after it, and with the one before it.
        for (is_big_endian, high) in [(false, byte + 1), (true, byte.wrapping_sub(1))] {
            let has_high = bytes.contains(&high) && !message.is_steady[high];
            let word = |frame: &[u8]| {
                u16::from_le_bytes([frame[byte], if has_high { frame[high] } else { 0 }])
            };
            let first: Vec<_> = steps
                .iter()
                .take(FIRST_STEPS)
                .map(|(a, b, n)| (word(a), word(b), *n == 1))
                .collect();
            for (shift, bits) in (0..8).flat_map(|shift| (2..=8).map(move |bits| (shift, bits))) {
                let is_there = if shift + bits > 8 { has_high } else { !is_big_endian };
                if is_there && is_promising(&first, shift, bits) {
                    found.extend(rate(
                        Counter { is_big_endian, ..Counter::plain(byte * 8 + shift, bits) },
                        steps,
                    ));
                }
            }
        }
    }
    // A field that takes in a neighbour's bits counts worse than the counter alone.
    let is_outdone = |one: &Rated| {
        let mut rivals = found.iter().filter(|other| other.counter.shares_bits(&one.counter));
        rivals.any(|other| one.misses > 2.0 * other.misses + 0.02)
    };
    let mut best: Vec<_> = found.iter().filter(|one| !is_outdone(one)).collect();
    best.sort_by_key(|Rated { counter, values, .. }| {
        (Reverse(*values), counter.step != 1, counter.crosses_bytes(), counter.bits)
    });
    let mut kept = Vec::<Counter>::new();
    for Rated { counter, .. } in best {
        if !kept.iter().any(|other| other.shares_bits(counter)) {
            kept.push(*counter);
        }
    }
    kept
}

/// A cheap look at the first steps, which few other fields survive. Each step has two words that
/// hold the field, and whether they are one period apart.
fn is_promising(first: &[(u16, u16, bool)], shift: usize, bits: usize) -> bool {
    let mask = (1 << bits) - 1;
    let flips = || first.iter().map(|(a, b, _)| (a ^ b) >> shift & mask);
    let changes = flips().filter(|&flipped| flipped != 0).count();
    if flips().all(|flipped| flipped & 1 == 0) || changes * 2 < first.len() {
        return false;
    }
    let (mut counts, mut singles) = ([0_u8; 512], 0);
    for (a, b, _) in first.iter().filter(|step| step.2) {
        counts[usize::from(256 + (b >> shift & mask) - (a >> shift & mask))] += 1;
        singles += 1;
    }
    // From one period to the next a counter moves up by its step, or down by its wrap.
    let most = |moves: &[u8]| moves.iter().copied().max().map_or(0, usize::from);
    let regular = most(&counts[257..]) + most(&counts[..256]);
    let (up, down) = (usize::from(counts[257]), usize::from(counts[255]));
    let rises = matches!(bits, 4 | 8) && up > 2 * down && up * 10 > singles;
    singles < 16 || regular * 5 > singles * 3 || rises
}

fn rate(field: Counter, steps: &[Step]) -> Option<Rated> {
    let moves: Vec<_> = steps.iter().map(|(a, b, n)| (field.read(a), field.read(b), *n)).collect();
    let (full, mut counts) = (1 << field.bits, [0_usize; 256]);
    moves.iter().for_each(|&(_, to, _)| counts[to] += 1);
    // Rare values are damage.
    let least = counts.iter().max()?.div_ceil(5);
    let is_usual = |&value: &usize| counts[value] >= least;
    let top = (0..full).rfind(is_usual)?;
    if top < full / 2 || !(0..full / 2).any(|value| is_usual(&value)) {
        return None;
    }
    let mut moduli = vec![full, full - 1, top + 1];
    moduli.dedup();
    let rated = moduli.into_iter().filter(|&modulus| modulus > top).filter_map(|modulus| {
        let (step, misses) = follow(&moves, modulus, full / 2)?;
        let counter = Counter { modulus, step, ..field };
        // Coarse times can pass a wrap for a lost frame, but that frame is not lost in every round.
        let lacks_its_top = counter.cycle() == modulus
            && moves.len() >= 6 * modulus
            && counts[modulus - 1] * 20 < moves.len() / modulus;
        (!lacks_its_top && carries(&moves, counter)).then_some((counter, misses))
    });
    let (counter, misses) = rated.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let values = (0..full).filter(is_usual).count().min(counter.cycle());
    // Pieces of two counters in neighbouring bytes can add up to one with an odd step.
    let is_plausible = values >= 3 && (counter.step == 1 || !counter.crosses_bytes());
    is_plausible.then_some(Rated { counter, misses, values })
}

/// Whether a wrap of the lowest four bits carries into the others. If not, those are a signal's.
fn carries(moves: &[(usize, usize, usize)], Counter { modulus, step, .. }: Counter) -> bool {
    let mut outcomes = [0; 2];
    for &(from, to, _) in moves {
        if from % 16 + step >= 16 && (from + step) % 16 == to % 16 && from + step < modulus {
            outcomes[usize::from(to == from + step)] += 1;
        }
    }
    outcomes[0] <= outcomes[1]
}

/// The step, and the share of the moves that it does not explain.
fn follow(moves: &[(usize, usize, usize)], modulus: usize, top_bit: usize) -> Option<(usize, f64)> {
    let (mut of_single, mut of_any) = ([0_usize; 256], [0_usize; 256]);
    for &(from, to, cycles) in moves.iter().filter(|(from, to, _)| *from.max(to) < modulus) {
        let delta = if to >= from { to - from } else { to + modulus - from };
        of_any[delta] += 1;
        of_single[delta] += usize::from(cycles == 1);
    }
    let step = (1..modulus).max_by_key(|&delta| (of_single[delta], Reverse(delta)))?;
    if of_single[step] < 3 || of_single[step] * 8 < of_single.iter().sum() {
        return None;
    }
    // Only the moves that change the top bit show that the field is this wide and wraps here.
    let (mut all, mut rises, mut wraps) = ([0; 2], [0; 2], [0; 2]);
    for &(from, to, cycles) in moves {
        let due = (from + step * cycles) % modulus;
        let is_right = usize::from(to == due || to == (from + step) % modulus);
        all[is_right] += 1;
        if from < top_bit && due >= top_bit {
            rises[is_right] += 1;
        } else if from + step * cycles >= modulus {
            wraps[is_right] += 1;
        }
    }
    let holds = |[wrong, right]: [usize; 2]| right * 3 >= wrong * 7;
    if holds(all) && holds(rises) && holds(wraps) && (modulus == 2 * top_bit || wraps[1] >= 2) {
        return Some((step, all[0] as f64 / moves.len() as f64));
    }
    // Without useful times, a counter still takes one step far more often than a step back or none.
    let after_top = commonest(moves.iter().filter(|m| m.0 == modulus - 1).map(|m| m.1));
    let stands_out = of_any[1] >= 20 + 2 * moves.len() / modulus
        && of_any[1] >= 3 * of_any[0].max(of_any[modulus - 1])
        && after_top.is_some_and(|next| next < 3);
    (step == 1 && matches!(modulus, 15 | 16 | 256) && stands_out)
        .then(|| (1, 1.0 - of_any[1] as f64 / moves.len() as f64))
}
