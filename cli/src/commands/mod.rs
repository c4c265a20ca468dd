//! One module for each command.

pub mod check;
mod coverage;
pub mod generate;
pub mod import;
pub mod infer;
mod new_file;
pub mod simulate;
