//! The kernel's multipliers, computed at compile time for any polynomial and bit order.
//!
//! A lane is a polynomial of degree below 128. In normal order bit `i` is the coefficient of
//! `x^i`; in reflected order, of `x^(127 - i)`. The product of two reflected halves comes out
//! multiplied by `x`, so reflected multipliers are one power lower.

use crate::crc::{Algorithm, Parameters};
use core::marker::PhantomData;

/// Arithmetic modulo `x^degree + low`.
#[derive(Clone, Copy)]
struct Modulus {
    low: u64,
    degree: u32,
}

impl Modulus {
    const fn of(crc: &Parameters) -> Self {
        Self { low: crc.polynomial, degree: crc.width }
    }

    /// The polynomial times `x^(64 - width)`, under which a CRC of any width is a 64-bit one.
    const fn widened(crc: &Parameters) -> Self {
        Self { low: crc.polynomial << (64 - crc.width), degree: 64 }
    }

    /// `value * x^exponent`. A negative exponent needs a modulus with a constant term.
    const fn shift(self, value: u64, mut exponent: i32) -> u64 {
        let whole = 1 << self.degree | self.low as u128;
        let mut value = value as u128;
        while exponent > 0 {
            value <<= 1;
            value ^= (value >> self.degree) * whole;
            exponent -= 1;
        }
        while exponent < 0 {
            value = (value ^ ((value & 1) * whole)) >> 1;
            exponent += 1;
        }
        value as u64
    }

    /// The multipliers for a lane's two halves that move it `bytes` towards the message's end.
    const fn advance(self, bytes: usize, reflected: bool) -> u128 {
        let lesser = self.shift(1, 8 * bytes as i32 - reflected as i32);
        in_order((self.shift(lesser, 64) as u128) << 64 | lesser as u128, reflected)
    }

    const fn gather(self, bytes: usize, reflected: bool) -> [u128; 4] {
        [
            self.advance(bytes + 48, reflected),
            self.advance(bytes + 32, reflected),
            self.advance(bytes + 16, reflected),
            self.advance(bytes, reflected),
        ]
    }

    /// `x^128 / modulus`, which has 65 bits, for a modulus of degree 64.
    const fn reciprocal(self) -> u128 {
        let (mut quotient, mut remainder, mut step) = (1, self.low, 0);
        while step < 64 {
            quotient = quotient << 1 | (remainder >> 63) as u128;
            remainder = self.shift(remainder, 1);
            step += 1;
        }
        quotient
    }
}

const fn in_order(lane: u128, reflected: bool) -> u128 {
    if reflected { lane.reverse_bits() } else { lane }
}

pub(super) struct Constants<A>(PhantomData<A>);

impl<A: Algorithm> Constants<A> {
    const REFLECTED: bool = A::PARAMETERS.reflected;

    /// `advance` for each distance up to the widest vector.
    pub const ADVANCE: &'static [u128; 65] = &{
        let mut table = [0; 65];
        let mut bytes = 0;
        while bytes < table.len() {
            table[bytes] = Self::advance(bytes);
            bytes += 1;
        }
        table
    };

    /// For an 8-bit CRC in normal order: what each byte adds to it when 0 to 8 more follow.
    pub const BYTE_TABLES: &'static [[u8; 256]; 9] = &{
        let mut tables = [[0; 256]; 9];
        let mut index = 0;
        while index < 9 * 256 && A::PARAMETERS.width == 8 {
            let (later, byte) = (index / 256, index % 256);
            tables[later][byte] =
                Modulus::of(&A::PARAMETERS).shift(byte as u64, 8 * (later as i32 + 1)) as u8;
            index += 1;
        }
        tables
    };

    /// The two factors of Barrett's reduction, each in the half where the kernel multiplies.
    pub const BARRETT: [u128; 2] = {
        let modulus = Modulus::widened(&A::PARAMETERS);
        let lower = Self::REFLECTED as u32;
        [
            in_order((modulus.reciprocal() >> lower) << 64, Self::REFLECTED),
            in_order(((modulus.low >> lower) as u128) << 64, Self::REFLECTED),
        ]
    };

    pub const fn advance(bytes: usize) -> u128 {
        Modulus::of(&A::PARAMETERS).advance(bytes, Self::REFLECTED)
    }

    /// The lane that stands for the CRC's start value once `bytes` have followed it.
    pub const fn start(bytes: usize) -> u128 {
        let exponent = 8 * bytes as i32 - A::PARAMETERS.width as i32;
        let value = Modulus::of(&A::PARAMETERS).shift(A::PARAMETERS.init, exponent);
        in_order(value as u128, Self::REFLECTED)
    }

    /// The multipliers that bring each of four lanes to `bytes` past the last.
    pub const fn gather(bytes: usize) -> [u128; 4] {
        Modulus::of(&A::PARAMETERS).gather(bytes, Self::REFLECTED)
    }

    /// The same, and on past the 64 bits of the widened CRC.
    pub const fn gather_for_reduction(bytes: usize) -> [u128; 4] {
        Modulus::widened(&A::PARAMETERS).gather(bytes + 8, Self::REFLECTED)
    }
}
