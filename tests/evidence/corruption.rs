//! Single bits and bursts, from the CRC's linearity.
//!
//! A CRC is affine: flipping some bits changes it by the XOR of each bit's own change, its syndrome,
//! whatever the message. So an error passes only if its syndromes cancel, and none within a window
//! can if the window's syndromes are linearly independent.

use crate::common::c_api::{Channel, c_profile, zeroed};
use crate::effort;
use nros_safety::Status;
use nros_safety::ffi::autosar::nros_safety_autosar_config;

/// A polynomial, and the format through which the production code is asked about it.
pub struct Code {
    pub format: &'static str,
    pub polynomial: u64,
    pub width: u32,
    reflected: bool,
    /// The bytes before the payload, and those that the CRC covers after it.
    header_len: usize,
    implicit_len: usize,
    longest: usize,
}

const fn code(
    format: &'static str,
    polynomial: u64,
    width: u32,
    header_len: usize,
    implicit_len: usize,
    longest: usize,
) -> Code {
    Code { format, polynomial, width, reflected: width >= 32, header_len, implicit_len, longest }
}

pub const CODES: [Code; 6] = [
    code("11", 0x1d, 8, 2, 0, 32),
    code("22", 0x2f, 8, 2, 1, 256),
    code("frame", 0x1021, 16, 18, 0, 4_200),
    code("attachment", 0x04c1_1db7, 32, 37, 0, 11_600),
    code("8", 0xf4ac_fb13, 32, 16, 0, 8_300),
    code("7", 0x42f0_e1eb_a9ea_3693, 64, 20, 0, 16_000),
];

impl Code {
    /// `x^0`, `x^1` and so on, modulo the polynomial.
    pub fn powers(&self) -> impl Iterator<Item = u64> + use<> {
        let (polynomial, top, mask) =
            (self.polynomial, self.width - 1, u64::MAX >> (64 - self.width));
        std::iter::successors(Some(1), move |power: &u64| {
            Some((power << 1 & mask) ^ ((power >> top) * polynomial))
        })
    }

    fn channel(&self, len: usize) -> Channel {
        match self.format {
            "frame" => Channel::frame(1, 2, 0),
            "attachment" => Channel::attachment([1; 16], 0),
            name => Channel::autosar(&nros_safety_autosar_config {
                profile: c_profile(name),
                max_len: len,
                ..zeroed()
            }),
        }
    }

    /// Flips payload bits, counted back from the last that the CRC reads, and gives by how much the
    /// receiver finds the CRC to be off, as a polynomial.
    fn syndrome(&self, channel: &mut Channel, message: &mut [u8], bits: &[usize]) -> u64 {
        let flip = |message: &mut [u8]| {
            for bit in bits {
                message[message.len() - 1 - bit / 8] ^=
                    if self.reflected { 0x80 >> (bit % 8) } else { 1 << (bit % 8) };
            }
        };
        flip(message);
        let verdict = channel.validate(message, 0);
        flip(message);
        let difference = if verdict.status == Status::CrcFailure {
            verdict.expected ^ verdict.received
        } else {
            0
        };
        if self.reflected { difference.reverse_bits() >> (64 - self.width) } else { difference }
    }
}

fn are_independent(vectors: &[u64]) -> bool {
    let mut basis = [0; 64];
    vectors.iter().all(|&(mut vector)| {
        while vector != 0 && basis[vector.ilog2() as usize] != 0 {
            vector ^= basis[vector.ilog2() as usize];
        }
        vector.checked_ilog2().is_some_and(|top| {
            basis[top as usize] = vector;
            true
        })
    })
}

#[test]
fn every_single_bit_and_every_burst_up_to_the_width_is_caught() {
    let mut random = fastrand::Rng::with_seed(1);
    for code in CODES {
        let len = code.longest.min(effort(300, usize::MAX));
        let (mut channel, mut message) = (code.channel(len), vec![0; len]);
        let (bits, width) = (8 * (len - code.header_len), code.width as usize);
        let mut protect_at_random = |channel: &mut Channel, message: &mut [u8]| {
            fastrand::Rng::with_seed(random.u64(..)).fill(message);
            channel.protect(message, 0);
            random.fork()
        };
        protect_at_random(&mut channel, &mut message);
        let syndromes: Vec<_> =
            (0..bits).map(|bit| code.syndrome(&mut channel, &mut message, &[bit])).collect();

        // The production code is the cyclic code of this polynomial, which `distances` explores.
        let before_payload = width + 8 * code.implicit_len;
        assert!(
            code.powers().skip(before_payload).take(bits).eq(syndromes.iter().copied()),
            "{}",
            code.format
        );
        for _ in 0..effort(200, 20_000) {
            let mut random = protect_at_random(&mut channel, &mut message);
            let flipped: Vec<_> = (0..random.usize(2..9)).map(|_| random.usize(..bits)).collect();
            let sum = flipped.iter().fold(0, |sum, &bit| sum ^ syndromes[bit]);
            assert_eq!(
                code.syndrome(&mut channel, &mut message, &flipped),
                sum,
                "{} is not linear",
                code.format
            );
        }

        assert!(syndromes.windows(width).all(are_independent), "{}", code.format);
        assert!(!are_independent(&syndromes[..=width]), "one bit more must be too many");
        println!(
            "{:#x}: each of {bits} payload bits, and every burst of up to {width} among them, is caught",
            code.polynomial
        );
    }
}
