//! Any sequence of C calls, on storage that may be NULL, zeroed or of any other type. Nothing may
//! crash or leave its buffer, and a call that is refused must leave its state as it was.
#![no_main]

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use nros_safety::Verdict;
use nros_safety::ffi::{
    attachment::*, autosar::*, frame::*, queue::*, state_machine::*, watchdog::*,
};
use nros_safety::ffi::{
    source::nros_safety_source, subscriber::*, subscriber_state::*, transport::*,
};
use nros_safety::supervision::{ChannelState, Liveness};
use std::ptr::null_mut;

#[allow(dead_code)]
#[path = "../common/c_api.rs"]
mod c_api;
use c_api::{c_profile, zeroed};

const SLOTS: usize = 4;
/// Room for the largest state, and for a table of three senders.
const STATE_WORDS: usize = size_of::<nros_safety_attachment_receiver>() / 8;
const LENT_WORDS: usize = 3 * size_of::<nros_safety_source>() / 8;
const PROFILES: [&str; 14] =
    ["1", "2", "4", "4m", "5", "6", "7", "7m", "8", "8m", "11", "22", "44", "44m"];

#[derive(Arbitrary, Debug)]
enum Call {
    InitFrameSender(u8),
    InitFrameReceiver {
        any_source: u8,
        max_age_ns: u8,
        capacity: u8,
    },
    InitAttachmentSender(u8),
    InitAttachmentReceiver {
        accept_unprotected: u8,
    },
    InitAutosar {
        sender: bool,
        profile: u8,
        offset_bits: u8,
        max_len: u8,
        sync: u8,
        message_type: u8,
    },
    InitQueue {
        depth: u8,
        max_len: u8,
    },
    InitStateMachine([u8; 3]),
    InitWatchdog(u8),
    InitSubscriber {
        receiver: u8,
        timeout_ns: u8,
    },
    Protect(u8),
    Validate(u8),
    SetCounter(u8, u32),
    Reset(u8),
    Respond,
    Deliver,
    Supervise(bool),
    Queue(u8, u8),
    Resize(u8),
    Flip(u8, u8),
    SpoilVerdict(u8, u8),
    SetTime(i64),
}

struct World {
    states: [[u64; STATE_WORDS]; SLOTS],
    /// What each state may borrow.
    lent: [[u64; LENT_WORDS]; SLOTS],
    message: Vec<u8>,
    side: [u8; 37],
    verdict: [u64; size_of::<Verdict>() / 8],
    now_ns: i64,
}

impl World {
    /// Slot 4 is NULL.
    fn state<T>(&mut self, slot: u8) -> *mut T {
        self.states
            .get_mut(usize::from(slot) % (SLOTS + 1))
            .map_or(null_mut(), |state| state.as_mut_ptr().cast())
    }

    /// # Safety
    /// `self` must stay where it is, since states borrow from it.
    unsafe fn make(&mut self, slot: u8, call: &Call) -> u32 {
        let state: *mut u64 = self.state(slot);
        let lent = self.lent[usize::from(slot) % (SLOTS + 1) % SLOTS].as_mut_ptr();
        let (data, len, side, now_ns) =
            (self.message.as_mut_ptr(), self.message.len(), self.side.as_mut_ptr(), self.now_ns);
        let verdict = self.verdict.as_mut_ptr().cast::<Verdict>();
        // SAFETY: each pointer is NULL or has the room that its call is told of, and storage of any
        // type fits a state.
        unsafe {
            match *call {
                Call::InitFrameSender(id) => nros_safety_frame_sender_init(
                    state.cast(),
                    &nros_safety_frame_config { source_id: id.into(), ..zeroed() },
                ),
                Call::InitFrameReceiver { any_source, max_age_ns, capacity } => {
                    let source_capacity = usize::from(capacity)
                        % (LENT_WORDS * 8 / size_of::<nros_safety_source>() + 1);
                    let sources = if capacity < 128 { lent.cast() } else { null_mut() };
                    let config = nros_safety_frame_config {
                        any_source,
                        max_age_ns: max_age_ns.into(),
                        sources,
                        source_capacity,
                        ..zeroed()
                    };
                    nros_safety_frame_receiver_init(state.cast(), &config)
                }
                Call::InitAttachmentSender(id) => {
                    nros_safety_attachment_sender_init(state.cast(), [id; 16].as_ptr())
                }
                Call::InitAttachmentReceiver { accept_unprotected } => {
                    let config = nros_safety_attachment_config { accept_unprotected, ..zeroed() };
                    nros_safety_attachment_receiver_init(state.cast(), &config)
                }
                Call::InitAutosar { sender, profile, offset_bits, max_len, sync, message_type } => {
                    let config = nros_safety_autosar_config {
                        profile: c_profile(PROFILES[usize::from(profile) % PROFILES.len()]),
                        offset_bits: offset_bits.into(),
                        max_len: max_len.into(),
                        sync_counter_init: sync,
                        message_type,
                        ..zeroed()
                    };
                    if sender {
                        nros_safety_autosar_sender_init(state.cast(), &config)
                    } else {
                        nros_safety_autosar_receiver_init(state.cast(), &config)
                    }
                }
                Call::InitQueue { depth, max_len } => {
                    nros_safety_queue_init(state.cast(), lent, 56 * 8, depth.into(), max_len.into())
                }
                Call::InitStateMachine(limits) => {
                    let mut config = [0u32; 10];
                    (0..9).for_each(|index| config[index] = limits[index % 3].into());
                    nros_safety_state_machine_init(state.cast(), config.as_ptr().cast())
                }
                Call::InitWatchdog(timeout_ns) => nros_safety_watchdog_init(
                    state.cast(),
                    &nros_safety_watchdog_config { timeout_ns: timeout_ns.into(), ..zeroed() },
                    now_ns,
                ),
                Call::InitSubscriber { receiver, timeout_ns } => {
                    let mut config = nros_safety_subscriber_config {
                        event_log: lent.cast(),
                        event_log_capacity: 2,
                        ..zeroed()
                    };
                    config.watchdog.timeout_ns = timeout_ns.into();
                    // A subscriber must not be made in its own receiver's storage.
                    let receiver = Some(self.state(receiver))
                        .filter(|&receiver| receiver != state)
                        .unwrap_or(null_mut());
                    nros_safety_frame_subscriber_init(state.cast(), receiver.cast(), &config)
                }
                Call::Protect(format) => match format % 4 {
                    0 => nros_safety_frame_protect(state.cast(), data, len, now_ns),
                    1 => nros_safety_attachment_protect(state.cast(), data, len, now_ns, side),
                    2 => nros_safety_autosar_protect(state.cast(), data, len),
                    _ => nros_safety_autosar_protect_someip(state.cast(), data, len, format / 4),
                },
                Call::Validate(format) => match format % 5 {
                    0 => nros_safety_frame_validate(state.cast(), data, len, now_ns, verdict),
                    1 => nros_safety_attachment_validate(
                        state.cast(),
                        data,
                        len,
                        side,
                        usize::from(format / 5).min(37),
                        now_ns,
                        verdict,
                    ),
                    2 => nros_safety_autosar_validate(state.cast(), data, len, verdict),
                    3 => nros_safety_autosar_no_new_data(state.cast(), verdict),
                    _ => nros_safety_autosar_validate_someip(
                        state.cast(),
                        data,
                        len,
                        format / 5,
                        verdict,
                    ),
                },
                Call::SetCounter(format, counter) => match format % 4 {
                    0 => nros_safety_frame_sender_set_counter(state.cast(), counter),
                    1 => nros_safety_attachment_sender_set_counter(
                        state.cast(),
                        (counter as i32).into(),
                    ),
                    2 => nros_safety_autosar_sender_set_counter(state.cast(), counter),
                    _ => nros_safety_autosar_receiver_set_counter(state.cast(), counter),
                },
                Call::Reset(format) => match format % 4 {
                    0 => nros_safety_frame_receiver_reset(state.cast()),
                    1 => nros_safety_attachment_receiver_reset(state.cast()),
                    2 => nros_safety_autosar_receiver_reset(state.cast()),
                    _ => nros_safety_subscriber_next_event(
                        state.cast(),
                        std::mem::MaybeUninit::uninit().as_mut_ptr(),
                    ),
                },
                Call::Respond => nros_safety_autosar_sender_respond_to(state.cast(), verdict, 0),
                Call::Deliver => nros_safety_subscriber_deliver(
                    state.cast(),
                    &nros_safety_message { data, len, ..zeroed() },
                    &mut zeroed(),
                ),
                Call::Supervise(true) => {
                    nros_safety_state_machine_step(state.cast(), verdict, &mut ChannelState::NoData)
                }
                Call::Supervise(false) => {
                    match nros_safety_watchdog_check(state.cast(), now_ns, &mut Liveness::Waiting) {
                        0 => nros_safety_watchdog_feed(state.cast(), verdict, now_ns),
                        refused => refused,
                    }
                }
                Call::Queue(operation, size) => {
                    let (size, mut count, mut room) = (usize::from(size), 0, null_mut());
                    let result = match operation % 7 {
                        0 => nros_safety_queue_push(state.cast(), data, len),
                        1 => nros_safety_queue_pop(state.cast(), data, len, &mut count),
                        2 => nros_safety_queue_reserve(state.cast(), size, &mut room),
                        3 => nros_safety_queue_commit(state.cast(), size),
                        4 => {
                            nros_safety_queue_peek(state.cast(), &mut std::ptr::null(), &mut count)
                        }
                        5 => nros_safety_queue_release(state.cast()),
                        _ => nros_safety_queue_pop_batch(
                            state.cast(),
                            data,
                            len / 3,
                            [0; 3].as_mut_ptr(),
                            3,
                            &mut count,
                        ),
                    };
                    if !room.is_null() {
                        assert!(
                            room.addr() >= lent.addr() && room.addr() + size <= lent.add(56).addr()
                        );
                    }
                    result
                }
                Call::Resize(len) => {
                    self.message.resize(len.into(), 0);
                    self.message.shrink_to_fit();
                    0
                }
                Call::Flip(index, bits) => {
                    self.message
                        .iter_mut()
                        .chain(&mut self.side)
                        .skip(index.into())
                        .take(1)
                        .for_each(|byte| *byte ^= bits);
                    0
                }
                Call::SpoilVerdict(index, byte) => {
                    verdict.cast::<u8>().add(usize::from(index) % size_of::<Verdict>()).write(byte);
                    0
                }
                Call::SetTime(now_ns) => {
                    self.now_ns = now_ns;
                    0
                }
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|calls: Vec<(u8, Call)>| {
    let mut world = World {
        states: zeroed(),
        lent: zeroed(),
        message: Vec::new(),
        side: [0; 37],
        verdict: zeroed(),
        now_ns: 0,
    };
    for (slot, call) in &calls {
        let before = (world.states, world.lent);
        // SAFETY: `world` is not moved.
        let result = unsafe { world.make(*slot, call) };
        // A queue counts its refusals, and notes how far the other end has come. A sender that
        // cannot respond forgets the request before, so that it does not answer the wrong client.
        // A look into an empty event log leaves its trace in the subscriber's lock.
        let may_change = matches!(call, Call::Queue(..) | Call::Respond)
            || result == nros_safety::Error::NoEvent as u32;
        assert!(
            result == 0 || may_change || before == (world.states, world.lent),
            "{call:?} gave {result}"
        );
    }
});
