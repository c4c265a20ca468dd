//! Describes a fit as a custom layout.

use super::finding::{Finding, unseen_entries};
use super::fit::Fit;
use super::message::Message;
use super::shape::{Classes, Kind};
use crate::channel_file::{Checksum, Crc, Custom, Protection};
use nros_safety::wire::custom::{self, Config, CrcTable};

pub fn describe(fit: &Fit, message: &Message) -> Finding {
    let shape = &fit.shape;
    let (checksum, title) = checksum(&shape.kind);
    let mut numbers = Config::new(custom::Checksum::None, message.len);
    numbers.bytes = (shape.bytes.start, shape.bytes.end - 1);
    numbers.checksum_offset_bits = shape.offset_bits as u32;
    if let Some(counter) = fit.counter {
        let unless = |value: usize, default: usize| if value == default { 0 } else { value as u32 };
        numbers.counter_bits = counter.bits as u32;
        numbers.counter_offset_bits = counter.offset_bits as u32;
        numbers.counter_big_endian = counter.is_big_endian;
        numbers.counter_modulus = unless(counter.modulus, 1 << counter.bits);
        numbers.counter_step = unless(counter.step, 1);
    }
    let constant = |class: usize| fit.constants[class].map_or(0, |(constant, _)| constant);
    let (constants, doubts) = match shape.classes {
        Classes::One => {
            numbers.constant = constant(0);
            (Vec::new(), Vec::new())
        }
        Classes::Parity(counter) => {
            ((0..counter.modulus).map(|n| constant(n & 1)).collect(), Vec::new())
        }
        Classes::Each(counter) => {
            ((0..counter.modulus).map(constant).collect(), unseen_entries(fit, counter, "constant"))
        }
    };
    let mut appended_bytes = Vec::new();
    if let Kind::Crc { crc, is_big_endian, appended } = &shape.kind {
        numbers.checksum_big_endian = *is_big_endian;
        appended_bytes = vec![0; *appended];
        // A start of all ones only changes the constant. Say it where that gives a catalogued CRC.
        let ones = u16::MAX >> (16 - crc.bits);
        let covered = shape.bytes.len() - crc.bits / 8 + appended;
        let final_xor =
            numbers.constant ^ crc.value((0..covered).fold(ones, |sum, _| crc.step(sum, 0)));
        if shape.classes == Classes::One && [0, ones].contains(&final_xor) {
            (numbers.crc_start, numbers.constant) = (ones, final_xor);
        }
    }
    let layout =
        Custom { checksum, prepended: Vec::new(), appended: appended_bytes, constants, numbers };
    Finding {
        protection: Protection::Custom(layout),
        bytes: shape.bytes.clone(),
        frame_len: message.len,
        title,
        evidence: String::new(),
        doubts,
    }
}

fn checksum(kind: &Kind) -> (Checksum, String) {
    let plain = |checksum, title: &str| (Checksum::Plain(checksum), title.into());
    match kind {
        Kind::Crc { crc, .. } => {
            let (bits, polynomial, is_reflected) = crc.key();
            let checksum = if bits == 8 {
                let table = Box::new(CrcTable::<u8>::new(polynomial as u8, is_reflected));
                Checksum::Crc8(Crc { polynomial: polynomial as u8, is_reflected, table })
            } else {
                let table = Box::new(CrcTable::<u16>::new(polynomial, is_reflected));
                Checksum::Crc16(Crc { polynomial, is_reflected, table })
            };
            let order = if is_reflected { ", reflected" } else { "" };
            (checksum, format!("CRC-{bits} {polynomial:#04X}{order}"))
        }
        Kind::Xor => plain(custom::Checksum::Xor, "XOR"),
        Kind::Sum => plain(custom::Checksum::Sum, "sum"),
        Kind::NegatedSum => plain(custom::Checksum::NegatedSum, "negated sum"),
        Kind::NibbleSum => plain(custom::Checksum::NibbleSum, "nibble sum"),
    }
}
