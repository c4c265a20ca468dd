//! The words and numbers of a line. None of this needs the line to be UTF-8.

const NO_DIGIT: u8 = 0xff;
/// Some 70,000 years, so that sums and differences of times cannot overflow.
pub const MAX_TIME_US: i64 = 1 << 61;

static DIGITS: [u8; 256] = {
    let (mut digits, mut byte) = ([NO_DIGIT; 256], 0);
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// What lies between blanks.
#[derive(Clone)]
pub struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    pub fn peek(&self) -> Option<&'a [u8]> {
        self.clone().next()
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = &self.0[self.0.iter().position(|&byte| byte > b' ')?..];
        let word;
        (word, self.0) =
            rest.split_at(rest.iter().position(|&byte| byte <= b' ').unwrap_or(rest.len()));
        Some(word)
    }
}

/// Whether it is this word, in any letter case.
#[inline]
pub fn is(word: &[u8], expected: &str) -> bool {
    word.eq_ignore_ascii_case(expected.as_bytes())
}

/// For names so short that a loop beats a call of memcmp.
#[inline(always)]
pub fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

pub fn is_direction(word: &[u8]) -> bool {
    is(word, "rx") || is(word, "tx")
}

/// A number above 15 is no DLC, and so a length already.
pub fn len_of_dlc(dlc: u32) -> usize {
    match dlc {
        9..=15 => [12, 16, 20, 24, 32, 48, 64][dlc as usize - 9],
        _ => dlc as usize,
    }
}

pub fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| is(start, prefix)).map(|(_, rest)| rest)
}

#[inline]
pub fn split_at_byte(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = text.iter().position(|&byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

#[inline]
pub fn number(word: &[u8], radix: u8) -> Option<u32> {
    if word.is_empty() || word.len() > 10 {
        return None;
    }
    let value = word.iter().try_fold(0, |value: u64, &byte| {
        let digit = DIGITS[usize::from(byte)];
        (digit < radix).then(|| value * u64::from(radix) + u64::from(digit))
    });
    value?.try_into().ok()
}

#[inline(always)]
pub fn hex_digit(byte: u8) -> Option<u8> {
    Some(DIGITS[usize::from(byte)]).filter(|&digit| digit < 16)
}

/// Joins neighbours to pairs, those to fours and those to the whole, each in one multiplication.
#[inline(always)]
pub fn eight_digits(text: [u8; 8]) -> Option<i64> {
    const EACH: u64 = u64::from_ne_bytes([1; 8]);
    let digits = u64::from_le_bytes(text) ^ (EACH * b'0' as u64);
    if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) as u32 as i64)
}

/// Exactly two digits, so that half of a byte is not taken for a whole one.
#[inline(always)]
pub fn hex_byte(word: &[u8]) -> Option<u8> {
    let &[high, low] = word else { return None };
    let (high, low) = (DIGITS[usize::from(high)], DIGITS[usize::from(low)]);
    (high | low < 16).then_some(high << 4 | low)
}

/// How many digits of a fraction make a microsecond.
pub const SECONDS: usize = 6;
pub const MILLISECONDS: usize = 3;
pub const MICROSECONDS: usize = 0;

pub fn bounded(time_us: i64) -> i64 {
    time_us.clamp(-MAX_TIME_US, MAX_TIME_US)
}

/// Microseconds, and what the last digit is worth, of a number with a point or a comma.
#[inline]
pub fn time(word: &[u8], unit: usize) -> Option<(i64, u32)> {
    const POWERS: [u32; 7] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000];
    let (sign, word) = word.strip_prefix(b"-").map_or((1, word), |rest| (-1, rest));
    let (whole, whole_len) = leading_digits(word);
    let fraction = match &word[whole_len..] {
        _ if !(1..=18).contains(&whole_len) => return None,
        [] => &[][..],
        [b'.' | b',', fraction @ ..] => fraction,
        _ => return None,
    };
    let (kept, finer) = fraction.split_at(fraction.len().min(unit));
    let (part, part_len) = leading_digits(kept);
    if part_len < kept.len() || !finer.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let resolution = POWERS[unit - kept.len()];
    let whole = whole.checked_mul(POWERS[unit].into()).filter(|&whole| whole < MAX_TIME_US)?;
    Some((sign * (whole + part * i64::from(resolution)), resolution))
}

/// Their value, which is right for up to 18, and their count.
#[inline]
fn leading_digits(text: &[u8]) -> (i64, usize) {
    let (mut value, mut len) = (0_i64, 0);
    while let Some(digit @ 0..=9) = text.get(len).map(|byte| byte.wrapping_sub(b'0')) {
        (value, len) = (value.wrapping_mul(10).wrapping_add(digit.into()), len + 1);
    }
    (value, len)
}
