//! A C subscriber has code of its own for each format and route. All of it must agree with Rust's.

use crate::common::c_api::{Channel, zeroed};
use crate::common::link::{DATA_ID, Format, MS, T0, gid};
use nros_safety::ffi::autosar::{nros_safety_autosar_config, nros_safety_autosar_receiver_init};
use nros_safety::ffi::{attachment::*, frame::*, sample::*, subscriber::*, subscriber_state::*};
use nros_safety::ffi::{autosar_profiles::nros_safety_profile_04, transport::nros_safety_message};
use nros_safety::runtime::{Reader, Subscriber};
use nros_safety::supervision::{Metrics, StateMachine, Watched};
use nros_safety::time::TIME_UNKNOWN;
use nros_safety::{Limits, Message, Status, Validate, attachment, autosar, frame};
use std::cell::Cell;
use std::ffi::c_void;

const TIMEOUT_NS: u64 = 50 * MS as u64;
const MAX_AGE_NS: u64 = 200 * MS as u64;

/// What the clocks and the transports of both subscribers see.
#[derive(Default)]
struct World {
    now_ns: Cell<i64>,
    waiting: Cell<Option<nros_safety_message>>,
}

extern "C" fn read_clock(world: *mut c_void) -> i64 {
    // SAFETY: the context is the world.
    unsafe { &*world.cast::<World>() }.now_ns.get()
}

extern "C" fn read(world: *mut c_void, message: *mut nros_safety_message) -> i32 {
    // SAFETY: the context is the world, and the library lends the message.
    unsafe { (*world.cast::<World>()).waiting.take().map(|waiting| *message = waiting) }
        .is_some()
        .into()
}

extern "C" fn accept(_: *mut c_void, _: *const u8, _: usize) -> i32 {
    1
}

struct Inbox(Option<(Vec<u8>, Vec<u8>)>, (Vec<u8>, Vec<u8>));

impl Reader for Inbox {
    type Error = ();

    fn read(&mut self) -> Result<Option<Message<'_>>, ()> {
        let Some(next) = self.0.take() else { return Ok(None) };
        self.1 = next;
        Ok(Some(Message { data: &self.1.0, attachment: &self.1.1 }))
    }
}

/// Gives both subscribers one history. `make` gives a sender's data and attachment for a counter and
/// a stamp, and `init` makes the C subscriber.
fn compare(
    seed: u64,
    receiver: impl Validate,
    watched: Watched,
    mut make: impl FnMut(u16, u64, i64) -> (Vec<u8>, Vec<u8>),
    init: impl FnOnce(*mut nros_safety_subscriber, &nros_safety_subscriber_config) -> u32,
) -> [u64; 2] {
    let (mut random, world, limits) = (fastrand::Rng::with_seed(seed), World::default(), zeroed());
    world.now_ns.set(T0);
    let context = (&raw const world).cast_mut().cast();
    let mut config = nros_safety_subscriber_config { state_machine: &limits, ..zeroed() };
    (config.clock.now_ns, config.clock.monotonic_ns) =
        (Some(read_clock as _), Some(read_clock as _));
    (config.clock.context, config.transport.context) = (context, context);
    (config.transport.read, config.watchdog.timeout_ns) = (Some(read as _), TIMEOUT_NS);
    config.type_check = seed.is_multiple_of(4).then_some(accept);
    match watched {
        Watched::AnySender => {}
        Watched::SourceId(id) => (config.watchdog.watch, config.watchdog.source_id) = (1, id),
        Watched::Gid(gid) => (config.watchdog.watch, config.watchdog.gid) = (2, gid),
    }
    let mut in_c = zeroed();
    let in_c = &raw mut in_c;
    assert_eq!(init(in_c, &config), 0);
    let (metrics, inbox) = (Metrics::new("").unwrap(), Inbox(None, Default::default()));
    let mut in_rust = Subscriber::with_clock(receiver, inbox, &metrics, || world.now_ns.get())
        .and_then(|subscriber| subscriber.with_watchdog(TIMEOUT_NS, watched))
        .unwrap()
        .with_state_machine(StateMachine::new(&Default::default()).unwrap());

    let (mut now_ns, mut counters, mut sender) = (T0, [0; 2], 0);
    for step in 0..1500 {
        let mut is_unlucky = || random.u8(..) < 2;
        sender ^= usize::from(is_unlucky() || sender == 1 && step % 4 == 0);
        counters[sender] += 1 + u64::from(is_unlucky()) - u64::from(is_unlucky());
        now_ns += if is_unlucky() { 70 * MS } else { 5 * MS };
        let stamp_ns = now_ns - if is_unlucky() { 300 * MS } else { 0 };
        let arrived_ns = now_ns - if is_unlucky() { 60 * MS } else { 0 };
        world.now_ns.set(if is_unlucky() { TIME_UNKNOWN } else { now_ns });
        let (mut data, mut side) = make(sender as u16 + 1, counters[sender], stamp_ns);
        let (is_damaged, is_cut, is_odd) = (is_unlucky(), is_unlucky(), is_unlucky());
        *random.choice(data.iter_mut()).unwrap() ^= u8::from(is_damaged);
        data.truncate(if is_cut { random.usize(..data.len()) } else { data.len() });
        side.resize(if is_odd { random.usize(..40) } else { side.len() }, 0);

        let message = Message { data: &data, attachment: &side };
        // SAFETY: every pointer comes from a reference, and the message outlives the sample.
        let (sample, expected) = unsafe {
            // What the last call has left must not show.
            let mut sample = nros_safety_sample { transport_error: 7, leading_len: 7, ..zeroed() };
            (sample.message, sample.verdict) = (message.into(), crate::verdict(Status::Ok));
            let (out, given) = (&raw mut sample, &raw const sample.message);
            let (result, expected) = match seed % 3 {
                0 => (nros_safety_subscriber_deliver(in_c, given, out), in_rust.deliver(message)),
                1 => (
                    nros_safety_subscriber_deliver_at(in_c, given, arrived_ns, out),
                    in_rust.deliver_at(message, arrived_ns),
                ),
                _ => {
                    nros_safety_subscriber_take_validated(in_c, &mut zeroed());
                    assert!(in_rust.take_validated().unwrap().is_none());
                    world.waiting.set(Some(message.into()));
                    in_rust.reader_mut().0 = Some((data.clone(), side.clone()));
                    let result = nros_safety_subscriber_take_validated(in_c, out);
                    (result, in_rust.take_validated().unwrap().unwrap())
                }
            };
            assert_eq!(result, 0);
            (sample, expected)
        };
        // SAFETY: the payload lies in `data`.
        let payload = (!sample.payload.is_null())
            .then(|| unsafe { std::slice::from_raw_parts(sample.payload, sample.payload_len) });
        assert_eq!(
            (sample.verdict, sample.state, payload, sample.message.len),
            (expected.verdict, expected.state, expected.payload(), expected.message.data.len()),
            "seed {seed}, step {step}"
        );
        assert_eq!((sample.transport_error, sample.leading_len), (0, 0));
    }
    let mut snapshot = metrics.snapshot();
    // SAFETY: both pointers come from references.
    assert_eq!(unsafe { nros_safety_subscriber_snapshot(in_c, &mut snapshot) }, 0);
    assert_eq!(snapshot, metrics.snapshot(), "seed {seed}");
    [snapshot.count(Status::Ok), snapshot.count(Status::CrcFailure)]
}

fn for_each_seed(run: impl Fn(u64, u64) -> [u64; 2]) {
    let counts: Vec<_> = (0..24).map(|seed| run(seed, seed / 12 * MAX_AGE_NS)).collect();
    let total = |index: usize| counts.iter().map(|counts| counts[index]).sum::<u64>();
    assert!(total(0) > 20_000 && total(1) > 100, "the histories test too little: {counts:?}");
}

#[test]
fn frames_get_the_same_samples_and_counts_in_c_and_in_rust() {
    for_each_seed(|seed, max_age_ns| {
        let limits = Limits { max_age_ns, ..Limits::DEFAULT };
        let senders = frame::Senders::Any;
        let config = frame::Config { data_id: DATA_ID, source_id: 0, senders, limits };
        let (mut table, mut c_table): ([_; 2], [_; 2]) = (Default::default(), zeroed());
        let mut c_config =
            nros_safety_frame_config { data_id: DATA_ID, any_source: 1, max_age_ns, ..zeroed() };
        let receiver = if seed % 5 < 2 {
            frame::Receiver::new(&config)
        } else {
            (c_config.sources, c_config.source_capacity) = (c_table.as_mut_ptr(), 2);
            frame::Receiver::with_sources(&config, &mut table)
        };
        let watched = if seed % 2 == 0 { Watched::AnySender } else { Watched::SourceId(1) };
        let make = |source_id, counter: u64, stamp_ns| {
            // Now and then the next counter comes intact from another channel.
            let data_id = DATA_ID + u16::from(counter.is_multiple_of(97));
            let mut sender = frame::Sender::new(&frame::Config { data_id, source_id, ..config });
            let mut bytes = vec![7; 23];
            sender.set_counter(counter as u32);
            sender.protect(&mut bytes, stamp_ns).unwrap();
            (bytes, vec![])
        };
        let mut storage = zeroed();
        // SAFETY: every pointer comes from a reference, and the storage outlives the subscriber.
        compare(seed, receiver.unwrap(), watched, make, |subscriber, config| unsafe {
            nros_safety_frame_receiver_init(&mut storage, &c_config);
            nros_safety_frame_subscriber_init(subscriber, &mut storage, config)
        })
    });
}

#[test]
fn attachments_get_the_same_samples_and_counts_in_c_and_in_rust() {
    for_each_seed(|seed, max_age_ns| {
        let limits = Limits { max_age_ns, ..Limits::DEFAULT };
        let config = attachment::Config { accept_unprotected: true, allow_list: None, limits };
        let c_config =
            nros_safety_attachment_config { accept_unprotected: 1, max_age_ns, ..zeroed() };
        let watched = if seed % 2 == 0 { Watched::AnySender } else { Watched::Gid(gid(1)) };
        let make = |id, counter, ns| {
            let mut side = Format::Attachment.message(id, counter, ns, b"brake");
            (side.split_off(attachment::LEN), side)
        };
        let (receiver, mut storage) = (attachment::Receiver::new(&config).unwrap(), zeroed());
        // SAFETY: every pointer comes from a reference, and the storage outlives the subscriber.
        compare(seed, receiver, watched, make, |subscriber, config| unsafe {
            nros_safety_attachment_receiver_init(&mut storage, &c_config);
            nros_safety_attachment_subscriber_init(subscriber, &mut storage, config)
        })
    });
}

#[test]
fn profiles_get_the_same_samples_and_counts_in_c_and_in_rust() {
    for_each_seed(|seed, _| {
        let receiver = autosar::Receiver::new(&autosar::Config::new(autosar::PROFILE_04)).unwrap();
        let c_config = nros_safety_autosar_config { profile: &nros_safety_profile_04, ..zeroed() };
        let (mut sender, mut storage) = (Channel::autosar(&c_config), zeroed());
        let make = |_, counter, _| {
            let mut frame = vec![0; 20];
            sender.set_sender_counter(counter);
            sender.protect(&mut frame, 0);
            (frame, vec![])
        };
        // SAFETY: every pointer comes from a reference, and the storage outlives the subscriber.
        compare(seed, receiver, Watched::AnySender, make, |subscriber, config| unsafe {
            nros_safety_autosar_receiver_init(&mut storage, &c_config);
            nros_safety_autosar_subscriber_init(subscriber, &mut storage, config)
        })
    });
}
