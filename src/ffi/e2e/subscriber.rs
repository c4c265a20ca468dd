//! Reads, validates, counts and reports, in any format. Every message comes with its verdict, good or
//! bad. On a hosted system any thread may call a subscriber, and calls take turns. Only take_validated
//! and dispatch wait for a read, and health and snapshot wait for nothing.

use super::attachment::nros_safety_attachment_receiver;
use super::autosar::nros_safety_autosar_receiver;
use super::checker::handle;
use super::frame::nros_safety_frame_receiver;
use super::lent;
use super::sample::nros_safety_sample;
use super::subscriber_state::{
    Stored, init, nros_safety_subscriber, nros_safety_subscriber_config,
};
use super::transport::nros_safety_message;
use crate::channel::{backlog::Route, inlet::Input, probe::take};
use crate::ffi::prelude::*;
use crate::runtime::subscriber::dispatch;
use crate::supervision::{Event, Snapshot};

/// Takes a sample, which lasts for the call.
pub type nros_safety_sample_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, sample: *const nros_safety_sample)>;

/// Runs a call that completes `sample`, which is cleared if anything but a read fails.
#[inline(always)]
unsafe fn fill(
    subscriber: *mut nros_safety_subscriber,
    sample: *mut nros_safety_sample,
    body: impl FnOnce(*const Stored) -> Result<(), Error>,
) -> Result<(), Error> {
    check(sample)?;
    let outcome = state::initialized(subscriber).map(<*mut _>::cast_const).and_then(body);
    if outcome.is_err_and(|error| error != Error::TransportFailed) {
        sample.write(Default::default());
    }
    outcome
}

#[inline(always)]
unsafe fn receive(
    stored: *const Stored,
    message: Result<Message, usize>,
    route: Route,
    sample: *mut nros_safety_sample,
) -> Result<(), Error> {
    let Ok(message) = message else { return note(stored, Input::Message(message, route), sample) };
    let health = handle(stored, Input::Message(Ok(message), route), &raw mut (*sample).verdict)?;
    let shown = if route == Route::Probe { Message::default() } else { message };
    nros_safety_sample::complete(sample, shown, health.state);
    Ok(())
}

/// Hands over an input that has no bytes, and completes `sample`.
#[inline(never)]
unsafe fn note(
    stored: *const Stored,
    input: Input,
    sample: *mut nros_safety_sample,
) -> Result<(), Error> {
    let health = handle(stored, input, &raw mut (*sample).verdict)?;
    nros_safety_sample::complete(sample, Message::default(), health.state);
    Ok(())
}

/// Hands over an input whose verdict nobody wants.
#[inline(never)]
unsafe fn notify(stored: *const Stored, input: Input) -> Result<Health, Error> {
    handle(stored, input, MaybeUninit::uninit().as_mut_ptr())
}

/// Reads into `sample`, and says whether there was a message. A failed read fills it too.
#[inline(always)]
unsafe fn take_one(
    stored: *const Stored,
    turn: &mut Turn<bool>,
    sample: *mut nros_safety_sample,
) -> Result<bool, Error> {
    let Ok(&mut mut is_probe_due) = turn.get() else { return Ok(false) };
    let (life, transport, no_reader) = (turn.life, (*stored).config.transport, &mut ());
    let read = transport.read.ok_or(Error::BadTransport)?;
    // Before the read, whose message would be lost.
    require(!(*stored).checker.is_ours(), Error::Busy)?;
    let taken = take(
        no_reader,
        &mut is_probe_due,
        #[inline(always)]
        |(), route| {
            let mut message = nros_safety_message::default();
            let code = life.check().map(|()| read(transport.context, &mut message))?;
            if life.check().map(|()| code)? == 0 {
                return notify(stored, Input::NothingToRead).map(|_| None);
            } else if code != 1 {
                note(stored, Input::ReadFailed, sample)?;
                ((*sample).message, (*sample).transport_error) = (Default::default(), code);
                return Err(Error::TransportFailed);
            }
            let message = message.load().inspect_err(|_| _ = notify(stored, Input::ReadFailed))?;
            receive(stored, message, route, sample)?;
            Ok(Some((Message::default(), (*sample).verdict.hint)))
        },
    );
    _ = turn.get().map(|is_due| *is_due = is_probe_due);
    Ok(taken?.is_some())
}

export!(
    /// Makes a subscriber of frames, and starts its watchdog. It borrows the initialized `receiver`,
    /// which must outlive it and may be called directly only while the subscriber is idle.
    fn nros_safety_frame_subscriber_init(
        subscriber: *mut nros_safety_subscriber,
        receiver: *mut nros_safety_frame_receiver,
        config: *const nros_safety_subscriber_config,
    ) {
        init(subscriber, input(config)?, lent::receiver(receiver)?)
    }

    /// The same, for attachments.
    fn nros_safety_attachment_subscriber_init(
        subscriber: *mut nros_safety_subscriber,
        receiver: *mut nros_safety_attachment_receiver,
        config: *const nros_safety_subscriber_config,
    ) {
        init(subscriber, input(config)?, lent::receiver(receiver)?)
    }

    /// The same, for an AUTOSAR profile.
    fn nros_safety_autosar_subscriber_init(
        subscriber: *mut nros_safety_subscriber,
        receiver: *mut nros_safety_autosar_receiver,
        config: *const nros_safety_subscriber_config,
    ) {
        init(subscriber, input(config)?, lent::receiver(receiver)?)
    }

    /// Reads one message and checks it, or gives NROS_SAFETY_NO_MESSAGE. Either way it looks at the
    /// watchdog. The next read ends the sample's bytes, so one thread may take; several may dispatch.
    fn nros_safety_subscriber_take_validated(
        subscriber: *mut nros_safety_subscriber,
        sample: *mut nros_safety_sample,
    ) {
        fill(subscriber, sample, |stored| {
            let life = Life::default();
            let mut turn = life.take(&raw const (*stored).reader, Patience::Endless)?;
            require(take_one(stored, &mut turn, sample)?, Error::NoMessage)
        })
    }

    /// Hands up to `most` waiting messages to `on_sample`. `count` gets how many there were, and
    /// `transport_error` what a failed read gave; both may be NULL.
    fn nros_safety_subscriber_dispatch(
        subscriber: *mut nros_safety_subscriber,
        most: usize,
        on_sample: nros_safety_sample_callback,
        context: *mut c_void,
        count: *mut usize,
        transport_error: *mut i32,
    ) {
        let (mut taken, mut sample) = (0, nros_safety_sample::default());
        put_optional(count, 0).and(put_optional(transport_error, 0))?;
        let (on_sample, life) = (on_sample.ok_or(Error::NullPointer)?, Life::default());
        let stored = state::initialized(subscriber)?;
        let mut turn = life.take(&raw const (*stored).reader, Patience::Endless)?;
        let outcome = dispatch(most, &mut taken, || {
            let has_one = take_one(stored, &mut turn, &mut sample)? && life.check().is_ok();
            Ok(has_one.then(|| on_sample(context, &sample)).is_some())
        });
        put_optional(count, taken)
            .and(put_optional(transport_error, sample.transport_error))
            .and(outcome)
    }

    /// Checks a message that a transport has called back with.
    fn nros_safety_subscriber_deliver(
        subscriber: *mut nros_safety_subscriber,
        message: *const nros_safety_message,
        sample: *mut nros_safety_sample,
    ) {
        // The message may be the one in `sample`, so it is read first.
        fill(subscriber, sample, |it| {
            receive(it, input(message)?.load()?, Route::Delivered, sample)
        })
    }

    /// The same for a message that has lain in a queue since `arrived_ns`, on the monotonic clock.
    fn nros_safety_subscriber_deliver_at(
        subscriber: *mut nros_safety_subscriber,
        message: *const nros_safety_message,
        arrived_ns: i64,
        sample: *mut nros_safety_sample,
    ) {
        let route = Route::Arrived(arrived_ns);
        fill(subscriber, sample, |stored| receive(stored, input(message)?.load()?, route, sample))
    }

    /// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
    fn nros_safety_subscriber_no_new_data(
        subscriber: *mut nros_safety_subscriber,
        sample: *mut nros_safety_sample,
    ) {
        fill(subscriber, sample, |stored| note(stored, Input::NoNewData, sample))
    }

    /// Counts and reports a transport_error for a transport that calls back and has lost a message.
    fn nros_safety_subscriber_note_transport_error(subscriber: *mut nros_safety_subscriber) {
        notify(state::initialized(subscriber)?, Input::ReadFailed).map(drop)
    }

    /// Looks at the watchdog, and says how the channel is doing. Call it regularly if messages come by
    /// callback. Beside another thread's call it answers from what that has left, and the timeout is
    /// reported at the next call. If the call fails, `health` says never_spoke and invalid.
    fn nros_safety_subscriber_health(subscriber: *mut nros_safety_subscriber, health: *mut Health) {
        let stored = put(health, Health::UNKNOWN).and(state::initialized(subscriber))?;
        let looked = notify(stored, Input::Look);
        #[cfg(feature = "std")]
        if looked == Err(Error::Busy) && !(*stored).checker.is_ours() {
            let (seen, clock) = ((*stored).glance.take(&(*stored).metrics), (*stored).config.clock);
            return put(health, seen.health(|| clock.monotonic_ns()));
        }
        put(health, looked?)
    }

    /// Resets the receiver, taking its turn among the subscriber's calls. The counts stay.
    fn nros_safety_subscriber_reset_receiver(subscriber: *mut nros_safety_subscriber) {
        let life = Life::default();
        let mut turn = life.take(&state::shared(subscriber)?.checker, Patience::Endless)?;
        turn.get().map(|checker| checker.inlet.channel.ends_mut().reset())
    }

    /// Takes the oldest event out of the log, or gives NROS_SAFETY_NO_EVENT.
    fn nros_safety_subscriber_next_event(
        subscriber: *mut nros_safety_subscriber,
        event: *mut Event<'static>,
    ) {
        check(event)?;
        let life = Life::default();
        let mut turn = life.take(&state::shared(subscriber)?.checker, Patience::Endless)?;
        put(event, turn.get()?.log.as_mut().and_then(|log| log.pop()).ok_or(Error::NoEvent)?)
    }

    /// Copies the counts at one instant, from any thread, callback, signal or interrupt. It never holds
    /// the subscriber up. It gives NROS_SAFETY_BUSY only if a flood of violations overtakes it 100 times.
    fn nros_safety_subscriber_snapshot(
        subscriber: *const nros_safety_subscriber,
        snapshot: *mut Snapshot,
    ) {
        let metrics = &state::shared(subscriber)?.metrics;
        put(snapshot, (0..100).find_map(|_| metrics.try_snapshot()).ok_or(Error::Busy)?)
    }
);
