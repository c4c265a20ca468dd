//! End-to-end protection for messages that cross an untrusted channel.
//!
//! A sender adds a counter, an identity and a CRC to each message. A receiver checks them and
//! gives a [`Verdict`]. The formats are go-DDS's [`frame`], nano-ros's zenoh [`attachment`] and the
//! [`autosar`] E2E profiles.
//!
//! ```
//! use nros_safety::frame::{Config, HEADER_LEN, Receiver, Sender};
//!
//! let config = Config { data_id: 1, source_id: 2, ..Config::default() };
//! let (mut sender, mut receiver) = (Sender::new(&config), Receiver::new(&config)?);
//!
//! let mut frame = [0; HEADER_LEN + 5];
//! frame[HEADER_LEN..].copy_from_slice(b"brake");
//! sender.protect(&mut frame, 1_000)?;
//!
//! let verdict = receiver.validate(&frame, 1_200);
//! assert_eq!(verdict.payload(&frame), Some(&b"brake"[..]));
//! assert!(!receiver.validate(&frame, 1_300).is_usable(), "a repeat is refused");
//! # Ok::<(), nros_safety::Error>(())
//! ```
//!
//! [`wire`] reads and writes headers without state. A [`channel`] adds the sequence, a watchdog and
//! the state machine, a [`bus`] holds many by ID, and [`runtime`] runs one over a transport.
//! A [`service`] does for SOME/IP's events and methods what a bus does for CAN.
//! [`supervision`] counts and reports, and [`queue`] hands messages from one context to another.
//! Without the `std` feature nothing here allocates, blocks or reads a clock.
#![no_std]
#![deny(unsafe_code)]

#[cfg(any(feature = "std", test))]
extern crate std;
// Only the formats have clocks and locks, and a feature cannot depend on two others.
#[cfg(all(feature = "std", not(feature = "safety-e2e")))]
use libc as _;

mod crc;
mod error;
#[cfg(feature = "ffi")]
#[doc(hidden)]
pub mod ffi;
mod named;
pub mod queue;
pub mod user_data;

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub use crc::use_vectors_of;
pub use error::Error;

/// The longest message that any call takes: 256 MiB, a header inside the message included.
pub const MAX_MESSAGE_LEN: usize = 256 << 20;

#[cfg(feature = "safety-e2e")]
pub mod bus;
#[cfg(feature = "safety-e2e")]
pub mod channel;
#[cfg(feature = "safety-e2e")]
mod explain;
#[cfg(feature = "safety-e2e")]
mod health;
#[cfg(feature = "safety-e2e")]
pub mod runtime;
#[cfg(feature = "safety-e2e")]
mod sequence;
#[cfg(feature = "safety-e2e")]
pub mod service;
#[cfg(feature = "safety-e2e")]
mod status;
#[cfg(feature = "safety-e2e")]
pub mod supervision;
#[cfg(all(feature = "safety-e2e", any(feature = "std", feature = "ffi")))]
mod sync;
#[cfg(feature = "safety-e2e")]
mod text;
#[cfg(feature = "safety-e2e")]
pub mod time;
#[cfg(feature = "safety-e2e")]
mod verdict;
#[cfg(feature = "safety-e2e")]
pub mod wire;

#[cfg(feature = "safety-e2e")]
pub use {
    channel::{Outgoing, Protect, Protected, Validate, attachment, autosar, frame},
    explain::SENTENCE_CAPACITY,
    health::{ChannelState, Health, Liveness},
    sequence::stamped::{Limits, MAX_SOURCES, Source},
    sequence::{Arrival, Wait},
    status::{AutosarStatus, CheckStatus, Hint, Status},
    verdict::{TypeCheck, Verdict},
    wire::Message,
};

/// Copies as much as both slices hold. `copy_from_slice` would leave a panic in firmware.
#[inline(always)]
fn copy_prefix(to: &mut [u8], from: &[u8]) {
    let len = to.len().min(from.len());
    to[..len].copy_from_slice(&from[..len]);
}
