//! Text in a caller's buffer. `core::fmt` would bring panics and 64-bit division into firmware.

/// Writes what fits, and counts everything.
pub(crate) struct Text<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> Text<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0 }
    }

    /// The length of what `write` writes.
    pub(crate) fn measure(write: &dyn Fn(&mut Text)) -> usize {
        let mut text = Text::new(&mut []);
        write(&mut text);
        text.len
    }

    pub(crate) fn byte(&mut self, byte: u8) -> &mut Self {
        if let Some(place) = self.buffer.get_mut(self.len) {
            *place = byte;
        }
        self.len = self.len.saturating_add(1);
        self
    }

    #[cfg_attr(feature = "std", inline(always))]
    pub(crate) fn str(&mut self, text: &str) -> &mut Self {
        let end = self.len.saturating_add(text.len());
        if let Some(place) = self.buffer.get_mut(self.len..end) {
            place.iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
        }
        self.len = end;
        self
    }

    pub(crate) fn decimal(&mut self, mut value: u64) -> &mut Self {
        const POWERS_OF_TEN: [u64; 20] = {
            let mut powers = [1; 20];
            let mut exponent = 1;
            while exponent < powers.len() {
                powers[exponent] = powers[exponent - 1] * 10;
                exponent += 1;
            }
            powers
        };
        if value < 10 {
            return self.byte(b'0' + value as u8);
        }
        let digits = POWERS_OF_TEN.iter().take_while(|&&power| power <= value).count();
        for &power in POWERS_OF_TEN.iter().take(digits).rev() {
            // Four binary steps: an optimizer turns a subtraction loop back into a division.
            let mut digit = 0;
            for bit in (0..4).rev() {
                if value >> bit >= power {
                    value -= power << bit;
                    digit |= 1 << bit;
                }
            }
            self.byte(b'0' + digit);
        }
        self
    }

    /// Two hexadecimal digits.
    pub(crate) fn hex_byte(&mut self, byte: u8) -> &mut Self {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        self.byte(DIGITS[usize::from(byte >> 4)]).byte(DIGITS[usize::from(byte & 15)])
    }

    /// `0x` and whole bytes.
    pub(crate) fn hex(&mut self, value: u64) -> &mut Self {
        let [high @ .., lowest] = value.to_be_bytes();
        self.str("0x");
        for byte in high.into_iter().skip_while(|&byte| byte == 0) {
            self.hex_byte(byte);
        }
        self.hex_byte(lowest)
    }
}
