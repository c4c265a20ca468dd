//! Bytes to fields and back, checksums included. Nothing here keeps state, so a tool can look at
//! any message on its own. Only a [channel](crate::channel) can say whether one may be used.
//!
//! ```
//! use nros_safety::wire::autosar::{Config, Framing, Profile};
//!
//! let profile = Profile::by_name("5").unwrap();
//! let framing = Framing::new(&Config { data_id: 0x2d, max_len: 8, ..Config::new(profile) })?;
//! let mut frame = [0; 8];
//! framing.write(&mut frame, 7)?;
//! let fields = framing.read(&frame);
//! assert_eq!((fields.fault, fields.counter, fields.payload), (None, 7, 3..8));
//! # Ok::<(), nros_safety::Error>(())
//! ```

pub mod attachment;
pub mod autosar;
pub mod custom;
pub mod frame;
pub mod someip;

use crate::Status;

/// A message as a transport carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message<'a> {
    /// A whole frame, or the unchanged payload that goes with an attachment.
    pub data: &'a [u8],
    /// Empty in every format but the attachment.
    pub attachment: &'a [u8],
}

impl<'a> From<&'a [u8]> for Message<'a> {
    fn from(data: &'a [u8]) -> Self {
        Self { data, attachment: &[] }
    }
}

/// The first check that a frame has failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fault {
    /// Which one. It says what the other two are.
    pub status: Status,
    /// What the check wanted.
    pub expected: u64,
    /// What it got.
    pub received: u64,
}

impl Fault {
    #[inline(always)]
    fn err<T, N: Into<u64>>(status: Status, expected: N, received: N) -> Result<T, Self> {
        core::hint::cold_path();
        Err(Self { status, expected: expected.into(), received: received.into() })
    }

    /// A length that lies outside its limits.
    #[inline(always)]
    pub(crate) fn of_length(len: usize, shortest: usize, longest: usize) -> Self {
        let limit = if len < shortest { shortest } else { longest };
        Self { status: Status::SchemaViolation, expected: limit as u64, received: len as u64 }
    }
}

/// Whether a header looks as if nobody had written it.
#[inline(always)]
fn is_blank(header: &[u8]) -> bool {
    matches!(*header, [fill @ (0 | 0xff), ..] if header.iter().all(|&byte| byte == fill))
}

/// The `N` bytes at `AT` in a header.
#[inline(always)]
fn field<const AT: usize, const N: usize, const LEN: usize>(header: &[u8; LEN]) -> [u8; N] {
    const { assert!(AT + N <= LEN) };
    let mut field = [0; N];
    field.copy_from_slice(&header[AT..AT + N]);
    field
}

#[inline(always)]
fn set_field<const AT: usize, const N: usize, const LEN: usize>(
    header: &mut [u8; LEN],
    value: [u8; N],
) {
    const { assert!(AT + N <= LEN) };
    header[AT..AT + N].copy_from_slice(&value);
}
