//! The AUTOSAR E2E profiles, as data over one engine.
//!
//! A buffer already has room for its header, and its length counts all of it. Writing changes
//! header bits only.

mod checks;
mod config;
mod engine;
mod framing;
mod layout;
mod method;
mod profiles;
mod someip;

pub use config::{Config, DataIdMode, SomeipCoverage};
pub use framing::{Fields, Framing};
pub use method::{MessageResult, MessageType, Method};
pub use profiles::*;
