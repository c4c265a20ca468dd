//! Reads, validates, counts and reports, in any format. Every message comes with its verdict, good or
//! bad. On a hosted system any thread may call a subscriber, and calls take turns. Only take_validated
//! and dispatch wait for a read, and health and snapshot wait for nothing.

use super::lent::{self, Format};
use super::receive::{fail, note, receivers};
use super::subscriber_state::*;
use super::{attachment::nros_safety_attachment_receiver, autosar::nros_safety_autosar_receiver};
use super::{channel::nros_safety_supervision, transport::nros_safety_message};
use super::{frame::nros_safety_frame_receiver, sample::nros_safety_sample};
use crate::channel::inlet::{Inlet, Input};
use crate::channel::{Rules, backlog::Route, glance::Glance, probe::Reads, probe::take};
use crate::supervision::{Event, EventLog, Metrics, Snapshot, WideWindow, Window};
use crate::{ffi::prelude::*, runtime::subscriber::dispatch};

/// Takes a sample, which lasts for the call.
pub type nros_safety_sample_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, sample: *const nros_safety_sample)>;

unsafe fn init<S: Format>(
    storage: *mut nros_safety_subscriber,
    receiver: *mut S,
    config: *const nros_safety_subscriber_config,
) -> Result {
    let (config, receiver) = (input(config)?, lent::receiver(receiver)?);
    let (watchdog, state_machine) = (config.watchdog, config.state_machine);
    let supervision = (&nros_safety_supervision { watchdog, state_machine }).supervision()?;
    supervision.check(WideWindow::LONGEST)?;
    let entries =
        slice_mut(config.event_log.cast::<MaybeUninit<Event>>(), config.event_log_capacity);
    let (stored, topic) = (state::place(storage)?, topic(config.topic)?);
    let entries = entries.map_err(|_| Error::BadEventLog)?;
    require(entries.is_empty() == config.event_log.is_null(), Error::BadEventLog)?;
    let clock = config.clock.require_clocks(receiver.uses_time(), watchdog.timeout_ns != 0)?;

    // Everything has been checked, so nothing below fails after the first write.
    entries.fill(MaybeUninit::new(Event::EMPTY));
    // SAFETY: the entries have just been initialized. The metrics are written before they are
    // borrowed, and stay where they are, because the storage is pinned.
    unsafe {
        let entries = slice_mut(config.event_log, entries.len())?;
        let log = (!entries.is_empty()).then(|| EventLog::new(entries));
        (&raw mut (*stored).metrics).write(Metrics::for_topic(topic));
        let inlet = Inlet::new(receiver, supervision, &(*stored).metrics, || clock.monotonic_ns())?;
        (&raw mut (*stored).glance).write(Glance::new(&inlet));
        (&raw mut (*stored).config).write(nros_safety_subscriber_config { clock, ..*config });
        (&raw mut (*stored).reader).write(Turns::new(Reads::default()));
        (&raw mut (*stored).checker).write(Turns::new(Checker { inlet, log }));
        (&raw mut (*stored).receivers).write(receivers::<S>(config.type_check.is_some()));
        state::seal(storage);
    }
    Ok(())
}

/// Runs a call that completes `sample`, which is cleared if anything but a read fails.
#[inline(always)]
unsafe fn fill(
    it: *mut nros_safety_subscriber,
    sample: Out,
    body: impl FnOnce(*const Stored) -> Result,
) -> Result {
    check(sample)?;
    let outcome = state::initialized(it).map(<*mut _>::cast_const).and_then(body);
    outcome
        .map_err(|error| if error == Error::TransportFailed { error } else { fail(sample, error) })
}

#[inline(always)]
unsafe fn deliver(it: *mut nros_safety_subscriber, given: Given, route: Route, to: Out) -> Result {
    let stored = fill(it, to, |_| check(given)).and_then(|()| state::place(it))?;
    (*stored).receivers[route.kind()](stored, given, route, to)
}

/// Hands over an input whose sample nobody wants.
#[inline(never)]
unsafe fn notify(stored: *const Stored, input: Input) -> Result<Health> {
    note(stored, input, MaybeUninit::uninit().as_mut_ptr())
}

/// Reads into `sample`, and says whether there was a message. A failed read fills it too.
#[inline(always)]
unsafe fn take_one(stored: *const Stored, turn: &mut Turn<Reads>, sample: Out) -> Result<bool> {
    let Ok(&mut mut reads) = turn.get() else { return Ok(false) };
    let (life, transport, no_reader) = (turn.life, (*stored).config.transport, &mut ());
    let read = transport.read.ok_or(Error::BadTransport)?;
    // Before the read, whose message would be lost.
    require(!(*stored).checker.is_ours(), Error::Busy)?;
    let taken = take(
        no_reader,
        &mut reads,
        #[inline(always)]
        |(), route| {
            _ = (route == Route::Timed).then(|| notify(stored, Input::Look));
            let mut message = nros_safety_message::default();
            let code = life.check().map(|()| read(transport.context, &mut message))?;
            if life.check().map(|()| code)? == 0 {
                return notify(stored, Input::NothingToRead).map(|_| None);
            } else if code != 1 {
                note(stored, Input::ReadFailed, sample)?;
                ((*sample).message, (*sample).transport_error) = (Default::default(), code);
                return Err(Error::TransportFailed);
            }
            _ = message.load().inspect_err(|_| _ = notify(stored, Input::ReadFailed))?;
            (*stored).receivers[route.kind()](stored, &message, route, sample)?;
            Ok(Some((Message::default(), (*sample).verdict.hint)))
        },
    );
    _ = turn.get().map(|kept| *kept = reads);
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
        init(subscriber, receiver, config)
    }

    /// The same, for attachments.
    fn nros_safety_attachment_subscriber_init(
        subscriber: *mut nros_safety_subscriber,
        receiver: *mut nros_safety_attachment_receiver,
        config: *const nros_safety_subscriber_config,
    ) {
        init(subscriber, receiver, config)
    }

    /// The same, for an AUTOSAR profile.
    fn nros_safety_autosar_subscriber_init(
        subscriber: *mut nros_safety_subscriber,
        receiver: *mut nros_safety_autosar_receiver,
        config: *const nros_safety_subscriber_config,
    ) {
        init(subscriber, receiver, config)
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
        deliver(subscriber, message, Route::Delivered, sample)
    }

    /// The same for a message that has lain in a queue since `arrived_ns`, on the monotonic clock.
    fn nros_safety_subscriber_deliver_at(
        subscriber: *mut nros_safety_subscriber,
        message: *const nros_safety_message,
        arrived_ns: i64,
        sample: *mut nros_safety_sample,
    ) {
        deliver(subscriber, message, Route::Arrived(arrived_ns), sample)
    }

    /// Notes a cycle in which a message was due and none came, as AUTOSAR's cyclic receivers do.
    fn nros_safety_subscriber_no_new_data(
        subscriber: *mut nros_safety_subscriber,
        sample: *mut nros_safety_sample,
    ) {
        fill(subscriber, sample, |stored| note(stored, Input::NoNewData, sample).map(drop))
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
