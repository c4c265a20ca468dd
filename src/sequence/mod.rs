//! Is this message new? docs/sequence.md explains the rules, with drawings.

mod arrival;
pub(crate) mod counter;
mod loops;
pub(crate) mod pace;
pub(crate) mod ring;
pub(crate) mod stamped;

pub use arrival::{Arrival, Wait};
