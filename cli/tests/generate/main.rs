//! `nros-safety generate`, through the binary and the C that it writes.

mod captures;
mod equivalence;
mod mistakes;
mod names;
mod output;
mod random;
mod reading;
mod service;
mod support;
mod warnings;
