//! SOME/IP's events and methods by message ID, for a client, a server or both. The calls add whole
//! messages to a datagram of yours, and take received datagrams apart. Times are from one monotonic
//! clock. A service takes one call at a time, but snapshot may run beside any call except start.

use super::sample::nros_safety_sample;
use super::service_tables::{nros_safety_call, nros_safety_client, nros_safety_service};
use super::subscriber_state::topic;
use crate::ffi::prelude::*;
use crate::service::{
    self, Call, Client, Datagram, Report, ReportKind, Request, Service, Setup, Slot,
};
use crate::supervision::{Metrics, Snapshot, Topic};

/// Who this node is, and the storage that it lends to its service for good.
#[repr(C)]
pub struct nros_safety_service_config {
    /// A client's ID, which no other client of the service may have. It is the source ID too, unless
    /// the requests' channel has one.
    pub client_id: u16,
    /// A number that differs each time this client starts, such as a boot count. It keeps an answer to
    /// an earlier run from passing for one to this run. A hosted library makes one from the time by
    /// default. On firmware it must be set if there are calls.
    pub run: u32,
    /// The longest that the network may hold a request back. The default is 1 s.
    pub longest_delay_ns: u64,
    /// One for each call in flight, up to 1024.
    pub calls: *mut nros_safety_call,
    pub call_capacity: usize,
    /// One for each method of each client that this node serves, up to 1024.
    pub clients: *mut nros_safety_client,
    pub client_capacity: usize,
}

/// Messages on their way out. Each call adds one at `len`; a refused one leaves `len` as it was.
#[repr(C)]
pub struct nros_safety_datagram {
    pub data: *mut u8,
    pub capacity: usize,
    pub len: usize,
}

/// What a service says of a message, a call or a channel. Act only on `sample.payload`.
#[derive(Default)]
#[repr(C)]
pub struct nros_safety_service_report {
    pub kind: ReportKind,
    /// An error reply's return code.
    pub return_code: u8,
    /// The channel's place in the service, or NROS_SAFETY_BUS_NO_CHANNEL.
    pub channel: u16,
    /// The message ID.
    pub id: u32,
    /// The handle of the call that has ended, or 0. Each call is reported once: with an answer, an
    /// error reply or a timeout.
    pub call: u64,
    /// How the channel is doing. In a change, what it has changed to.
    pub health: Health,
    /// Of a request, even of a damaged or an unknown one: what is needed to answer it.
    pub request: Request,
    /// An error reply's payload, if a CRC has vouched for the reply. Otherwise NULL.
    pub error_payload: *const u8,
    pub error_payload_len: usize,
    /// The message and its verdict. nros_safety_sample_explain makes a sentence of it, whatever the kind.
    pub sample: nros_safety_sample,
}

/// Writes what `make` gives, and on every other path a report of nothing.
#[inline(always)]
unsafe fn tell<'a>(
    out: *mut nros_safety_service_report,
    make: impl FnOnce() -> Result<Report<'a>, Error>,
) -> Result<(), Error> {
    let (channel, health) = (service::NO_CHANNEL, Health::UNKNOWN);
    let out = preset(out, nros_safety_service_report { channel, health, ..Default::default() })?;
    let Report { kind, id, channel, health, call, return_code, error_payload, request, sample } =
        make()?;
    (out.kind, out.id, out.channel, out.health) = (kind, id, channel, health);
    (out.call, out.return_code) = (call.map_or(0, |call| call.0.get()), return_code);
    if let Some(payload) = error_payload {
        (out.error_payload, out.error_payload_len) = (payload.as_ptr(), payload.len());
    }
    (out.request, out.sample.verdict) = (request, sample.verdict);
    nros_safety_sample::complete(&mut out.sample, sample.message, sample.state);
    Ok(())
}

#[inline(always)]
unsafe fn open<'a>(service: *const nros_safety_service) -> Result<&'a mut Service<'static>, Error> {
    state::exclusive(input(service)?.state).map_err(not_started)
}

fn not_started(error: Error) -> Error {
    if error == Error::NotInitialized { Error::NotStarted } else { error }
}

#[inline(always)]
unsafe fn add_to(
    datagram: *mut nros_safety_datagram,
    add: impl FnOnce(&mut Datagram) -> Result<(), Error>,
) -> Result<(), Error> {
    let &nros_safety_datagram { data, capacity, len } = input(datagram)?;
    require(len <= capacity, Error::BadArgument)?;
    let mut open = Datagram { buffer: slice_mut(data, capacity)?, len };
    add(&mut open).map(|()| (*datagram).len = open.len)
}

/// Storage that may hold anything so far. The tables' file asserts that each `T` fits an `Opaque`.
unsafe fn room<T, Opaque>(
    storage: *mut Opaque,
    len: usize,
) -> Result<&'static mut [MaybeUninit<T>], Error> {
    slice(storage.cast::<MaybeUninit<Opaque>>(), len).and_then(|_| slice_mut(storage.cast(), len))
}

fn filled<T>(room: &mut [MaybeUninit<T>], mut make: impl FnMut() -> T) -> &mut [T] {
    room.iter_mut().for_each(|place| _ = place.write(make()));
    // SAFETY: every element has just been written.
    unsafe { &mut *(core::ptr::from_mut(room) as *mut [T]) }
}

/// Two starts of a process hardly ever come in the same microsecond of a round of sessions.
fn default_run() -> u32 {
    #[cfg(feature = "std")]
    return ((super::system_clock::nros_safety_now_ns() >> 10) as u32).max(1);
    #[cfg(not(feature = "std"))]
    0
}

export!(
    /// Checks the service, starts every channel's first timeout, and forgets all calls, clients and
    /// counts.
    fn nros_safety_service_start(
        service: *const nros_safety_service,
        config: *const nros_safety_service_config,
        now_ns: i64,
    ) {
        let (service, config) = (input(service)?, input(config)?);
        let channels = slice(service.channels, service.channel_count)?;
        let descriptions = channels.iter().map(|channel| channel.load());
        service::check_all(descriptions.clone())?;
        channels.iter().try_for_each(|channel| topic(channel.name).map(drop))?;
        let setup = Setup {
            client_id: config.client_id,
            run: if config.run == 0 { default_run() } else { config.run },
            longest_delay_ns: config.longest_delay_ns,
            ..Setup::default()
        };
        setup.check(config.call_capacity, config.client_capacity)?;
        let calls = room(config.calls, config.call_capacity).map_err(|_| Error::BadCalls)?;
        let clients =
            room(config.clients, config.client_capacity).map_err(|_| Error::BadClients)?;
        let slots = room(service.slots, channels.len())?;
        let metrics =
            room(service.metrics, if service.metrics.is_null() { 0 } else { channels.len() })?;

        let mut topics = channels.iter().filter_map(|channel| topic(channel.name).ok());
        state::init(service.state, || {
            let setup = Setup {
                calls: filled(calls, || Call::EMPTY),
                clients: filled(clients, || Client::EMPTY),
                metrics: filled(metrics, || {
                    Metrics::for_topic(topics.next().unwrap_or(Topic::EMPTY))
                }),
                ..setup
            };
            Service::of_checked(descriptions, filled(slots, || Slot::EMPTY), setup, now_ns)
        })
    }

    /// Adds an event to a datagram. A refused one uses no counter.
    fn nros_safety_service_notify(
        service: *const nros_safety_service,
        id: u32,
        payload: *const u8,
        len: usize,
        datagram: *mut nros_safety_datagram,
    ) {
        add_to(datagram, |to| open(service)?.notify(id, message(payload, len)?, to))
    }

    /// Adds a request to a datagram. `call` gets the handle that the call's one last report will have,
    /// or 0 for a method without responses. A timeout of 0 is that of the method's responses.
    fn nros_safety_service_call(
        service: *const nros_safety_service,
        id: u32,
        payload: *const u8,
        len: usize,
        timeout_ns: u64,
        now_ns: i64,
        datagram: *mut nros_safety_datagram,
        call: *mut u64,
    ) {
        let call = preset(call, 0)?;
        add_to(datagram, |to| {
            let handle = open(service)?.call(id, message(payload, len)?, timeout_ns, now_ns, to)?;
            *call = handle.map_or(0, |handle| handle.0.get());
            Ok(())
        })
    }

    /// Adds the response to a request to a datagram, once. With a return code other than 0 it is an
    /// error reply, the only kind that a request which is not usable can get. If the request is not
    /// intact, the reply has neither protection nor payload: nothing is known of who asked.
    fn nros_safety_service_respond(
        service: *const nros_safety_service,
        request: *mut Request,
        return_code: u8,
        payload: *const u8,
        len: usize,
        datagram: *mut nros_safety_datagram,
    ) {
        // The request has been in C's hands, so its flags are checked before a reference to it exists.
        check(request)?;
        for field in [&raw const (*request).is_intact, &raw const (*request).wants_answer] {
            flag(field.cast::<u8>().read(), Error::BadArgument)?;
        }
        let payload = message(payload, len)?;
        add_to(datagram, |to| open(service)?.respond(&mut *request, return_code, payload, to))
    }

    /// Checks the first message of a datagram, and moves `*data` and `*len` past it. Call it while it
    /// gives NROS_SAFETY_OK: with nothing left it gives NROS_SAFETY_NO_MESSAGE. `now_ns` is the time of
    /// this call, and not of the datagram's arrival.
    fn nros_safety_service_receive(
        service: *const nros_safety_service,
        data: *mut *const u8,
        len: *mut usize,
        now_ns: i64,
        report: *mut nros_safety_service_report,
    ) {
        tell(report, || {
            let mut rest = message(*input(data)?, *input(len)?)?;
            let report = open(service)?.receive(&mut rest, now_ns).ok_or(Error::NoMessage)?;
            (*data, *len) = (rest.as_ptr(), rest.len());
            Ok(report)
        })
    }

    /// Looks at the timeouts, and gives the next call that has timed out or change of a channel's health.
    /// Call it while it gives NROS_SAFETY_OK: with nothing left it gives NROS_SAFETY_NO_EVENT. A fall is
    /// reported even if the channel has recovered.
    fn nros_safety_service_poll(
        service: *const nros_safety_service,
        now_ns: i64,
        report: *mut nros_safety_service_report,
    ) {
        tell(report, || open(service)?.poll(now_ns).ok_or(Error::NoEvent))
    }

    /// Copies one channel's counts and health. A service has them if its channel file says `counts = true`.
    fn nros_safety_service_snapshot(
        service: *const nros_safety_service,
        channel: u16,
        snapshot: *mut Snapshot,
    ) {
        // This reads only the tag of the state, which another thread may be changing.
        let service = input(service)?;
        state::initialized(service.state).map_err(not_started)?;
        require(!service.metrics.is_null(), Error::NoCounts)?;
        let metrics = slice(service.metrics.cast::<Metrics>(), service.channel_count)?;
        put(snapshot, metrics.get(usize::from(channel)).ok_or(Error::UnknownId)?.snapshot())
    }
);
