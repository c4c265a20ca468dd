//! The AUTOSAR E2E profiles, as data over one engine.
//!
//! A buffer already has room for its header, and its length counts all of it. Writing changes
//! header bits only.

mod checks;
mod config;
pub(crate) mod engine;
mod framing;
pub(crate) mod layout;
mod method;
mod placement;
pub(crate) mod profiles;
mod report;
mod someip;

pub use config::{Config, DataIdMode, SomeipCoverage};
pub use framing::{Fields, Framing};
pub use method::{MessageResult, MessageType, Method};
pub(crate) use placement::CLASSIC_LEN;
pub use placement::Placement;
pub use profiles::*;
