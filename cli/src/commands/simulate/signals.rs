//! Payloads that move as a vehicle's signals do.

use fastrand::Rng;

enum Signal {
    Constant(u8),
    /// Switches that flip now and then.
    Flags(u8),
    /// A sensor at rest.
    Noisy(u8),
    /// A quantity of 16 bits that rises and falls.
    Drifting {
        value: u16,
        slope: i16,
    },
}

pub struct Signals(Vec<Signal>);

impl Signals {
    /// `is_free` says which bytes the protection leaves alone. Each run of them starts with a
    /// signal that keeps changing, so that no payload stands still.
    pub fn new(is_free: &[bool], random: &mut Rng) -> Self {
        let (mut signals, mut byte) = (Vec::new(), 0);
        while byte < is_free.len() {
            let starts_a_run = is_free[byte] && (byte == 0 || !is_free[byte - 1]);
            let has_room = is_free.get(byte..byte + 2) == Some(&[true, true]);
            let start = random.u16(..);
            signals.push(match if starts_a_run { 0 } else { random.u8(..6) } {
                _ if !is_free[byte] => Signal::Constant(0),
                0..=2 if has_room => Signal::Drifting { value: start, slope: 0 },
                0..=3 => Signal::Noisy(start as u8),
                4 => Signal::Flags(start as u8),
                _ => Signal::Constant(start as u8),
            });
            byte += if matches!(signals.last(), Some(Signal::Drifting { .. })) { 2 } else { 1 };
        }
        Self(signals)
    }

    pub fn next(&mut self, random: &mut Rng) -> Vec<u8> {
        let mut payload = Vec::new();
        for signal in &mut self.0 {
            match signal {
                Signal::Constant(value) => payload.push(*value),
                Signal::Flags(flags) => {
                    *flags ^= u8::from(random.u8(..40) == 0) << random.u8(..8);
                    payload.push(*flags);
                }
                Signal::Noisy(level) => payload.push(level.wrapping_add(random.u8(..8))),
                Signal::Drifting { value, slope } => {
                    *slope = (*slope + random.i16(-4..=4)).clamp(-60, 60);
                    match value.checked_add_signed(*slope) {
                        Some(moved) => *value = moved,
                        None => *slope = -*slope,
                    }
                    payload.extend(value.to_le_bytes());
                }
            }
        }
        payload
    }
}
