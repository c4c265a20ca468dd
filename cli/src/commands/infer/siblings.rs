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
        if *bytes != (0..len) && !is_leading_crc(kind, *offset_bits) {
            return;
        }
        let is_from_end = fit.shape.own_bytes().end == len;
        let place = |bit: usize| if is_from_end { len * 8 - bit } else { bit };
        let mut lists = vec![classes.counter().map(|counter| counter.modulus)];
        // Profile 2 with one data ID throughout speaks for profile 2 with sixteen.
        let is_profile_2 = matches!(kind, Kind::Crc { crc, appended: 1, .. } if crc.key() == (8, 0x2f, false))
            && fit.counter == Some(Counter::plain(offset_bits + 8, 4));
        if is_profile_2 {
            lists = vec![None, Some(16)];
        }
        for list in lists {
            let counter = fit.counter.map(|counter| (place(counter.offset_bits), counter.bits));
            let offset_bits = place(*offset_bits);
            let habit = Habit { kind: kind.clone(), is_from_end, offset_bits, counter, list };
            match self.0.iter_mut().find(|(known, _)| *known == habit) {
                Some((_, count)) => *count += 1,
                None => self.0.push((habit, 1)),
            }
        }
    }

    /// The likeliest habit that a message fits.
    pub fn apply(&self, message: &Message, counters: &[Counter]) -> Option<Fit> {
        let fits = self.0.iter().filter_map(|(habit, count)| habit.fit(*count, message, counters));
        fits.max_by_key(|fit| {
            (fit.shape.classes == Classes::One, fit.counter.is_some(), fit.vouchers, fit.evidence)
        })
    }

    /// Settles what a proven fit leaves open: the place of a sum that fits anywhere, and a counter
    /// that the capture shows badly. A sum with a list of constants gives way to a usual layout
    /// that needs none.
    pub fn refine(&self, fit: Fit, message: &Message, counters: &[Counter]) -> Fit {
        if fit.counter.is_some() && !fit.shape.kind.is_symmetric() {
            return fit;
        }
        let is_alike = |usual: &Fit| {
            let may_move = fit.shape.kind.is_symmetric() && usual.idleness <= fit.idleness + 0.1;
            let offset_bits =
                if may_move { usual.shape.offset_bits } else { fit.shape.offset_bits };
            usual.vouchers > Some(1) && usual.shape == Shape { offset_bits, ..fit.shape.clone() }
        };
        let is_simpler = |usual: &Fit| {
            let has_list = |fit: &Fit| fit.shape.classes != Classes::One;
            let is_whole =
                fit.shape.bytes.end == message.len && message.are_steady(0..fit.shape.bytes.start);
            is_whole && has_list(&fit) && !has_list(usual) && usual.failures <= fit.failures
        };
        match self.apply(message, counters) {
            Some(usual) if is_alike(&usual) => {
                Fit { vouchers: None, evidence: fit.evidence, ..usual }
            }
            Some(usual) if is_simpler(&usual) => usual,
            _ => fit,
        }
    }
}

/// Makers end the range of such a CRC where the protected signals do.
fn is_leading_crc(kind: &Kind, offset_bits: usize) -> bool {
    matches!(kind, Kind::Crc { .. }) && offset_bits == 0
}

impl Habit {
    fn fit(&self, vouchers: usize, message: &Message, counters: &[Counter]) -> Option<Fit> {
        let (len, bits) = (message.len, message.len * 8);
        let place = |bit| if self.is_from_end { bits.checked_sub(bit) } else { Some(bit) };
        let counter = self.counter.and_then(|(offset, width)| {
            let usual = Counter::plain(place(offset)?, width);
            let is_there =
                |seen: &Counter| (seen.offset_bits, seen.bits) == (usual.offset_bits, width);
            let is_possible = || {
                !message.timing.would_show_a_counter()
                    && usual.lies_in(&(0..len))
                    && !counters.iter().any(|seen| seen.shares_bits(&usual) && seen.bits > width)
                    && usual.may_count(message)
            };
            counters.iter().copied().find(is_there).or_else(|| is_possible().then_some(usual))
        });
        let classes = match self.list {
            Some(entries) => Classes::Each(counter.filter(|counter| counter.modulus == entries)?),
            None => Classes::One,
        };
        let (offset_bits, own_len) = (place(self.offset_bits)?, self.kind.bits().div_ceil(8));
        if offset_bits + self.kind.bits() > bits
            || self.kind.bits() >= bits
            || message.order.len() < FEWEST_FRAMES
        {
            return None;
        }
        let may_be_short = is_leading_crc(&self.kind, offset_bits) && self.list.is_none();
        (if may_be_short { own_len + 1 } else { len }..=len).rev().find_map(|end| {
            let shape = Shape { kind: self.kind.clone(), offset_bits, bytes: 0..end, classes };
            let counter = counter.filter(|counter| counter.lies_in(&shape.bytes));
            let mut fit = Fit::test(shape, message, counters).filter(|fit| !fit.fails_in_runs())?;
            (fit.vouchers, fit.counter) = (Some(vouchers), counter.or(fit.counter));
            self.is_likely(&fit, counter.is_some(), message, counters).then_some(fit)
        })
    }

    fn is_likely(
        &self,
        fit: &Fit,
        has_usual_counter: bool,
        message: &Message,
        counters: &[Counter],
    ) -> bool {
        let (shape, is_crc) = (&fit.shape, matches!(self.kind, Kind::Crc { .. }));
        match self.list {
            None if has_usual_counter || is_crc && fit.counter.is_some() => fit.intact >= 3,
            None => fit.evidence >= 16,
            Some(_) if fit.evidence > 0 => true,
            // Any list fits a payload that never changes. All that shows is a byte that looks random.
            Some(entries) => {
                let values: BTreeSet<_> =
                    message.frames().map(|frame| shape.carried(frame)).collect();
                let is_counting = counters
                    .iter()
                    .any(|counter| counter.touches(&shape.own_bits()) && counter.bits > 3);
                let looks_random = entries >= 15 && values.len() * 4 >= entries * 3 && !is_counting;
                is_crc
                    && fit.vouchers > Some(1)
                    && looks_random
                    && message.order.len() >= 2 * entries
            }
        }
    }
}
