//! Slots and allow-lists.

use crate::common::link::{FORMATS, Format, Link, MS, SECOND, T0};
use crate::finding;
use nros_safety::Status::*;
use nros_safety::{Error, Limits, MAX_SOURCES, Source};
use std::collections::HashMap;

#[test]
fn a_slot_changes_hands_only_after_its_silence() {
    let zero = Limits::default();
    let cases = [
        (zero, SECOND),
        (Limits { slot_silence_ns: 500, ..zero }, 500),
        (Limits { slot_silence_ns: 5, max_age_ns: 300, max_skew_ns: 40, ..zero }, 341),
    ];
    for format in FORMATS {
        for (limits, silence) in cases {
            let mut table = [Source::VACANT];
            let mut link = Link::with(format, limits, None, Some(&mut table)).unwrap();
            let mut send = |sender, counter, now_ns| link.send(sender, counter, now_ns, now_ns);
            assert!(send(1, 1, T0 - 1).is_valid());
            assert_eq!(send(1, 3, T0).status, SequenceGap);

            assert_eq!(finding(send(2, 9, T0 + silence - 1)), (TooManySources, 1, 0));
            assert_eq!(link.send(1, 3, T0, T0 + 1).status, Duplicate, "which is no sign of life");
            assert_eq!(link.send(2, 9, T0 + silence, T0 + silence).status, Restarted);
            assert_eq!(link.send(1, 4, T0 + silence, T0 + silence).status, TooManySources);
        }
    }
}

#[test]
fn a_clock_that_steps_back_does_not_hold_a_slot_until_it_catches_up() {
    for format in FORMATS {
        let (mut table, earlier) = ([Source::VACANT], T0 - 3_600 * SECOND);
        let mut link = Link::with(format, Limits::default(), None, Some(&mut table)).unwrap();
        assert!(link.send(1, 1, T0, T0).is_valid());
        let statuses =
            [0, SECOND - 1, SECOND].map(|since| link.send(2, 1, earlier, earlier + since).status);
        assert_eq!(statuses, [TooManySources, TooManySources, Restarted]);
    }
}

#[test]
fn the_earliest_time_is_an_ordinary_one() {
    for format in FORMATS {
        let mut link = Link::new(format, Limits::default());
        assert!(link.send(1, 1, i64::MIN, i64::MIN).is_valid());
        assert_eq!(link.send(1, 1, i64::MIN, i64::MIN).status, Duplicate);
    }
}

#[test]
fn an_allow_list_keeps_its_slots_through_silence_and_reset() {
    for format in FORMATS {
        let mut table = [Source::VACANT; 5];
        let limits = Limits { min_payload_len: 1, ..Limits::default() };
        let mut link = Link::with(format, limits, Some(&[4, 0, 4]), Some(&mut table)).unwrap();
        for _ in 0..2 {
            assert!(link.send(0, 8, 0, 0).is_valid());
            assert_eq!(
                link.receive(&format.message(5, 1, 0, &[]), 99 * SECOND).status,
                WrongSource
            );
            assert!(link.send(4, 3, 0, 99 * SECOND).is_valid());
            assert_eq!(link.send(0, 8, 0, 99 * SECOND).status, Duplicate);
            link.receiver.reset();
        }
    }
}

#[test]
fn what_a_spare_slot_holds_admits_nobody() {
    for format in FORMATS {
        let mut table = [Source::VACANT; 8];
        let mut former = Link::with(format, Limits::default(), None, Some(&mut table)).unwrap();
        assert!((0..8).all(|sender| former.send(sender, 1, 0, 0).is_valid()));
        drop(former);
        let mut link =
            Link::with(format, Limits::default(), Some(&[99]), Some(&mut table)).unwrap();
        assert!((0..8).all(|sender| link.send(sender, 2, 0, 0).status == WrongSource));
    }
}

#[test]
fn a_reset_or_a_new_receiver_frees_every_slot() {
    for format in FORMATS {
        let mut table = [Source::default(); 2];
        for first in [0, 4] {
            let mut link = Link::with(format, Limits::default(), None, Some(&mut table)).unwrap();
            assert!((first..first + 2).all(|sender| link.send(sender, 1, 0, 0).is_valid()));
            link.receiver.reset();
            assert!((first + 2..first + 4).all(|sender| link.send(sender, 1, 0, 0).is_valid()));
        }
    }
}

#[test]
fn a_table_that_cannot_work_is_refused() {
    for format in FORMATS {
        let error = |allowed: Option<&[u16]>, slots: Option<usize>| {
            let mut table = slots.map(|slots| vec![Source::VACANT; slots]);
            Link::with(format, Limits::default(), allowed, table.as_deref_mut()).err()
        };
        assert_eq!(error(Some(&[]), None), Some(Error::BadAllowList));
        assert_eq!(error(Some(&[1, 2, 3, 4, 5, 6, 7, 8, 9]), None), Some(Error::BadSourceCapacity));
        assert_eq!(error(None, Some(0)), Some(Error::BadSourceCapacity));
        assert_eq!(error(None, Some(MAX_SOURCES + 1)), Some(Error::BadSourceCapacity));
        assert_eq!(error(None, Some(MAX_SOURCES)), None);
    }
}

#[test]
fn a_crowded_table_follows_every_live_sender() {
    for format in FORMATS {
        for capacity in [1, 2, 7, 100] {
            let mut random = fastrand::Rng::with_seed(capacity as u64);
            let mut table = vec![Source::VACANT; capacity];
            let mut link = Link::with(format, Limits::default(), None, Some(&mut table)).unwrap();
            let mut heard: HashMap<u16, (u64, i64)> = HashMap::new();
            let mut now_ns = T0;
            for _ in 0..3_000 {
                now_ns += random.i64(1..SECOND / capacity as i64);
                let sender = random.u16(..3 * capacity as u16) * 97;
                let is_live = |&(_, heard_ns): &(u64, i64)| now_ns - heard_ns < SECOND;
                let own = heard.get(&sender).copied();
                let has_room = heard.values().filter(|entry| is_live(entry)).count() < capacity;
                let counter = own.map_or(1, |(counter, _)| counter + 2);
                let status = link.send(sender, counter, now_ns, now_ns).status;
                match own {
                    // Nobody loses a slot while a vacant one is left.
                    Some(own) if is_live(&own) || heard.len() <= capacity => {
                        assert_eq!(status, SequenceGap)
                    }
                    _ if has_room => assert!(matches!(status, Ok | SequenceGap | Restarted)),
                    _ => assert_eq!(status, TooManySources),
                }
                if status != TooManySources {
                    heard.insert(sender, (counter, now_ns));
                }
            }
        }
    }
}

#[test]
fn four_publishers_and_a_talker_that_keeps_restarting_lose_nothing() {
    let mut link = Link::new(Format::Attachment, Limits::default());
    for tick in 0..3_000 {
        let now_ns = T0 + tick as i64 * 10 * MS;
        assert!((1..=3).all(|sender| link.send(sender, tick + 1, now_ns, now_ns).is_valid()));
        let status = link.send(100 + tick as u16 / 50, tick % 50 + 1, now_ns, now_ns).status;
        let takes_over = tick % 50 == 0 && tick >= 5 * 50;
        assert_eq!(status, if takes_over { Restarted } else { Ok }, "{tick}");
    }
}

#[test]
fn the_messages_of_senders_that_have_lost_their_slots_stay_old() {
    for (format, senders, epoch_ns) in
        [(Format::Attachment, 40, 0), (Format::Attachment, 200, T0), (Format::Frame, 200, T0)]
    {
        let (mut link, mut sent) = (Link::new(format, Limits::default()), Vec::new());
        for (sender, counter) in (0..senders).flat_map(|sender| (1..=3).map(move |c| (sender, c))) {
            let time_ns = i64::from(sender) * 2 * SECOND + counter as i64 * MS;
            sent.push(format.message(sender, counter, epoch_ns + time_ns, b""));
            assert!(link.receive(&sent[sent.len() - 1], T0 + time_ns).is_usable());
        }
        for (index, bytes) in sent.iter().cycle().take(3 * sent.len()).enumerate() {
            let verdict = link.receive(bytes, T0 + (500 + index as i64) * SECOND);
            assert!(!verdict.is_usable(), "{format:?}, {index}: {verdict}");
        }
    }
}
