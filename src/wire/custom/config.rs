//! What a user says about a custom layout.

/// The most bytes in a frame with a custom layout.
pub const MAX_LEN: usize = 255;
/// The most bytes that may be appended to a frame for its CRC.
pub const MAX_APPENDED: usize = 4;

/// The look-up table of a CRC of 8 or 16 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CrcTable<R> {
    /// In either bit order, an entry holds lowest the byte that leaves the register next.
    pub(super) entries: [R; 256],
    pub(super) is_reflected: bool,
}

const fn entry(polynomial: u16, width: u32, is_reflected: bool, byte: u8) -> u16 {
    let polynomial = polynomial << (16 - width);
    let mut register = (if is_reflected { byte.reverse_bits() } else { byte } as u16) << 8;
    let mut bit = 0;
    while bit < 8 {
        register = register << 1 ^ if register >> 15 == 1 { polynomial } else { 0 };
        bit += 1;
    }
    if is_reflected { register.reverse_bits() } else { register.swap_bytes() }
}

macro_rules! crc_table {
    ($register:ty) => {
        impl CrcTable<$register> {
            /// The polynomial is in normal order without its top bit, as in 0x1D or 0x1021. A
            /// reflected CRC takes and gives the lowest bit first.
            pub const fn new(polynomial: $register, is_reflected: bool) -> Self {
                let (mut entries, mut byte) = ([0; 256], 0);
                while byte < 256 {
                    let width = <$register>::BITS;
                    entries[byte] =
                        entry(polynomial as u16, width, is_reflected, byte as u8) as $register;
                    byte += 1;
                }
                Self { entries, is_reflected }
            }
        }
    };
}

crc_table!(u8);
crc_table!(u16);

/// How a checksum comes from the covered bytes and a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checksum<'a> {
    /// There is none.
    None,
    /// One byte: the CRC, XORed with the constant.
    Crc8(&'a CrcTable<u8>),
    /// Two bytes: the CRC, XORed with the constant.
    Crc16(&'a CrcTable<u16>),
    /// One byte: the XOR of the bytes and the constant.
    Xor,
    /// One byte: the sum of the bytes and the constant.
    Sum,
    /// One byte that makes all bytes add up to the constant.
    NegatedSum,
    /// Four bits that make all nibbles add up to the constant.
    NibbleSum,
}

impl Checksum<'_> {
    /// How many bits it takes in the frame.
    pub const fn bits(&self) -> u32 {
        match self {
            Self::None => 0,
            Self::NibbleSum => 4,
            Self::Crc16(_) => 16,
            _ => 8,
        }
    }
}

/// A custom layout. Places count from the frame's start, and bit 0 is the lowest bit of byte 0. A
/// field that the checksum or the counter does not have must stay as [`Config::new`] leaves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config<'a> {
    /// The kind of checksum.
    pub checksum: Checksum<'a>,
    /// The frame's length in bytes.
    pub len: usize,
    /// The first and the last covered byte. The checksum's own bytes are left out.
    pub bytes: (usize, usize),
    /// Where the checksum starts: a multiple of 8, or of 4 for a nibble sum.
    pub checksum_offset_bits: u32,
    /// Whether a 16-bit CRC has its high byte first.
    pub checksum_big_endian: bool,
    /// A CRC's start value, as catalogues give it.
    pub crc_start: u16,
    /// Bytes that a CRC covers before the frame's, such as a data ID.
    pub prepended: &'a [u8],
    /// Up to four bytes that a CRC covers after the frame's.
    pub appended: &'a [u8],
    /// A CRC's final XOR, or a sum's constant.
    pub constant: u16,
    /// In its place, one constant for each counter value.
    pub constants: &'a [u16],
    /// The counter's width, from 2 to 8, or 0 if there is none.
    pub counter_bits: u32,
    /// Where the counter's lowest bit lies.
    pub counter_offset_bits: u32,
    /// Whether a counter that crosses a byte goes on in the byte before, not the one after.
    pub counter_big_endian: bool,
    /// The counter runs below this value. The default is all that its width holds.
    pub counter_modulus: u32,
    /// What each frame adds to the counter. The default is 1.
    pub counter_step: u32,
    /// The largest jump that is still usable, in steps. The default is 1.
    pub max_delta_counter: u32,
}

impl<'a> Config<'a> {
    /// A checksum at the start that covers the whole frame, and no counter.
    pub const fn new(checksum: Checksum<'a>, len: usize) -> Self {
        Self {
            checksum,
            len,
            bytes: (0, len.saturating_sub(1)),
            checksum_offset_bits: 0,
            checksum_big_endian: false,
            crc_start: 0,
            prepended: &[],
            appended: &[],
            constant: 0,
            constants: &[],
            counter_bits: 0,
            counter_offset_bits: 0,
            counter_big_endian: false,
            counter_modulus: 0,
            counter_step: 0,
            max_delta_counter: 0,
        }
    }
}
