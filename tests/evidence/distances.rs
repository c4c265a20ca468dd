//! The Hamming distances that the library reports, against a search for the shortest error of each
//! weight that its polynomial misses. An error can be shifted, so each starts at `x^0`.

use crate::common::profiles::profile;
use crate::corruption::{CODES, Code};
use crate::effort;
use nros_safety::{attachment, frame};
use std::collections::HashSet;

/// A set of syndromes, behind a filter that stays in the cache.
struct Seen {
    filter: Vec<u64>,
    set: HashSet<u64>,
    list: Vec<u64>,
}

impl Seen {
    fn place(value: u64) -> (usize, u64) {
        let hash = value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36;
        (hash as usize >> 12, 1 << (hash & 63) | 1 << (hash >> 6 & 63))
    }

    fn insert(&mut self, value: u64) {
        let (word, bits) = Self::place(value);
        self.filter[word] |= bits;
        self.set.insert(value);
        self.list.push(value);
    }

    /// Whether `count` more syndromes of the first `among` add up to `sum`. One that is used twice
    /// makes a lighter error, which is found no later.
    fn make(&self, sum: u64, count: u32, among: usize) -> bool {
        let contains = |value| {
            let (word, bits) = Self::place(value);
            self.filter[word] & bits == bits && self.set.contains(&value)
        };
        match count {
            1 => contains(sum),
            2 => self.list[..among].iter().any(|&other| contains(sum ^ other)),
            _ => self.list[..among]
                .iter()
                .enumerate()
                .any(|(index, &other)| self.make(sum ^ other, count - 1, index)),
        }
    }
}

/// The degree of the shortest missed error of this weight, if that is at most `highest`.
fn shortest_miss(code: &Code, weight: u32, highest: u64) -> Option<u64> {
    let mut powers = (1..=highest).zip(code.powers().skip(1));
    if weight == 2 {
        return powers.find(|&(_, power)| power == 1).map(|(degree, _)| degree);
    }
    let mut seen = Seen { filter: vec![0; 1 << 16], set: HashSet::new(), list: Vec::new() };
    powers.find_map(|(degree, power)| {
        let missed = seen.make(1 ^ power, weight - 2, seen.list.len());
        seen.insert(power);
        missed.then_some(degree)
    })
}

/// What the library says for this many covered bytes, if the code's format has such a message.
fn reported(code: &Code, covered: usize) -> Option<u32> {
    match code.format {
        "frame" => frame::hamming_distance(covered.checked_sub(16)?).ok(),
        "attachment" => attachment::hamming_distance(covered).ok(),
        "11" => profile("11").profile.hamming_distance(covered.checked_sub(1)?).ok(),
        "22" => profile("22").profile.hamming_distance(covered).ok(),
        name => profile(name).profile.hamming_distance(covered + code.width as usize / 8).ok(),
    }
}

/// For each distance, the most covered bits that it holds for, as docs/autosar.md states them.
const STATED: [&[(u32, u64)]; 6] = [
    &[(3, 247), (4, 13), (5, 6)],
    &[(4, 119), (6, 3)],
    &[(4, 32_751)],
    &[(3, 4_294_967_263), (4, 91_607), (5, 2_974), (6, 268)],
    &[(4, 65_502), (6, 32_736)],
    &[(4, 8_589_606_850), (6, 126_701)],
];

#[test]
fn the_reported_distances_are_the_true_ones() {
    for (code, stated) in CODES.iter().zip(STATED) {
        let (mut limits, mut highest, mut searched) = (Vec::new(), u64::MAX, u64::MAX);
        for weight in 2..stated.last().unwrap().0 {
            let reach = effort([0, 0, 200_000, 200_000, 3_100, 400][weight as usize], u64::MAX);
            // A polynomial with an even number of terms has the factor x + 1, and catches every odd weight.
            let has_parity = code.polynomial.count_ones() % 2 == 1;
            if weight % 2 == 0 || !has_parity {
                match shortest_miss(code, weight, highest.min(reach)) {
                    Some(degree) => highest = degree,
                    None if reach < highest => searched = searched.min(reach),
                    None => {}
                }
            }
            // No error of up to `weight` bits is missed in a codeword of `highest` bits.
            limits.push((
                weight + 1,
                highest.min(searched) - u64::from(code.width),
                highest <= searched,
            ));
        }

        for &(distance, bits) in stated {
            let &(_, found, is_exact) = limits.iter().find(|limit| limit.0 == distance).unwrap();
            assert!(
                if is_exact { found == bits } else { found <= bits && effort(true, false) },
                "{}: {limits:?}",
                code.format
            );
            println!(
                "{:#x}: distance {distance} up to {found} bits{}",
                code.polynomial,
                if is_exact { ", and no further" } else { ", as far as was searched" }
            );
        }
        for covered in
            (1..20_000).take_while(|&covered| 8 * covered + u64::from(code.width) <= searched)
        {
            let true_distance =
                limits.iter().rfind(|limit| 8 * covered <= limit.1).map_or(2, |limit| limit.0);
            assert!(
                reported(code, covered as usize).is_none_or(|distance| distance == true_distance),
                "{}, {covered} bytes",
                code.format
            );
        }
    }
}
