//! The Hamming distance of a custom layout, from the checksums that it really gives.

use super::{Layout, kind};
use std::{vec, vec::Vec};

const NEVER: u8 = u8::MAX;

impl Layout<'_> {
    /// The fewest flipped bits that can turn one intact frame into another. Only the covered bytes
    /// and the checksum count: nothing protects the others. It takes up to a tenth of a second.
    pub fn hamming_distance(&self) -> u32 {
        if self.places.kind == kind::NONE {
            return 1;
        }
        let counters = 0..=u32::from(self.places.top_counter);
        let blanks: Vec<u32> =
            counters.clone().map(|counter| self.of_blank(counter, None)).collect();
        let is_linear = self.places.kind <= kind::XOR;
        // In a sum any one bit shows, and the checksum's matching bit can hide it.
        let (mut fewest, flips) = if is_linear { self.fewest_flips() } else { (2, Vec::new()) };

        // A constant for each counter value can hide damage to the counter.
        for (a, b) in counters.flat_map(|a| (0..a).map(move |b| (a, b))) {
            let difference = (blanks[a as usize] ^ blanks[b as usize]) as usize;
            let others = if difference == 0 { 0 } else { *flips.get(difference).unwrap_or(&NEVER) };
            fewest = fewest.min((a ^ b).count_ones() + u32::from(others));
        }
        fewest
    }

    /// The checksum of a frame with this counter, in which at most one other bit is set.
    fn of_blank(&self, counter: u32, bit: Option<usize>) -> u32 {
        let mut frame = vec![0; self.places.len.into()];
        bit.inspect(|bit| frame[bit / 8] |= 1 << (bit % 8));
        // SAFETY: the frame has the layout's length.
        unsafe {
            self.places.counter.set(&mut frame, counter);
            self.checksum(&frame, counter)
        }
    }

    /// Among the bits outside the counter: the fewest whose flips cancel, and for each difference
    /// between computed and carried checksum the fewest that cause it.
    fn fewest_flips(&self) -> (u32, Vec<u8>) {
        let ([first, gap, after_gap, end], counter) =
            (self.places.covered.map(usize::from), self.places.counter);
        let width = self.places.checksum.mask.count_ones();
        let blank = self.of_blank(0, None);
        let data = (first * 8..gap * 8)
            .chain(after_gap * 8..end * 8)
            .filter(|bit| counter.bits_in(bit / 8) >> (bit % 8) & 1 == 0)
            .map(|bit| (self.of_blank(0, Some(bit)) ^ blank) as usize);

        let (mut fewest, mut flips) = (u32::from(NEVER), vec![NEVER; 1 << width]);
        flips[0] = 0;
        for difference in (0..width).map(|bit| 1 << bit).chain(data) {
            fewest = fewest.min(u32::from(flips[difference]) + 1);
            for a in (0..flips.len()).filter(|a| a ^ difference > *a) {
                let (of_a, of_b) = (flips[a], flips[a ^ difference]);
                flips[a] = of_a.min(of_b.saturating_add(1));
                flips[a ^ difference] = of_b.min(of_a.saturating_add(1));
            }
        }
        (fewest, flips)
    }
}
