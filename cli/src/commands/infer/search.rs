//! Proposes shapes from a few pairs of frames. In the difference of two frames all constants
//! cancel, so that only the kind, the place and the range are left to find.

use super::crc::{CATALOGUED, Crc, Polynomial};
use super::message::Message;
use super::shape::{Classes, Kind, Shape};
use std::ops::Range;

/// A damaged frame spoils a sample, so there are several.
const SAMPLES: usize = 4;
const PAIRS_IN_SAMPLE: usize = 4;
const CLASSIC_LEN: usize = 8;

type Pair<'a> = (&'a [u8], &'a [u8]);

#[derive(Clone, Copy, PartialEq)]
enum Polynomials {
    Usual,
    Catalogued,
    Any,
}

pub fn shapes(message: &Message, classes: Classes) -> Vec<Shape> {
    // A frame that came twice is hardly damaged.
    let pools = [2, 1].map(|least| pairs(message, classes, least));
    let mut search = Search { message, classes, found: Vec::new() };
    for at in (0..message.len).filter(|&at| !message.is_steady[at]) {
        let (is_short, is_erratic) = (message.len <= CLASSIC_LEN, is_erratic(message, at));
        // Trying everything everywhere takes too long, so each layout may be odd in only so many ways.
        let (is_at_an_end, has_no_list) =
            (at == 0 || at + 2 >= message.len, classes == Classes::One);
        let may_be_sum = is_short || is_at_an_end || has_no_list;
        let polynomials = match () {
            () if is_erratic && (is_at_an_end || is_short && has_no_list) => Some(Polynomials::Any),
            () if is_short || is_erratic && has_no_list => Some(Polynomials::Catalogued),
            () => is_erratic.then_some(Polynomials::Usual),
        };
        if !may_be_sum && polynomials.is_none() {
            continue;
        }
        for sample in samples(&pools, at) {
            if may_be_sum {
                search.sums(at, &sample);
            }
            // A CRC flips half of its bits, and most signals only their lowest.
            if let Some(polynomials) = polynomials
                && sample.iter().any(|(a, b)| a[at] ^ b[at] > 0xf)
            {
                let difference = |(a, b): &Pair| a.iter().zip(*b).map(|(a, b)| a ^ b).collect();
                search.crcs(at, polynomials, &sample.iter().map(difference).collect::<Vec<_>>());
            }
        }
    }
    search.found
}

/// Whether a byte jumps as a CRC does. A signal moves by little, or by much as it did before.
fn is_erratic(message: &Message, at: usize) -> bool {
    let moves = message.distinct.windows(2).map(|two| two[1].0[at].wrapping_sub(two[0].0[at]));
    let moves: Vec<_> = moves.filter(|&moved| moved != 0).take(64).collect();
    let is_far = |moved: u8| moved.cast_signed().unsigned_abs() > 8;
    let jumps =
        moves.windows(2).filter(|two| is_far(two[1]) && is_far(two[1].wrapping_sub(two[0])));
    moves.len() < 8 || jumps.count() * 3 >= moves.len()
}

/// Distinct frames, each with the one of its class before it.
fn pairs<'a>(message: &Message<'a>, classes: Classes, least_count: usize) -> Vec<Pair<'a>> {
    let mut last = [None; 256];
    let frames = message.distinct.iter().filter(|(_, count)| *count >= least_count);
    frames
        .filter_map(|&(frame, _)| Some((last[classes.of(frame)].replace(frame)?, frame)))
        .collect()
}

/// Pairs from all over the capture that differ in this byte.
fn samples<'a>([repeated, all]: &[Vec<Pair<'a>>; 2], at: usize) -> Vec<Vec<Pair<'a>>> {
    let mut samples = Vec::new();
    for (pool, wanted) in [(repeated, 1), (all, SAMPLES)] {
        let pool: Vec<_> = pool.iter().filter(|(a, b)| a[at] != b[at]).collect();
        let count = wanted.min(pool.len().div_ceil(PAIRS_IN_SAMPLE));
        let stride = (pool.len() / (count * PAIRS_IN_SAMPLE).max(1)).max(1);
        for number in 0..count {
            let spread = pool.iter().skip(number * stride).step_by(count * stride);
            samples.push(spread.take(PAIRS_IN_SAMPLE).map(|&&pair| pair).collect());
        }
    }
    samples
}

struct Search<'a> {
    message: &'a Message<'a>,
    classes: Classes,
    found: Vec<Shape>,
}

impl Search<'_> {
    /// For each start of a range with its checksum here, the longest range that is tried.
    /// Differences cannot show where a range starts among bytes that never change.
    fn spans(&self, own: Range<usize>) -> Vec<Range<usize>> {
        let len = self.message.len;
        let changing = (0..own.start).filter(|&byte| !self.message.is_steady[byte]);
        let spans = changing.chain([own.start]).enumerate().map(|(index, start)| {
            // A long range starts with the frame or with its checksum, or the checksum ends both.
            let may_be_long = index == 0 || start == own.start || own.end == len;
            start..if may_be_long { len } else { len.min(start + CLASSIC_LEN) }
        });
        spans.filter(|span| span.end >= own.end).collect()
    }

    fn propose(&mut self, kind: Kind, offset_bits: usize, mut bytes: Range<usize>) {
        if self.message.are_steady(0..bytes.start) {
            bytes.start = 0;
        }
        let shape = Shape { kind, offset_bits, bytes, classes: self.classes };
        let holds_counter = self.classes.counter().is_none_or(|counter| {
            counter.lies_in(&shape.bytes) && !counter.touches(&shape.own_bits())
        });
        let covers_any = shape.bytes.len() * 8 > shape.kind.bits();
        if holds_counter && covers_any && !self.found.iter().rev().take(256).any(|s| *s == shape) {
            self.found.push(shape);
        }
    }

    fn sums(&mut self, at: usize, sample: &[Pair]) {
        let (message, nibbles) = (self.message, |byte: u8| byte.wrapping_add(byte >> 4));
        for Range { start, end } in self.spans(at..at + 1) {
            // For each pair: the XOR, the sum and the nibble sum of its differences so far.
            let mut totals = [[0_u8; 3]; PAIRS_IN_SAMPLE];
            for last in (start..end).filter(|&byte| !message.is_steady[byte]) {
                let mut fits = [last >= at; 4];
                for ([xor, sum, nibble_sum], (a, b)) in totals.iter_mut().zip(sample) {
                    *xor ^= a[last] ^ b[last];
                    *sum = sum.wrapping_add(a[last]).wrapping_sub(b[last]);
                    *nibble_sum =
                        nibble_sum.wrapping_add(nibbles(a[last])).wrapping_sub(nibbles(b[last]));
                    fits[0] &= *xor == 0;
                    fits[1] &= *sum == a[at].wrapping_sub(b[at]).wrapping_mul(2);
                    fits[2] &= *sum == 0;
                    fits[3] &= *nibble_sum & 0xf == 0;
                }
                if fits == [false; 4] {
                    continue;
                }
                let goes_on = last != at && message.are_steady(last + 1..message.len);
                let bytes = start..if goes_on { message.len } else { last + 1 };
                let kinds = [Kind::Xor, Kind::Sum, Kind::NegatedSum, Kind::NibbleSum];
                for (kind, _) in kinds.into_iter().zip(fits).filter(|(_, fits)| *fits) {
                    for offset_bits in (at * 8..at * 8 + 8).step_by(kind.bits()) {
                        self.propose(kind.clone(), offset_bits, bytes.clone());
                    }
                }
            }
        }
    }

    fn crcs(&mut self, at: usize, polynomials: Polynomials, differences: &[Vec<u8>]) {
        let len = self.message.len;
        let is_wide = at + 1 < len && !self.message.is_steady[at + 1];
        let fields = [(8, false), (16, false), (16, true)];
        for &(bits, is_big_endian) in &fields[..if is_wide { 3 } else { 1 }] {
            let field = Field { own: at..at + bits / 8, is_big_endian };
            let spans = self.spans(field.own.clone());
            let shared = match polynomials {
                Polynomials::Any => self.shared_crcs(&field, differences),
                _ => Vec::new(),
            };
            let is_tried = |crc: &&Crc| {
                crc.bits == bits && (polynomials != Polynomials::Usual || crc.is_usual())
            };
            for crc in CATALOGUED.iter().filter(is_tried).chain(&shared) {
                for span in &spans {
                    self.ranges(crc, &field, span.clone(), differences);
                }
            }
        }
    }

    /// Proposes each range from this start over which the CRC explains every difference.
    fn ranges(&mut self, crc: &Crc, field: &Field, widest: Range<usize>, differences: &[Vec<u8>]) {
        let (first, mut register) = (&differences[0], 0);
        for last in widest.clone() {
            if !field.own.contains(&last) {
                register = crc.step(register, first[last]);
            }
            if last + 1 < field.own.end {
                continue;
            }
            let mut longer = register;
            for appended in 0..=if last + 1 == first.len() { 4 } else { 2 } {
                if crc.value(longer) == field.read(first) {
                    let kind = Kind::Crc {
                        crc: crc.clone(),
                        is_big_endian: field.is_big_endian,
                        appended,
                    };
                    let (offset_bits, bytes) = (field.own.start * 8, widest.start..last + 1);
                    let shape = Shape { kind, offset_bits, bytes, classes: self.classes };
                    if differences.iter().all(|difference| shape.constant(difference) == 0) {
                        self.propose(shape.kind, offset_bits, shape.bytes);
                    }
                }
                longer = crc.step(longer, 0);
            }
        }
    }

    /// CRCs outside the catalogue. A difference with its CRC behind it is a multiple of the
    /// polynomial, so that is the greatest common divisor of a few of them.
    fn shared_crcs(&self, field: &Field, differences: &[Vec<u8>]) -> Vec<Crc> {
        let (len, own, bits) = (self.message.len, &field.own, field.own.len() * 8);
        let mut ranges = Vec::new();
        if len <= CLASSIC_LEN || own.start == 0 || own.end == len {
            ranges.extend((0..=2).map(|appended| (0..len, appended)));
        }
        if len <= CLASSIC_LEN {
            ranges.extend((own.end + 1..=len).map(|end| (own.start..end, 0)));
            ranges.extend((0..own.start).map(|start| (start..own.end, 0)));
        }
        let mut crcs = Vec::new();
        for ((bytes, appended), is_reflected) in ranges.iter().flat_map(|r| [(r, false), (r, true)])
        {
            let mut divisor = Polynomial::default();
            for difference in differences {
                let [low, high] = field.read(difference).to_le_bytes();
                let carried = if is_reflected && bits == 16 { [high, low] } else { [low, high] };
                let covered = bytes.clone().rev().filter(|byte| !own.contains(byte));
                let all = (carried.into_iter().take(own.len()))
                    .chain(std::iter::repeat_n(0, *appended))
                    .chain(covered.map(|byte| difference[byte]));
                let ordered = all.map(|byte| if is_reflected { byte.reverse_bits() } else { byte });
                divisor = divisor.gcd(Polynomial::new(ordered));
                if divisor.width() <= bits {
                    break;
                }
            }
            // The polynomial 1 is a plain XOR.
            if let Some(polynomial) = divisor.of_degree(bits).filter(|&polynomial| polynomial != 1)
            {
                let key = (bits, polynomial, is_reflected);
                if !CATALOGUED.iter().chain(&crcs).any(|crc| crc.key() == key) {
                    crcs.push(Crc::new(bits, polynomial, is_reflected));
                }
            }
        }
        crcs
    }
}

/// Where a CRC might lie.
struct Field {
    own: Range<usize>,
    is_big_endian: bool,
}

impl Field {
    fn read(&self, frame: &[u8]) -> u16 {
        match frame[self.own.clone()] {
            [high, low] if self.is_big_endian => u16::from_be_bytes([high, low]),
            [low, high] => u16::from_le_bytes([low, high]),
            _ => frame[self.own.start].into(),
        }
    }
}
