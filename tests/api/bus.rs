//! What a bus does with frames, silences and sleep.

use nros_safety::autosar::{Config, PROFILE_01, PROFILE_04, PROFILE_05, PROFILE_06};
use nros_safety::bus::{
    Bus, Counts, Description, Direction, NO_CHANNEL, Options, Outcome, OwnedTable, State,
};
use nros_safety::wire::custom::{self, Checksum};
use nros_safety::{ChannelState, Error, Liveness, Status};
use {ChannelState::*, Liveness::*};

pub const ID: u32 = 0x123;
pub const PERIODIC: Options = Options { period_ms: 10, ..Options::new(ID) };
const BRAKE: Config = Config { data_id: 0x1234, max_len: 8, ..Config::new(PROFILE_05) };

pub fn start(channels: Vec<Description<'static>>, now_ms: u32) -> Bus<'static> {
    let table = Box::leak(Box::new(OwnedTable::new(&*channels.leak()).unwrap()));
    let slots = Box::leak(Box::new_uninit_slice(table.get().slot_count()));
    Bus::start(table.get(), slots, now_ms).unwrap()
}

/// A bus that talks to itself, on a clock that is about to wrap.
pub struct Rig {
    pub bus: Bus<'static>,
    pub now_ms: u32,
    len: usize,
}

impl Rig {
    pub fn of(channels: Vec<Description<'static>>, len: usize) -> Self {
        let now_ms = u32::MAX - 75;
        Self { bus: start(channels, now_ms), now_ms, len }
    }

    fn new(config: Config, options: Options) -> Self {
        Self::of(vec![Description::profile(&config, &options).unwrap()], config.max_len)
    }

    fn valid(config: Config, options: Options) -> Self {
        let mut rig = Self::new(config, options);
        assert!(rig.run(8).ends_with(&[true]));
        rig.changes();
        rig
    }

    pub fn frame(&mut self) -> Vec<u8> {
        let mut frame = vec![0x55; self.len];
        self.bus.protect(ID, &mut frame).unwrap();
        frame
    }

    fn wait(&mut self, ms: u32) -> &mut Self {
        self.now_ms = self.now_ms.wrapping_add(ms);
        self
    }

    pub fn take(&mut self, frame: &[u8], after_ms: u32) -> Outcome {
        self.wait(after_ms);
        self.bus.receive(ID, frame, self.now_ms)
    }

    fn next(&mut self, after_ms: u32) -> Outcome {
        let frame = self.frame();
        self.take(&frame, after_ms)
    }

    pub fn run(&mut self, frames: usize) -> Vec<bool> {
        (0..frames).map(|_| self.next(10).usable).collect()
    }

    fn changes(&mut self) -> Vec<(Liveness, ChannelState)> {
        let mut changes = Vec::new();
        self.bus.poll(self.now_ms, |change| {
            assert_eq!(change.id, ID);
            changes.push((change.health.liveness, change.health.state));
        });
        changes
    }

    fn sentence(&mut self, frame: &[u8], after_ms: u32) -> String {
        let outcome = self.take(frame, after_ms);
        self.bus.sample(&outcome, frame).unwrap().to_string()
    }
}

#[test]
fn each_change_is_reported_once() {
    let mut rig = Rig::new(BRAKE, PERIODIC);
    let mut seen = Vec::new();
    for _ in 0..10 {
        seen.extend(rig.changes());
        _ = rig.next(10);
    }
    for _ in 0..10 {
        seen.extend(rig.wait(10).changes());
    }
    for _ in 0..10 {
        _ = rig.next(10);
        seen.extend(rig.changes());
    }
    assert_eq!(
        seen,
        [(Alive, Init), (Alive, Valid), (Silent, Invalid), (Alive, Invalid), (Alive, Valid)]
    );
}

#[test]
fn the_timeouts_are_exact() {
    let times = |timeout_ms, first_timeout_ms| Options { timeout_ms, first_timeout_ms, ..PERIODIC };
    for (options, timeout, first) in [
        (PERIODIC, 35, 1_035),
        (times(11, 0), 11, 1_011),
        (times(65_535, 0), 65_535, 65_535),
        (times(50, 200), 50, 200),
    ] {
        let mut rig = Rig::new(BRAKE, options);
        assert_eq!(rig.wait(first).changes(), []);
        assert_eq!(rig.wait(1).changes(), [(NeverSpoke, Invalid)]);

        let mut rig = Rig::valid(BRAKE, options);
        assert!(rig.next(timeout).usable);
        assert_eq!(rig.wait(timeout).changes(), []);
        assert_eq!(rig.wait(1).changes(), [(Silent, Invalid)]);
        assert!(!Rig::valid(BRAKE, options).next(timeout + 1).usable);
    }
}

#[test]
fn a_timeout_that_has_ended_before_the_poll_is_still_reported() {
    let mut rig = Rig::valid(BRAKE, PERIODIC);
    assert_eq!(rig.wait(500).run(6), [false, false, false, false, true, true]);
    assert_eq!(rig.changes(), [(Silent, Invalid), (Alive, Valid)]);
    assert_eq!(rig.changes(), []);
}

#[test]
fn a_timeout_outlasts_the_wrap_of_the_clock() {
    let mut rig = Rig::valid(BRAKE, PERIODIC);
    assert_eq!(rig.wait(100).changes(), [(Silent, Invalid)]);
    assert_eq!(rig.wait(100_u32.wrapping_neg()).changes(), []);
    assert!(!rig.next(10).usable);
}

#[test]
fn a_clock_that_runs_backwards_is_a_timeout_but_a_frame_just_after_the_polls_time_is_not() {
    let mut rig = Rig::valid(BRAKE, PERIODIC);
    assert_eq!(rig.wait(u32::MAX).changes(), []);
    assert_eq!(rig.wait(35_u32.wrapping_neg()).changes(), [(Silent, Invalid)]);
    assert!(!Rig::valid(BRAKE, PERIODIC).next(u32::MAX).usable);
}

#[test]
fn damaged_and_repeated_frames_do_not_feed_the_timeout() {
    let no_machine = Options { state_machine: None, ..PERIODIC };
    for damage in [0, 1] {
        let mut rig = Rig::valid(BRAKE, no_machine);
        let mut frame = rig.frame();
        assert!(rig.take(&frame, 10).usable);
        frame[5] ^= damage;
        assert!((0..4).all(|_| !rig.take(&frame, 10).usable));
        assert_eq!(rig.changes(), [(Silent, Disabled)]);
    }
}

#[test]
fn a_backlog_is_not_usable_and_live_frames_are_again() {
    for state_machine in [PERIODIC.state_machine, None] {
        let mut rig = Rig::valid(BRAKE, Options { state_machine, ..PERIODIC });
        let backlog: Vec<_> = (0..300).map(|_| rig.frame()).collect();
        rig.wait(3_000);
        for (place, frame) in backlog.iter().enumerate() {
            let outcome = rig.take(frame, (place % 3 == 0).into());
            assert_eq!((outcome.usable, outcome.status), (false, Status::WaitedTooLong));
        }
        assert_eq!(rig.run(4).pop(), Some(true));
    }
}

#[test]
fn a_backlog_from_before_the_first_frame_is_not_usable_either() {
    for state_machine in [PERIODIC.state_machine, None] {
        for unheard in [0, 5] {
            let mut rig = Rig::new(BRAKE, Options { state_machine, ..PERIODIC });
            let backlog: Vec<_> = (0..90).map(|_| rig.frame()).collect();
            rig.wait(900);
            assert!(backlog[unheard..].iter().all(|frame| !rig.take(frame, 0).usable));
            assert_eq!(rig.run(4).pop(), Some(true));
        }
    }
}

#[test]
fn a_sender_that_is_slow_to_boot_costs_no_frame_and_one_that_is_stuck_times_out() {
    let mut rig = Rig::new(BRAKE, PERIODIC);
    assert_eq!(rig.next(900).status, Status::Ok);
    assert_eq!(rig.run(3), [false, false, true]);
    assert_eq!(rig.changes(), [(Waiting, Init), (Alive, Valid)]);

    let mut rig = Rig::new(BRAKE, PERIODIC);
    let frame = rig.frame();
    rig.wait(900);
    assert!((0..200).all(|_| !rig.take(&frame, 10).usable));
    assert_eq!(rig.changes(), [(NeverSpoke, Invalid)]);
}

#[test]
fn a_loop_is_usable_for_two_passes_at_most_and_then_times_out() {
    let p1 = Config { data_id: 0x123, max_len: 8, ..Config::new(PROFILE_01) };
    let p4 = Config { min_len: 16, max_len: 16, ..Config::new(PROFILE_04) };
    for config in [BRAKE, p1, p4] {
        for len in 1..=12 {
            let mut rig = Rig::valid(config, Options { state_machine: None, ..PERIODIC });
            let frames: Vec<_> = (0..len).map(|_| rig.frame()).collect();
            assert!(frames.iter().all(|frame| rig.take(frame, 10).usable));
            let usable =
                frames.iter().cycle().take(2_000).filter(|frame| rig.take(frame, 10).usable);
            assert!(usable.count() <= 2 * len, "{:?}, {len}", config.profile);
            assert_eq!(rig.changes(), [(Silent, Disabled)]);
            // Profile 1 may wait a whole round for its counter.
            assert_eq!(rig.run(19).pop(), Some(true));
        }
    }
}

#[test]
fn profile_1_gets_its_cycles_without_new_data_whether_or_not_anyone_polls() {
    let config = Config { max_len: 8, max_no_new_or_repeated_data: 2, ..Config::new(PROFILE_01) };
    for (lost, status) in
        [(1, Status::SequenceGap), (2, Status::SequenceGap), (3, Status::Synchronizing)]
    {
        let mut rig = Rig::valid(config, Options { timeout_ms: 100, ..PERIODIC });
        (0..lost).for_each(|_| drop(rig.frame()));
        let outcome = rig.next(10 * (lost + 1));
        assert_eq!((outcome.status, outcome.lost.into()), (status, lost));
    }
    let mut rig = Rig::valid(config, PERIODIC);
    rig.frame();
    assert_eq!(
        rig.next(10).status,
        Status::WrongSequence,
        "no cycle has passed to explain the jump"
    );

    let mut rig = Rig::new(Config { max_no_new_or_repeated_data: 0, ..config }, PERIODIC);
    assert_eq!([rig.next(500).status, rig.next(10).status], [Status::Initial, Status::Ok]);
}

#[test]
fn sleep_gives_no_timeout_and_no_usable_frame() {
    let mut rig = Rig::valid(BRAKE, PERIODIC);
    rig.bus.resume(rig.now_ms);
    assert_eq!((rig.run(1), rig.changes()), (vec![true], vec![]));
    rig.bus.suspend(rig.now_ms);
    assert_eq!(rig.wait(3_600_000).changes(), [(Waiting, NoData)]);
    let outcome = rig.next(10);
    assert_eq!((outcome.usable, outcome.status, outcome.channel), (false, Status::Suspended, 0));

    rig.bus.resume(rig.now_ms);
    assert_eq!(rig.wait(1_000).changes(), []);
    assert_eq!(rig.frame()[2], 10, "the sender's counter goes on");
    assert_eq!(rig.run(4), [false, false, false, true]);
    assert_eq!(rig.changes(), [(Waiting, Init), (Alive, Valid)]);
}

#[test]
fn a_sleep_between_two_polls_is_reported_and_frames_from_before_it_are_not_usable() {
    for state_machine in [PERIODIC.state_machine, None] {
        let mut rig = Rig::valid(BRAKE, Options { state_machine, ..PERIODIC });
        let queued: Vec<_> = (0..20).map(|_| rig.frame()).collect();
        rig.bus.suspend(rig.now_ms);
        rig.wait(60_000);
        rig.bus.resume(rig.now_ms);
        assert!(queued.iter().all(|frame| !rig.take(frame, 0).usable));
        assert_eq!(rig.run(3), [false, false, true]);
        let liveness: Vec<_> = rig.changes().iter().map(|change| change.0).collect();
        assert_eq!(liveness, [Waiting, Alive]);
    }
}

#[test]
fn a_backlog_that_is_read_a_few_frames_at_a_time_is_not_usable() {
    for (period_ms, at_a_time) in [(10, 2), (10, 10), (1, 4)] {
        for state_machine in [PERIODIC.state_machine, None] {
            let mut rig = Rig::new(BRAKE, Options { period_ms, state_machine, ..PERIODIC });
            assert!((0..8).map(|_| rig.next(period_ms)).last().unwrap().usable);
            let backlog: Vec<_> = (0..80).map(|_| rig.frame()).collect();
            rig.wait(40 * period_ms);
            for (place, frame) in backlog.iter().enumerate() {
                assert!(
                    !rig.take(frame, if place % at_a_time == 0 { period_ms } else { 0 }).usable
                );
            }
            assert_eq!(rig.bus.health(0, rig.now_ms).unwrap().liveness, Silent);
            assert!((0..4).map(|_| rig.next(period_ms)).last().unwrap().usable);
        }
    }
}

#[test]
fn a_timeout_just_before_the_sleep_is_not_forgotten() {
    let mut rig = Rig::valid(BRAKE, PERIODIC);
    rig.wait(36);
    rig.bus.suspend(rig.now_ms);
    assert_eq!(rig.changes(), [(Silent, Invalid), (Waiting, NoData)]);
}

#[test]
fn a_channel_works_only_in_its_direction() {
    let mut sending = Rig::new(BRAKE, Options { direction: Direction::Send, ..PERIODIC });
    let mut receiving = Rig::new(BRAKE, Options { direction: Direction::Receive, ..PERIODIC });
    let mut frame = sending.frame();
    assert_eq!(receiving.take(&frame, 10).status, Status::Ok);
    assert_eq!(receiving.bus.protect(ID, &mut frame), Err(Error::UnknownId));
    for outcome in [sending.take(&frame, 10), receiving.bus.receive(ID + 1, &frame, 0)] {
        assert_eq!(
            (outcome.usable, outcome.status, outcome.channel),
            (false, Status::UnknownId, NO_CHANNEL)
        );
    }
    assert_eq!(sending.wait(100_000).changes(), []);
}

#[test]
fn only_the_frames_length_and_that_of_its_padding_are_allowed() {
    for (len, padded_len, allowed) in [
        (6, 0, [6, 6]),
        (6, 8, [6, 8]),
        (8, 0, [8, 8]),
        (8, 12, [8, 12]),
        (10, 0, [10, 12]),
        (25, 0, [25, 32]),
        (49, 0, [49, 64]),
    ] {
        let mut rig = Rig::valid(
            Config { max_len: len, ..BRAKE },
            Options { padded_len, state_machine: None, timeout_ms: 9_999, ..PERIODIC },
        );
        for tried in 0..=70 {
            let mut frame = vec![0xaa; tried];
            let sent = rig.bus.protect(ID, &mut frame);
            let outcome = rig.take(&frame, 10);
            if allowed.contains(&tried) {
                assert!(
                    sent.is_ok() && outcome.usable && frame[len..].iter().all(|&byte| byte == 0xaa)
                );
            } else {
                assert_eq!(
                    (sent, outcome.status),
                    (Err(Error::WrongLength), Status::SchemaViolation)
                );
                assert!(frame.iter().all(|&byte| byte == 0xaa));
            }
        }
    }
}

#[test]
fn a_length_field_tells_a_frame_from_its_padding() {
    let mut rig = Rig::valid(Config { max_len: 60, ..Config::new(PROFILE_06) }, PERIODIC);
    for (len, padded_len, status) in [
        (9, 12, Status::Ok),
        (60, 64, Status::Ok),
        (7, 7, Status::Ok),
        (9, 16, Status::WrongLengthField),
    ] {
        let mut frame = vec![1; len];
        rig.bus.protect(ID, &mut frame).unwrap();
        frame.resize(padded_len, 0xcc);
        let outcome = rig.take(&frame, 10);
        assert_eq!(outcome.status, status);
        let payload = rig.bus.sample(&outcome, &frame).unwrap().payload();
        assert_eq!(payload, (status == Status::Ok).then_some(&frame[..len]));
    }
}

fn two_groups() -> Rig {
    let first = Description::profile(&BRAKE, &Options { frame_len: 16, ..PERIODIC });
    let second = custom::Config {
        bytes: (8, 15),
        checksum_offset_bits: 120,
        counter_bits: 2,
        counter_offset_bits: 64,
        ..custom::Config::new(Checksum::Xor, 16)
    };
    Rig::of(vec![first.unwrap(), Description::custom(&second, &PERIODIC).unwrap()], 16)
}

#[test]
fn groups_that_share_a_frame_are_judged_apart() {
    for (damaged, groups, channel) in [(4, 0b10, 0), (12, 0b01, 1)] {
        let mut rig = two_groups();
        rig.run(5);
        let outcome = rig.next(10);
        assert_eq!((outcome.usable, outcome.groups), (true, 0b11));
        let mut frame = rig.frame();
        frame[damaged] ^= 1;
        let outcome = rig.take(&frame, 10);
        assert_eq!(
            (outcome.usable, outcome.status, outcome.groups, outcome.channel),
            (false, Status::CrcFailure, groups, channel)
        );
    }
}

#[test]
fn counts_add_up_to_the_frames() {
    let mut rig = Rig::new(Config { max_delta_counter: 3, ..BRAKE }, PERIODIC);
    assert_eq!(rig.bus.counts(0), Err(Error::NoCounts));
    rig.bus = rig.bus.with_counts(vec![Counts::default()].leak()).unwrap();
    rig.run(10);
    let mut frame = rig.frame();
    _ = (rig.take(&frame, 10), rig.take(&frame, 0), rig.run(5));
    frame = rig.frame();
    frame[7] ^= 1;
    _ = (rig.take(&frame, 10), rig.frame(), rig.run(1));
    assert_eq!(
        rig.bus.counts(0),
        Ok(Counts { usable: 14, withheld: 3, damaged: 1, out_of_sequence: 1, lost: 2 })
    );
    assert_eq!(rig.bus.counts(1), Err(Error::UnknownId));
}

#[test]
fn the_sentence_is_true_of_the_frame() {
    let mut rig = Rig::new(Config { max_len: 6, ..BRAKE }, PERIODIC);
    let frames: Vec<_> = (0..9).map(|_| rig.frame()).collect();
    assert_eq!(rig.sentence(&frames[0], 10), "withheld: the channel is init, not valid");
    assert_eq!(rig.sentence(&frames[0], 10), "duplicate: counter 0 came again");
    assert_eq!(
        rig.sentence(&frames[5], 10),
        "wrong_sequence: the counter jumped too far: expected 1, received 5"
    );
    assert!(
        rig.sentence(&[0; 6], 0)
            .ends_with("the header is blank, so the sender may not protect this message")
    );
    assert!(
        rig.sentence(&[0; 8], 0)
            .ends_with("may be at most 6; it seems to have been padded with 2 bytes")
    );
    assert!(
        rig.sentence(&frames[6], 99)
            .starts_with("waited_too_long: the message may have waited in a queue")
    );
    rig.bus.suspend(rig.now_ms);
    assert_eq!(rig.sentence(&frames[7], 10), "suspended: the bus is suspended");
}

#[test]
fn too_little_state_is_refused() {
    let wide = [Description::profile(&Config::new(PROFILE_04), &PERIODIC).unwrap()];
    let table = OwnedTable::new(&wide).unwrap();
    assert_eq!(
        Bus::start(table.get(), State::<2>::new().slots(), 0).err(),
        Some(Error::BufferTooSmall)
    );
    let mut state = State::<3>::new();
    let bus = Bus::start(table.get(), state.slots(), 0).unwrap();
    assert_eq!(bus.with_counts(&mut []).err(), Some(Error::BufferTooSmall));
}

#[test]
fn only_a_header_whose_crc_and_counter_are_blank_is_called_blank() {
    let config = Config { max_len: 8, ..Config::new(PROFILE_01) };
    let mut rig = Rig::new(config, PERIODIC);
    for (header, is_blank) in [([0, 0x50], true), ([0, 0x53], false), ([7, 0x50], false)] {
        let frame = [&header[..], &[1, 2, 3, 4, 5, 6]].concat();
        let outcome = rig.take(&frame, 1);
        let on_bus = rig.bus.sample(&outcome, &frame).unwrap().verdict;
        let bare = nros_safety::autosar::Receiver::new(&config).unwrap().validate(&frame);
        for verdict in [on_bus, bare] {
            let found =
                (verdict.status, verdict.crc_valid, verdict.hint == nros_safety::Hint::BlankHeader);
            assert_eq!(found, (Status::CrcFailure, 0, is_blank), "{header:?}");
        }
    }
}
