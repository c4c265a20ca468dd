//! One message's sequence, watchdog and state machine, without transport, clock or counts. Its
//! description is not copied: it may lie in flash, and must outlast the channel unchanged.

use super::attachment::{nros_safety_attachment_receiver, nros_safety_attachment_sender};
use super::autosar::nros_safety_autosar_config;
use super::frame::{nros_safety_frame_receiver, nros_safety_frame_sender};
use super::lent;
use super::sample::nros_safety_sample;
use super::state_machine::nros_safety_state_machine_config;
use super::transport::nros_safety_message;
use super::watchdog::nros_safety_watchdog_config;
use crate::autosar::{Framing, Receiver, Sender};
use crate::channel::{Channel, Rules, Supervision};
use crate::ffi::prelude::*;

/// What watches a channel. All zeros is nothing.
#[repr(C)]
pub struct nros_safety_supervision {
    /// With a timeout, a silence makes the state machine invalid.
    pub watchdog: nros_safety_watchdog_config,
    /// If set, samples have a payload only while the channel is valid. Windows hold up to 32.
    pub state_machine: *const nros_safety_state_machine_config,
}

impl Rules for &nros_safety_supervision {
    fn supervision(&self) -> Result<Supervision> {
        // SAFETY: the header's contract.
        let limits =
            (!self.state_machine.is_null()).then(|| unsafe { input(self.state_machine) }?.load());
        Ok(Supervision {
            timeout_ns: self.timeout_ns(),
            watched: self.watchdog.watched()?,
            state_machine: limits.transpose()?,
        })
    }

    fn timeout_ns(&self) -> u64 {
        self.watchdog.timeout_ns
    }

    fn watches(&self, verdict: &Verdict) -> bool {
        self.watchdog.watch == 0
            || self.watchdog.watched().is_ok_and(|watched| watched.includes(verdict))
    }
}

pub(crate) trait Ends: Protect + Validate {}
impl<E: Protect + Validate> Ends for E {}
type Of<E> = Channel<E, &'static nros_safety_supervision>;

/// A channel of one format, and the function that knows which.
pub(crate) struct Stored(unsafe fn(*mut ()) -> *mut Of<dyn Ends>, MaybeUninit<[u64; 16]>);

unsafe fn init<E: Ends + 'static>(
    channel: *mut nros_safety_channel,
    ends: E,
    supervision: *const nros_safety_supervision,
    monotonic_ns: i64,
) -> Result {
    const { assert!(size_of::<Of<E>>() <= size_of::<[u64; 16]>()) };
    let mut stored = Stored(|room| room.cast::<Of<E>>(), MaybeUninit::uninit());
    let made = Channel::new(ends, input(supervision)?, monotonic_ns)?;
    // SAFETY: the room is large enough.
    unsafe { stored.1.as_mut_ptr().cast::<Of<E>>().write(made) };
    state::init(channel, || Ok(stored))
}

#[inline(always)]
unsafe fn open<'a>(channel: *mut nros_safety_channel) -> Result<&'a mut Of<dyn Ends>> {
    let Stored(open, room) = state::exclusive(channel)?;
    // SAFETY: `init` has paired the function with what the room holds.
    Ok(unsafe { &mut *open(room.as_mut_ptr().cast()) })
}

export!(
    /// A channel's state.
    type nros_safety_channel = Opaque<Stored, Words<18>, Kind<16>>;

    /// Makes a channel that sends and receives a profile. Its watchdog starts at `monotonic_ns`.
    fn nros_safety_autosar_channel_init(
        channel: *mut nros_safety_channel,
        config: *const nros_safety_autosar_config,
        supervision: *const nros_safety_supervision,
        monotonic_ns: i64,
    ) {
        let config = input(config)?;
        Framing::new(&config.load()?)?;
        let ends = (Sender::described_by(config), Receiver::described_by(config));
        init(channel, ends, supervision, monotonic_ns)
    }

    /// The same for frames. It borrows the initialized sender and receiver, of which one may be NULL.
    fn nros_safety_frame_channel_init(
        channel: *mut nros_safety_channel,
        sender: *mut nros_safety_frame_sender,
        receiver: *mut nros_safety_frame_receiver,
        supervision: *const nros_safety_supervision,
        monotonic_ns: i64,
    ) {
        init(channel, lent::both(sender, receiver)?, supervision, monotonic_ns)
    }

    /// The same for attachments.
    fn nros_safety_attachment_channel_init(
        channel: *mut nros_safety_channel,
        sender: *mut nros_safety_attachment_sender,
        receiver: *mut nros_safety_attachment_receiver,
        supervision: *const nros_safety_supervision,
        monotonic_ns: i64,
    ) {
        init(channel, lent::both(sender, receiver)?, supervision, monotonic_ns)
    }

    /// Protects a message that has room for its header. An attachment goes into the 37 bytes at
    /// `attachment`, which the other formats let be NULL. A profile ignores `now_ns`.
    fn nros_safety_channel_send(
        channel: *mut nros_safety_channel,
        message: *mut u8,
        len: usize,
        attachment: *mut u8,
        now_ns: i64,
    ) {
        let mut spare = [0; _];
        let channel = open(channel)?;
        let side =
            if channel.ends().has_attachment() { array_mut(attachment)? } else { &mut spare };
        channel.send(message_mut(message, len)?, side, now_ns).map(drop)
    }

    /// Checks a message. `now_ns` is on the clock that the sender stamps with.
    /// A NULL message notes a cycle in which one was due and none came.
    fn nros_safety_channel_receive(
        channel: *mut nros_safety_channel,
        message: *const nros_safety_message,
        now_ns: i64,
        monotonic_ns: i64,
        sample: *mut nros_safety_sample,
    ) {
        // The message may be the one in `sample`, so it is read first.
        let message = (!message.is_null()).then(|| input(message)?.load());
        let (sample, channel) = (preset(sample, Default::default())?, open(channel)?);
        let Some(message) = message.transpose()? else {
            let noted = channel.no_new_data(monotonic_ns);
            (sample.verdict, sample.state) = (noted.verdict, noted.state);
            return Ok(());
        };
        let state = channel.receive_into(message, now_ns, monotonic_ns, &mut sample.verdict);
        nros_safety_sample::complete(sample, message.unwrap_or_default(), state);
        Ok(())
    }

    /// Looks at the watchdog. It tells of each silence at least once, even one that has ended. If the
    /// call fails, `health` says never_spoke and invalid.
    fn nros_safety_channel_poll(
        channel: *mut nros_safety_channel,
        monotonic_ns: i64,
        health: *mut Health,
    ) {
        let health = preset(health, Health::UNKNOWN)?;
        open(channel).map(|channel| *health = channel.poll(monotonic_ns))
    }
);
