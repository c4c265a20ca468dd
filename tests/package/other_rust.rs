//! Another Rust static library, with its own copy of the standard library.

#[unsafe(no_mangle)]
pub extern "C" fn other_rust_digits(number: u32) -> usize {
    std::thread::spawn(move || number.to_string().len()).join().unwrap()
}
