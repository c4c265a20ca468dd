//! The C API: a file for each object, and no protocol logic.
//!
//! The doc comments here become `include/nros_safety.h`. Every function is `unsafe` for the one
//! reason that the header's preamble states: each pointer is NULL or is what its type says, and
//! the thread rules are kept. The comments below call that "the header's contract". An `unsafe fn`
//! here asks the same of its caller, and has a block and a comment only where it relies on more.
#![allow(unsafe_code, non_camel_case_types, non_upper_case_globals)]
#![allow(unsafe_op_in_unsafe_fn, missing_docs, clippy::missing_safety_doc)]
#![cfg_attr(not(all(feature = "std", feature = "safety-e2e")), allow(dead_code))]

mod export;
mod names;
mod pointers;
mod prelude;
mod state;

pub mod queue;
pub mod user_data;

#[cfg(feature = "safety-e2e")]
mod e2e;

#[cfg(feature = "safety-e2e")]
pub use e2e::*;
pub use names::*;
