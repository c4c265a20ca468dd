//! Every short history, against the three promises.
//!
//! A sender sends three runs of three messages. The channel then delivers any sequence of those, of
//! which one may be a damaged copy: that is every way to drop, repeat, reorder and corrupt them.

use crate::common::flipped;
use crate::common::link::{FORMATS, Format, Link, MS, SECOND, T0};
use crate::common::promises::{Judge, Origin};
use crate::effort;
use nros_safety::Limits;

const RUNS: usize = 3;
const PER_RUN: usize = 3;

struct Sent {
    origin: Origin,
    stamp_ns: i64,
    bytes: Vec<u8>,
}

/// `clock` is how far a message and a restart move the sender's clock.
fn send_all(format: Format, first_counters: [u64; RUNS], clock: (i64, i64)) -> Vec<Sent> {
    let (mut sent, mut stamp_ns) = (Vec::new(), T0);
    for (run, first) in first_counters.into_iter().enumerate() {
        stamp_ns += clock.1;
        for index in 0..PER_RUN {
            stamp_ns += clock.0;
            let bytes = format.message(1, first.wrapping_add(index as u64), stamp_ns, b"ok");
            sent.push(Sent { origin: Origin { run, index }, stamp_ns, bytes });
        }
    }
    let damaged = flipped(&sent[4].bytes, 8 * format.header_len());
    sent.push(Sent { bytes: damaged, ..sent[4] });
    sent
}

#[test]
fn no_history_breaks_the_first_two_promises() {
    let (length, mut histories) = (effort(4, 7), 0u64);
    for format in FORMATS {
        let wrap = format.top_counter();
        for first_counters in [[1, 1, 1], [3, 1, 2], [wrap - 1, 1, 1], [wrap, wrap - 1, 0]] {
            for clock in [(0, 1), (10 * MS, 10 * MS), (2 * SECOND, 5 * SECOND)] {
                let sent = send_all(format, first_counters, clock);
                let mut link = Link::new(format, Limits::default());
                for number in 0..sent.len().pow(length) {
                    link.receiver.reset();
                    let (mut judge, mut now_ns) = (Judge::default(), 0);
                    for place in 0..length {
                        let choice = number / sent.len().pow(place) % sent.len();
                        now_ns = sent[choice].stamp_ns.max(now_ns);
                        let verdict = link.receive(&sent[choice].bytes, now_ns);
                        assert!(choice < RUNS * PER_RUN || !verdict.is_usable());
                        assert!(choice == RUNS * PER_RUN || place > 0 || verdict.is_valid());
                        let kept = judge.observe(sent[choice].origin, &verdict);
                        assert_eq!(
                            kept,
                            Ok(()),
                            "{format:?}, {first_counters:?}, {clock:?}: deliveries {number}, from the right"
                        );
                    }
                    histories += 1;
                }
            }
        }
    }
    println!("promises 1 and 2 held in {histories} histories of {length} deliveries");
}

#[test]
fn no_flipped_bit_breaks_the_third_promise() {
    let mut streams = 0;
    for format in FORMATS {
        let firsts = [1, format.top_counter() - 2, (1 << 31) - 3, format.top_counter() / 2 - 2];
        let settings = firsts
            .iter()
            .flat_map(|&first| [(first, 0, 0), (first, 0, T0), (first, 2 * SECOND as u64, 0)]);
        for (first, max_age_ns, clock_offset) in settings {
            for period in effort(&[10 * MS][..], &[1, MS, 10 * MS, 300 * MS]) {
                for (damaged, bit) in (0..4).flat_map(|damaged| {
                    (0..8 * (format.header_len() + 2)).map(move |bit| (damaged, bit))
                }) {
                    let mut link = Link::new(format, Limits { max_age_ns, ..Limits::default() });
                    let in_first_gid = format == Format::Attachment
                        && damaged == 0
                        && (17..33).contains(&(bit / 8));
                    let mut now_ns = T0;
                    for index in 0..damaged + 6 {
                        // A sender whose very first GID was damaged waits for the slot.
                        now_ns += if in_first_gid && index == 1 { 5 * SECOND } else { *period };
                        let bytes = format.message(
                            1,
                            first.wrapping_add(index),
                            now_ns - clock_offset,
                            b"ok",
                        );
                        let verdict = link.receive(
                            &if index == damaged { flipped(&bytes, bit) } else { bytes },
                            now_ns,
                        );
                        let may_suffer = (damaged..damaged + 3).contains(&index);
                        assert!(
                            may_suffer || verdict.is_valid(),
                            "{format:?} from {first}, bit {bit} of {damaged}, at {index}: {verdict}"
                        );
                    }
                    streams += 1;
                }
            }
        }
    }
    println!("promise 3 held in {streams} streams");
}
