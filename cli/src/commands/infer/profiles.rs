//! Names a fit as profile 1, 11, 2, 22 or 5, whose data IDs show only in the CRC.

use super::counter::Counter;
use super::finding::{Finding, NOT_SEEN_TO_COUNT, unseen_entries};
use super::fit::Fit;
use super::message::{Message, commonest};
use super::shape::{Classes, Kind, Shape};
use crate::channel_file::Protection;
use nros_safety::autosar::{Config, DataIdMode, Profile};
use nros_safety::wire::autosar::Framing;
use std::ops::Range;

const LONGEST_OF_PROFILE_1: usize = 30;

pub fn name(fit: &Fit, message: &Message) -> Option<Finding> {
    let Kind::Crc { crc, is_big_endian, appended } = &fit.shape.kind else { return None };
    let mut naming = Naming { fit, message, doubts: Vec::new() };
    let config = match (crc.key(), appended, fit.shape.classes) {
        ((8, 0x1d, false), 0, Classes::One | Classes::Parity(_)) => naming.profile_1(),
        ((8, 0x2f, false), 1, _) => naming.profile_2(),
        ((16, 0x1021, false), 2, Classes::One) => {
            naming.profile_5(if *is_big_endian { "vsomeip_5" } else { "5" })
        }
        _ => None,
    }?;
    Some(finding(config, fit.shape.bytes.clone(), message.len, naming.doubts))
}

pub fn finding(
    config: Config,
    bytes: Range<usize>,
    frame_len: usize,
    doubts: Vec<String>,
) -> Finding {
    let title = format!("profile {}", config.profile.name());
    Finding {
        protection: Protection::Profile(config),
        bytes,
        frame_len,
        title,
        evidence: String::new(),
        doubts,
    }
}

pub fn profile(name: &str) -> &'static Profile {
    Profile::by_name(name).expect("the library has every profile")
}

/// All 16-bit data IDs with which the library writes this very part, in rising order. Each bit of
/// the ID flips its own bits of the CRC, so 17 frames give all 65,536.
pub fn data_ids(config: &Config, part: &[u8], crc: Range<usize>, counter: u32) -> Option<Vec<u32>> {
    let error = |data_id: u32| {
        let mut written = part.to_vec();
        Framing::new(&Config { data_id, ..*config }).ok()?.write(&mut written, counter).ok()?;
        Some(crc.clone().fold(0, |sum, at| sum << 8 | u16::from(written[at] ^ part[at])))
    };
    let mut errors = vec![error(0)?];
    for bit in 0..16 {
        let flipped = errors[0] ^ error(1 << bit)?;
        errors.extend_from_within(..);
        errors[1 << bit..].iter_mut().for_each(|error| *error ^= flipped);
    }
    Some((0..).zip(errors).filter(|&(_, error)| error == 0).map(|(id, _)| id).collect())
}

struct Naming<'a> {
    fit: &'a Fit,
    message: &'a Message<'a>,
    doubts: Vec<String>,
}

impl Naming<'_> {
    fn config(&self, name: &str) -> Config {
        let (shape, len) = (&self.fit.shape, self.fit.shape.bytes.len());
        let offset_bits = (shape.offset_bits - shape.bytes.start * 8) as u32;
        Config { offset_bits, min_len: len, max_len: len, ..Config::new(profile(name)) }
    }

    /// Whether the field counts as the profile's counter does. It gives the step.
    fn step(&mut self, wanted: Counter) -> Option<u32> {
        if !wanted.lies_in(&self.fit.shape.bytes) || wanted.touches(&self.fit.shape.own_bits()) {
            return None;
        }
        let field = wanted.offset_bits..wanted.offset_bits + wanted.bits;
        let seen = self.fit.counter.filter(|seen| seen.touches(&field));
        // With an even step the lowest bits stand still, and in a short capture the highest.
        let step = seen.and_then(|seen| {
            let shift = seen.offset_bits.checked_sub(wanted.offset_bits)?;
            let has_not_wrapped = self.message.order.len() <= seen.modulus + 1;
            (seen.modulus << shift == wanted.modulus || has_not_wrapped)
                .then_some(seen.step << shift)
        });
        let step = match step {
            Some(step) => step,
            None if seen.is_none_or(|seen| seen.bits < wanted.bits)
                && wanted.may_count(self.message) =>
            {
                self.doubts.push(NOT_SEEN_TO_COUNT.into());
                1
            }
            None => return None,
        };
        if step > 1 {
            self.doubts.push(format!(
                "The counter adds {step} where the profile adds 1, as if a gateway passed on only some frames; max_delta_counter allows for that."
            ));
        }
        Some(step as u32)
    }

    /// The data IDs that explain one intact frame of this class.
    fn data_ids(&self, config: &Config, counter: Counter, class: usize) -> Option<Vec<u32>> {
        let (shape, (constant, _)) = (&self.fit.shape, self.fit.constants[class]?);
        let is_intact = |frame: &&[u8]| {
            shape.classes.of(frame) == class
                && shape.constant(frame) == constant
                && counter.read(frame) < counter.modulus
        };
        let frame = self.message.frames().find(is_intact)?;
        let (own, first) = (shape.own_bytes(), shape.bytes.start);
        data_ids(
            config,
            &frame[shape.bytes.clone()],
            own.start - first..own.end - first,
            counter.read(frame) as u32,
        )
    }

    fn profile_1(&mut self) -> Option<Config> {
        let shape = &self.fit.shape;
        let seen = self
            .fit
            .counter
            .filter(|seen| seen.offset_bits.is_multiple_of(4) && seen.modulus == 15);
        let offset_bits = seen.map_or(shape.offset_bits + 8, |seen| seen.offset_bits);
        let counter = Counter { modulus: 15, ..Counter::plain(offset_bits, 4) };
        let step = self.step(counter)?;
        let at_15 = self.message.frames().filter(|frame| counter.read(frame) == 15).count();
        // An odd step in an odd place is more likely a signal.
        let is_odd = step > 1 && offset_bits != shape.offset_bits + 8;
        if is_odd || at_15 * 64 > self.message.order.len() {
            return None;
        }
        let is_long = shape.bytes.len() > LONGEST_OF_PROFILE_1;
        let mut config = self.config(if is_long { "11" } else { "1" });
        config.max_delta_counter = if is_long && step > 1 { step } else { step - 1 };
        if offset_bits != shape.offset_bits + 8 {
            config.crc_offset_bits = std::mem::take(&mut config.offset_bits);
            config.counter_offset_bits = (offset_bits - shape.bytes.start * 8) as u32;
        }
        if shape.classes != Classes::One {
            config.data_id_mode = DataIdMode::Alt;
            let (even, odd) =
                (self.data_ids(&config, counter, 0)?, self.data_ids(&config, counter, 1)?);
            config.data_id = even.into_iter().find(|id| odd.contains(id))?;
            return Some(config);
        }
        let class = self.data_ids(&config, counter, 0)?;
        let &[first, second, third, ..] = class.as_slice() else { return None };
        config.data_id = first;
        self.doubts.push(format!(
            "The CRC shows only 8 bits of the data ID: 256 IDs fit, one for each high byte, such as {first:#06X}, {second:#06X} and {third:#06X}."
        ));
        let (byte, shift) = (offset_bits / 8, (offset_bits % 8) ^ 4);
        if self.message.holds_still(byte, 0xf << shift) {
            let nibble = commonest(self.message.frames().map(|frame| frame[byte] >> shift & 0xf))?;
            let id = u32::from(nibble) << 8 | first;
            self.doubts.push(format!("Mode nibble with {id:#05X} fits too."));
        }
        if !is_long {
            self.doubts
                .push("Profile 11 sends the same bytes, and mode low does with another ID.".into());
        }
        Some(config)
    }

    fn profile_2(&mut self) -> Option<Config> {
        let (fit, counter) = (self.fit, Counter::plain(self.fit.shape.offset_bits + 8, 4));
        let mut config = self.config("2");
        config.max_delta_counter = self.step(counter)? - 1;
        let by_value = Fit::test(
            Shape { classes: Classes::Each(counter), ..fit.shape.clone() },
            self.message,
            &[],
        )?;
        let Kind::Crc { crc, .. } = &fit.shape.kind else { return None };
        // The constant is the CRC of a frame of zeros: its start, the data ID and the final XOR.
        let of_zeros = (1..fit.shape.bytes.len()).fold(0xff, |sum, _| crc.step(sum, 0));
        for (id, entry) in config.data_id_list.iter_mut().zip(&by_value.constants) {
            if let Some((constant, _)) = *entry {
                *id = (0..=255).find(|&id| crc.step(of_zeros, id) ^ 0xff == constant)?;
            }
        }
        self.doubts.extend(unseen_entries(&by_value, counter, "data ID"));
        self.doubts.push("Profile 22 sends the same bytes.".into());
        (config.data_id_list != [0; 16]).then_some(config)
    }

    fn profile_5(&mut self, name: &str) -> Option<Config> {
        let counter = Counter::plain(self.fit.shape.offset_bits + 16, 8);
        let mut config = self.config(name);
        config.max_delta_counter = Some(self.step(counter)?).filter(|&step| step > 1).unwrap_or(0);
        config.data_id = *self.data_ids(&config, counter, 0)?.first()?;
        Some(config)
    }
}
