//! A maker uses one layout for many messages. So a message that changes too little to prove a
//! layout can still be held against those that other IDs of its bus have proven.

use super::counter::Counter;
use super::fit::Fit;
use super::message::Message;
use super::shape::{Classes, Kind, Shape};
use std::collections::BTreeSet;

const FEWEST_FRAMES: usize = 12;

/// A layout over a whole frame of any length.
#[derive(PartialEq)]
struct Habit {
    kind: Kind,
    /// Places count from the frame's end, not from its start.
    is_from_end: bool,
    offset_bits: usize,
    /// Its place and its width.
    counter: Option<(usize, usize)>,
    /// The length of its list of constants.
    list: Option<usize>,
}

/// A bus's habits, each with the number of messages that prove it.
#[derive(Default)]
pub struct Habits(Vec<(Habit, usize)>);

impl Habits {
    pub fn learn(&mut self, fit: &Fit, len: usize) {
        let Shape { kind, offset_bits, bytes, classes } = &fit.shape;
        if *bytes != (0..len) {
            return;
        }
        let is_from_end = fit.shape.own_bytes().end == len;
        let place = |bit: usize| if is_from_end { len * 8 - bit } else { bit };
        let habit = Habit {
            kind: kind.clone(),
            is_from_end,
            offset_bits: place(*offset_bits),
            counter: fit.counter.map(|counter| (place(counter.offset_bits), counter.bits)),
            list: classes.counter().map(|counter| counter.modulus),
        };
        match self.0.iter_mut().find(|(known, _)| *known == habit) {
            Some((_, count)) => *count += 1,
            None => self.0.push((habit, 1)),
        }
    }

    pub fn apply(&self, message: &Message, counters: &[Counter]) -> Option<Fit> {
        let fits = self.0.iter().filter_map(|(habit, count)| habit.fit(*count, message, counters));
        fits.max_by_key(|fit| (fit.shape.classes == Classes::One, fit.evidence, fit.vouchers))
    }
}

impl Habit {
    fn fit(&self, vouchers: usize, message: &Message, counters: &[Counter]) -> Option<Fit> {
        let bits = message.len * 8;
        let place = |bit| if self.is_from_end { bits.checked_sub(bit) } else { Some(bit) };
        let counter = self.counter.and_then(|(offset, width)| {
            counters
                .iter()
                .copied()
                .find(|c| Some(c.offset_bits) == place(offset) && c.bits == width)
        });
        let classes = match self.list {
            Some(len) => Classes::Each(counter.filter(|counter| counter.modulus == len)?),
            None => Classes::One,
        };
        let (kind, offset_bits) = (self.kind.clone(), place(self.offset_bits)?);
        let shape = Shape { kind, offset_bits, bytes: 0..message.len, classes };
        if shape.own_bits().end > bits
            || shape.kind.bits() >= bits
            || message.order.len() < FEWEST_FRAMES
        {
            return None;
        }
        let values: BTreeSet<_> = message.frames().map(|frame| shape.carried(frame)).collect();
        let is_counting =
            counters.iter().any(|counter| counter.touches(&shape.own_bits()) && counter.bits > 3);
        let mut fit = Fit::test(shape, message, counters).filter(|fit| !fit.fails_in_runs())?;
        let is_crc = matches!(self.kind, Kind::Crc { .. });
        let is_likely = match (self.list, counter) {
            (None, Some(_)) => fit.intact >= 3,
            (None, None) => fit.evidence >= 16,
            (Some(_), _) if fit.evidence > 0 => true,
            // Any list fits a payload that never changes. All that shows is a byte that looks random.
            (Some(len), _) => {
                let looks_random = len >= 15 && values.len() * 4 >= len * 3 && !is_counting;
                is_crc && vouchers >= 2 && looks_random && message.order.len() >= 3 * len
            }
        };
        (fit.vouchers, fit.counter) = (Some(vouchers), counter.or(fit.counter));
        is_likely.then_some(fit)
    }
}
