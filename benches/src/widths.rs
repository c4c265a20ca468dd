//! A whole protect call from Rust, on each width of the CRC kernel that this processor can run.

use crate::messages::Messages;
use crate::native::Native;
use crate::stopwatch::{Stopwatch, figure};
use nros_safety::autosar::{Config, PROFILE_08, Sender};
use nros_safety::{frame, use_vectors_of};

const LENS: [usize; 6] = [24, 64, 256, 1_400, 4_096, 65_536];

pub fn each_kernel(stopwatch: &mut Stopwatch, _: &Native) {
    let columns = ["Format, kernel", "24 B", "64 B", "256 B", "1,400 B", "4 KiB", "64 KiB"];
    stopwatch.table("Protect on each kernel, ns", &columns);
    // One CRC of each bit order.
    let mut frames = frame::Sender::new(&frame::Config::default());
    rows(stopwatch, "frame", |bytes| frames.protect(bytes, 1).unwrap());
    let mut profile = Sender::new(&Config::new(PROFILE_08)).unwrap();
    rows(stopwatch, "profile 8", |bytes| profile.protect(bytes).unwrap());
}

/// The widest kernel comes last, and so stays in use.
fn rows(stopwatch: &mut Stopwatch, format: &str, mut protect: impl FnMut(&mut [u8])) {
    for bits in [0, 128, 256, 512].into_iter().filter(|&bits| use_vectors_of(bits)) {
        let times = LENS.map(|len| {
            let mut messages = Messages::hot(len);
            figure(
                stopwatch.time("width", |calls| messages.cycle(calls, |bytes, _| protect(bytes))),
            )
        });
        let kernel = if bits == 0 { "table".into() } else { format!("{bits} bits") };
        stopwatch.row(&format!("{format}, {kernel}"), times);
    }
}
