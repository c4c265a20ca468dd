//! The three promises, on seeded random streams.

use crate::common::flipped;
use crate::common::link::{FORMATS, Link, MS, SECOND, T0};
use crate::common::promises::{Judge, Origin};
use nros_safety::Limits;

#[test]
fn no_channel_makes_a_message_usable_twice_or_after_a_restart() {
    for format in FORMATS {
        let mut usable = 0;
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let tick = [1, MS, 100 * MS][seed as usize % 3];
            let (mut link, mut judge) = (Link::new(format, Limits::default()), Judge::default());
            let mut counter = [1, format.top_counter() - 5][random.usize(..2)];
            let (mut origin, mut now_ns, mut sent) = (Origin { run: 0, index: 0 }, T0, Vec::new());
            for _ in 0..100 {
                now_ns += random.i64(0..3) * tick;
                if random.u8(..8) == 0 {
                    (origin, counter, now_ns) =
                        (Origin { run: origin.run + 1, index: 0 }, 1, now_ns + tick);
                }
                sent.push((origin, format.message(1, counter, now_ns, b"brake")));
                (origin.index, counter) = (origin.index + 1, counter.wrapping_add(1));
                for _ in 0..random.u8(..3) {
                    let reach = [1, 4, sent.len()][random.usize(..3)].min(sent.len());
                    let (origin, bytes) = &sent[sent.len() - 1 - random.usize(..reach)];
                    let verdict = link.receive(bytes, now_ns);
                    assert_eq!(judge.observe(*origin, &verdict), Ok(()), "{format:?}, seed {seed}");
                    usable += usize::from(verdict.is_usable());
                }
            }
        }
        assert!(usable > 10_000, "a receiver that refuses everything keeps the promises too");
    }
}

#[test]
fn a_stream_is_valid_again_within_three_messages_of_a_flipped_bit() {
    for format in FORMATS {
        for seed in 0..3_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut link = Link::new(
                format,
                Limits { max_age_ns: random.u64(..2) << 30, ..Limits::default() },
            );
            let (first, damaged, mut now_ns) = (random.u64(..), random.u64(1..5), T0);
            for index in 0..damaged + 6 {
                now_ns += random.i64(1..SECOND / 4);
                let mut bytes = format.message(1, first.wrapping_add(index), now_ns, b"ok");
                if index == damaged {
                    bytes = flipped(&bytes, random.usize(..8 * bytes.len()));
                }
                let verdict = link.receive(&bytes, now_ns);
                assert!(
                    (damaged..damaged + 3).contains(&index) || verdict.is_valid(),
                    "{format:?}, seed {seed}: {verdict}"
                );
            }
        }
    }
}
