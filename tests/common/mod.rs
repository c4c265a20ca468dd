//! What the Rust test programs share.
#![allow(dead_code, reason = "each test program uses its own part")]

pub mod c_api;
pub mod link;
pub mod profiles;
pub mod promises;
pub mod service;

pub fn hex(text: &str) -> Vec<u8> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap())
        .collect()
}

pub fn flipped(bytes: &[u8], bit: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}
