//! Tests shapes on all frames of a message, and keeps those that chance cannot explain.

use super::counter::Counter;
use super::message::Message;
use super::shape::{Classes, Kind, Shape};
use super::{evidence, search};
use nros_safety::bus::MAX_GROUPS;
use std::collections::BTreeSet;

/// The bits of evidence that must be left after the search has been paid for.
const MARGIN: f64 = 14.0;
/// With this much, a usual CRC stands although some frames contradict it.
const OVERWHELMING: usize = 96;
/// At most one frame in so many may fail.
pub const TOLERANCE: usize = 8;
/// How many of a message's counters are tried as the key to a list of constants.
const MOST_KEYS: usize = 4;

pub struct Fit {
    pub shape: Shape,
    /// For each class that was seen, its constant and how many frames have that.
    pub constants: Vec<Option<(u16, usize)>>,
    pub counter: Option<Counter>,
    /// The distinct frames that fit.
    pub intact: usize,
    /// Failures that follow another. Damage seldom does that, but a wrong shape does.
    pub lasting_failures: usize,
    pub evidence: usize,
    /// See `idleness`.
    pub idleness: f64,
    /// How many other IDs prove this layout, if its own frames do not.
    pub vouchers: Option<usize>,
    pub failures: usize,
}

impl Fit {
    pub fn test(shape: Shape, message: &Message, counters: &[Counter]) -> Option<Self> {
        let frames = &message.distinct;
        if frames.len() > 256 && !is_promising(&shape, message) {
            return None;
        }
        let needs: Vec<_> = frames
            .iter()
            .map(|(frame, _)| (shape.classes.of(frame), shape.constant(frame)))
            .collect();
        let mut votes: Vec<_> =
            needs.iter().zip(frames).map(|(&need, frame)| (need, frame.1)).collect();
        votes.sort_unstable();
        let mut constants = vec![None::<(u16, usize)>; 256];
        for run in votes.chunk_by(|a, b| a.0 == b.0) {
            let ((class, constant), count) = (run[0].0, run.iter().map(|vote| vote.1).sum());
            if constants[class].is_none_or(|(_, most)| count > most) {
                constants[class] = Some((constant, count));
            }
        }
        let fits = |place: usize| constants[needs[place].0].is_some_and(|c| c.0 == needs[place].1);
        let failures = message.order.iter().filter(|&&place| !fits(place)).count();
        let tested = message.order.len() - constants.iter().flatten().count();
        if failures * TOLERANCE > tested {
            return None;
        }
        let lasting_failures =
            message.order.windows(2).filter(|two| !fits(two[0]) && !fits(two[1])).count();
        let intact: Vec<_> =
            (0..frames.len()).filter(|&place| fits(place)).map(|place| frames[place].0).collect();
        let (evidence, idleness) = (evidence::bits(&shape, &intact), idleness(&shape, &intact));
        let is_beyond_doubt = matches!(&shape.kind, Kind::Crc { crc, .. } if crc.is_usual())
            && evidence >= OVERWHELMING;
        if idleness > 0.5 || !is_beyond_doubt && is_contradicted(&shape, message, fits) {
            return None;
        }
        Some(Self {
            evidence,
            idleness,
            counter: shape.classes.counter().or_else(|| nearest_counter(&shape, counters)),
            intact: intact.len(),
            vouchers: None,
            shape,
            constants,
            lasting_failures,
            failures,
        })
    }

    /// Whether its failures look like more than damage.
    pub fn fails_in_runs(&self) -> bool {
        self.lasting_failures >= 2 && self.lasting_failures * 3 > self.failures
    }

    pub fn is_proven(&self, len: usize) -> bool {
        // Frames that contradict a shape in earnest weigh against those that bear it out.
        let doubt = if self.fails_in_runs() { 32.0 } else { 0.0 };
        self.evidence as f64 >= self.shape.cost(len) + MARGIN + doubt
    }
}

/// Whether frames fail that damage does not explain, since they come in a row or again and again.
/// A sender that is starting up often has a fixed value in the checksum's place, which is no such case.
fn is_contradicted(shape: &Shape, message: &Message, fits: impl Fn(usize) -> bool) -> bool {
    let failing = || (0..message.distinct.len()).filter(|&place| !fits(place));
    let in_a_row = message.order.windows(2).filter(|two| !fits(two[0]) && !fits(two[1])).flatten();
    let recurring = failing().filter(|&place| message.distinct[place].1 >= 3);
    let earnest: BTreeSet<_> = in_a_row.copied().chain(recurring).collect();
    let values: BTreeSet<_> =
        earnest.iter().map(|&place| shape.carried(message.distinct[place].0)).collect();
    values.len() >= 3 && earnest.len() * 2 > failing().count()
}

/// How often a sum stays the same while what it covers changes. A real one seldom does, which
/// tells its place: the frames of an XOR would fit with the checksum anywhere.
fn idleness(shape: &Shape, frames: &[&[u8]]) -> f64 {
    if matches!(shape.kind, Kind::Crc { .. }) {
        return 0.0;
    }
    let bytes = || shape.bytes.clone();
    let changes = || frames.windows(2).take(200).filter(|two| two[0][bytes()] != two[1][bytes()]);
    let idle = changes().filter(|two| shape.carried(two[0]) == shape.carried(two[1]));
    idle.count() as f64 / changes().count().max(1) as f64
}

/// A cheap look at some frames, which most wrong shapes do not survive.
fn is_promising(shape: &Shape, message: &Message) -> bool {
    let (mut last, mut outcomes) = ([None; 256], [0, 0]);
    for frame in message.frames().step_by((message.order.len() / 100) | 1) {
        let constant = shape.constant(frame);
        if let Some(before) = last[shape.classes.of(frame)].replace(constant) {
            outcomes[usize::from(before == constant)] += 1;
        }
    }
    outcomes[0] <= outcomes[1] + 4
}

fn nearest_counter(shape: &Shape, counters: &[Counter]) -> Option<Counter> {
    let own = shape.own_bits();
    let inside = counters.iter().filter(|c| c.lies_in(&shape.bytes) && !c.touches(&own));
    inside.copied().min_by_key(|counter| {
        let byte = counter.offset_bits / 8;
        let distance = shape.own_bytes().map(|own| own.abs_diff(byte)).min();
        (distance.max(Some(1)), counter.step != 1, counter.bits > 4)
    })
}

/// What speaks against a shape before it is tested. Of two that fit, the lower one wins.
fn handicap(shape: &Shape, message: &Message, counters: &[Counter]) -> f64 {
    // A wide checksum can imply a narrow one, but not the other way round.
    let mut handicap = shape.cost(message.len) - 2.0 * shape.kind.bits() as f64;
    let near = shape.own_bytes().start.saturating_sub(1)..shape.own_bytes().end + 1;
    if nearest_counter(shape, counters).is_some_and(|counter| counter.lies_in(&near)) {
        handicap -= 3.0;
    }
    if !matches!(shape.kind, Kind::Crc { .. }) {
        handicap += 20.0 * idleness(shape, &message.frames().take(200).collect::<Vec<_>>());
    }
    if shape.kind == Kind::NegatedSum {
        // A sum moves as much as all of its terms together, so a calmer byte is one of those.
        let most = shape.bytes.clone().map(|byte| roughness(message, byte)).max().unwrap_or(0);
        if 3 * roughness(message, shape.offset_bits / 8) < 2 * most {
            handicap += 4.0;
        }
    }
    // A checksum does not count.
    if counters.iter().any(|counter| counter.step == 1 && counter.touches(&shape.own_bits())) {
        handicap += 6.0;
    }
    handicap
}

/// How much a byte's steps differ from one frame to the next.
fn roughness(message: &Message, byte: usize) -> usize {
    let values: Vec<_> = message.frames().take(200).map(|frame| frame[byte]).collect();
    let bend = |three: &[u8]| three[0].wrapping_add(three[2]).wrapping_sub(three[1] << 1);
    values.windows(3).map(|three| usize::from(bend(three).cast_signed().unsigned_abs())).sum()
}

/// The proven checksums of a message. Their ranges do not overlap.
pub fn find(message: &Message, counters: &[Counter]) -> Vec<Fit> {
    let mut all_classes = vec![Classes::One];
    let alternating = counters.iter().filter(|counter| counter.modulus == 15).take(MOST_KEYS);
    all_classes.extend(alternating.map(|&counter| Classes::Parity(counter)));
    all_classes.extend(keys(message, counters).into_iter().map(Classes::Each));

    let mut kept: Vec<(f64, Fit)> = Vec::new();
    for classes in all_classes {
        let shapes = search::shapes(message, classes).into_iter();
        let mut shapes: Vec<_> = shapes.map(|s| (handicap(&s, message, counters), s)).collect();
        shapes.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (handicap, shape) in shapes {
            let rivals = kept.iter().filter(|(_, fit)| shape.overlaps(&fit.shape.bytes));
            let to_beat = rivals.map(|(score, _)| *score).fold(f64::INFINITY, f64::min);
            if handicap >= to_beat {
                continue;
            }
            let Some(fit) = Fit::test(shape, message, counters) else { continue };
            let lasting = if fit.fails_in_runs() { fit.lasting_failures } else { 0 };
            let score = handicap
                + 100.0 * fit.failures as f64 / message.order.len() as f64
                + 2.0 * lasting as f64;
            if fit.is_proven(message.len) && score < to_beat {
                kept.retain(|(_, other)| !fit.shape.overlaps(&other.shape.bytes));
                kept.push((score, fit));
            }
        }
        let is_explained = |byte: usize| {
            let covers =
                |(_, fit): &(_, Fit)| fit.shape.bytes.contains(&byte) && !fit.fails_in_runs();
            message.is_steady[byte] || kept.iter().any(covers)
        };
        if (0..message.len).all(is_explained) {
            break;
        }
    }
    kept.sort_by_key(|(_, fit)| fit.shape.bytes.start);
    kept.into_iter().map(|(_, fit)| fit).take(MAX_GROUPS).collect()
}

/// The counters that might pick a constant. Profile 2's is tried even if it was not seen to count.
fn keys(message: &Message, counters: &[Counter]) -> Vec<Counter> {
    let mut keys = counters.to_vec();
    keys.sort_by_key(|counter| counter.bits > 4);
    keys.truncate(MOST_KEYS);
    if message.len > 1 && !message.is_steady[1] && !keys.iter().any(|key| key.touches(&(8..12))) {
        keys.push(Counter::plain(8, 4));
    }
    keys
}
