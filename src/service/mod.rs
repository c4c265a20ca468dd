//! A SOME/IP service: events and methods by message ID, for a client, a server or both.
//!
//! It does no I/O and reads no clock. Times are nanoseconds on one monotonic clock.
//! docs/someip.md explains what it does with each message.
//!
//! ```
//! use nros_safety::autosar::{Config, PROFILE_04M};
//! use nros_safety::service::{Call, Client, Datagram, Description, Service, Setup, Slot};
//!
//! const TWICE: u32 = 0x1234_0001;
//! const CONFIG: Config = Config { data_id: 0x77, offset_bits: 64, ..Config::new(PROFILE_04M) };
//! static CHANNELS: [Description; 2] =
//!     [Description::request(TWICE, CONFIG), Description::response(TWICE, CONFIG)];
//!
//! let (mut slots, mut calls) = ([Slot::EMPTY; 2], [Call::EMPTY; 8]);
//! let setup = Setup { client_id: 7, run: 1, calls: &mut calls, ..Setup::default() };
//! let mut client = Service::start(&CHANNELS, &mut slots, setup, 0)?;
//!
//! let (mut slots, mut clients) = ([Slot::EMPTY; 2], [Client::EMPTY; 4]);
//! let setup = Setup { clients: &mut clients, ..Setup::default() };
//! let mut server = Service::start(&CHANNELS, &mut slots, setup, 0)?;
//!
//! let mut buffers = ([0; 64], [0; 64]);
//! let (mut there, mut back) = (Datagram::new(&mut buffers.0), Datagram::new(&mut buffers.1));
//! let call = client.call(TWICE, &[21], 0, 0, &mut there)?;
//!
//! let mut rest = there.as_bytes();
//! while let Some(mut report) = server.receive(&mut rest, 1_000) {
//!     if let Some(&[number]) = report.sample.payload() {
//!         server.respond(&mut report.request, 0, &[2 * number], &mut back)?;
//!     }
//! }
//!
//! let answer = client.receive(&mut back.as_bytes(), 2_000).unwrap();
//! assert_eq!((answer.call, answer.sample.payload()), (call, Some(&[42][..])));
//! # Ok::<(), nros_safety::Error>(())
//! ```

mod calling;
mod clients;
mod datagram;
mod description;
mod report;
mod serving;
mod session;
mod slot;

pub use crate::bus::{Direction, MAX_CHANNELS, NO_CHANNEL};
pub use crate::wire::someip::ReturnCode;
pub use calling::{Call, Handle};
pub use clients::Client;
pub use datagram::Datagram;
pub use description::{Description, Role};
pub use report::{Report, ReportKind, Request};
pub use slot::Slot;

use crate::error::require;
use crate::supervision::Metrics;
use crate::time::{SECOND_NS, checked_duration};
use crate::wire::someip::{self, Header};
use crate::{Error, Health, Status};
use slot::Lane;

/// The most calls in flight, and the most clients that a server follows. A message costs a search
/// through one of those tables.
pub const MAX_TABLE_LEN: usize = 1_024;

/// Who a node is, and the storage that it lends to its service.
#[derive(Debug, Default)]
pub struct Setup<'a> {
    /// A client's ID, which no other client of the service may have. It is the source ID too,
    /// unless a request's description has one.
    pub client_id: u16,
    /// A number that differs each time this client starts, such as a boot count or the time. It
    /// keeps an answer to an earlier run from passing for one to this run. With `calls` it may not be 0.
    pub run: u32,
    /// The longest that the network may hold a request back. The default is 1 s.
    pub longest_delay_ns: u64,
    /// One for each call in flight.
    pub calls: &'a mut [Call],
    /// One for each method of each client that this node serves.
    pub clients: &'a mut [Client],
    /// None, or one for each channel. Nothing else may record into them.
    pub metrics: &'a [Metrics],
}

impl Setup<'_> {
    pub(crate) fn check(&self, call_count: usize, client_count: usize) -> Result<(), Error> {
        checked_duration(self.longest_delay_ns, Error::BadLongestDelayNs)?;
        require(call_count <= MAX_TABLE_LEN, Error::BadCalls)?;
        require(client_count <= MAX_TABLE_LEN, Error::BadClients)?;
        require(self.run != 0 || call_count == 0, Error::BadRun)
    }
}

/// A running service. It borrows its storage.
#[derive(Debug)]
pub struct Service<'a> {
    slots: &'a mut [Slot],
    setup: Setup<'a>,
    last_handle: u64,
    /// Where the poll goes on: a channel, or after those a call.
    polled: usize,
}

impl<'a> Service<'a> {
    /// Starts every channel's first timeout. The channels must be in the order of their IDs, with a
    /// method's request before its response, and each needs a slot. The error names what cannot work.
    pub fn start(
        channels: &[Description],
        slots: &'a mut [Slot],
        setup: Setup<'a>,
        now_ns: i64,
    ) -> Result<Self, Error> {
        let channels = channels.iter().map(|channel| Ok(*channel));
        description::check_all(channels.clone())?;
        setup.check(setup.calls.len(), setup.clients.len())?;
        let slots = slots.get_mut(..channels.len()).ok_or(Error::BufferTooSmall)?;
        let has_metrics = setup.metrics.len() >= channels.len();
        require(has_metrics || setup.metrics.is_empty(), Error::BufferTooSmall)?;
        setup.metrics.iter().try_for_each(|metrics| metrics.recorder().map(drop))?;
        Self::of_checked(channels, slots, setup, now_ns)
    }

    pub(crate) fn of_checked(
        channels: impl Iterator<Item = Result<Description, Error>>,
        slots: &'a mut [Slot],
        mut setup: Setup<'a>,
        now_ns: i64,
    ) -> Result<Self, Error> {
        let mut source_id = 0;
        for (place, (slot, channel)) in slots.iter_mut().zip(channels).enumerate() {
            let channel = channel?;
            if channel.role != Role::Response {
                let own = channel.config.method.source_id;
                source_id = if own == 0 { setup.client_id.into() } else { own };
            }
            let lane = Lane::new(&channel, place as u16, source_id, setup.run, now_ns)?;
            slot.0.insert(lane).record_health(setup.metrics);
        }
        setup.calls.fill(Call::EMPTY);
        setup.clients.fill(Client::EMPTY);
        if setup.longest_delay_ns == 0 {
            setup.longest_delay_ns = SECOND_NS;
        }
        Ok(Self { slots, last_handle: u64::from(setup.run) << 32, setup, polled: 0 })
    }

    /// Adds an event to a datagram. A refused one uses no counter.
    pub fn notify(&mut self, id: u32, payload: &[u8], to: &mut Datagram) -> Result<(), Error> {
        let lane = sending(self.slots, id, Role::Event)?;
        lane.send_next(0, someip::NOTIFICATION, payload, to).map(drop)
    }

    /// Takes the first message off a datagram, and checks it. Call it until it gives `None`, when
    /// nothing is left. `now_ns` is the time of this call, and not of the datagram's arrival.
    pub fn receive<'d>(&mut self, datagram: &mut &'d [u8], now_ns: i64) -> Option<Report<'d>> {
        if datagram.is_empty() {
            return None;
        }
        let message;
        (message, *datagram) = someip::split_first(datagram);
        let mut report = Report::on(message);
        match Header::read(message) {
            Some(header) => self.route(&header, now_ns, &mut report),
            None => report.refuse(Status::HeaderTooShort, someip::HEADER_LEN, message.len()),
        }
        Some(report)
    }

    /// The header only picks the channel. What it says counts once that channel's CRC has matched.
    fn route(&mut self, header: &Header, now_ns: i64, report: &mut Report) {
        let (id, role) = (header.message_id, Role::of(header.message_type));
        report.id = id;
        // A type that no channel has, such as a segment's, is a fault of the ID that it comes with.
        let is_for = |lane: &&mut Lane| {
            lane.id == id && lane.receives() && role.is_none_or(|role| role == lane.role)
        };
        let first = place_of(self.slots, id);
        let Some(lane) = lanes(self.slots, first).take(2).find(is_for) else {
            report.sample.verdict.refuse_unread(Status::UnknownId, 0, 0);
            report.request = Request::of_unknown(header, self.has_service_of(id));
            return;
        };
        report.channel = lane.place;
        let healths = lane.look(now_ns);
        match lane.role {
            Role::Event => lane.take_event(header, now_ns, report),
            Role::Request => serving::take(lane, &mut self.setup, header, now_ns, report),
            Role::Response => calling::take(lane, self.setup.calls, header, now_ns, report),
        }
        report.sample.state = lane.health().state;
        report.health = lane.finish(healths, Some(&report.sample.verdict), self.setup.metrics);
    }

    fn has_service_of(&mut self, id: u32) -> bool {
        let first = place_of(self.slots, id & !0xffff);
        lanes(self.slots, first).next().is_some_and(|lane| lane.id >> 16 == id >> 16)
    }

    /// Looks at the timeouts, and gives the next call that has timed out or change of a channel's
    /// health. Call it until it gives `None`. A fall is reported even if the channel has recovered.
    pub fn poll(&mut self, now_ns: i64) -> Option<Report<'static>> {
        let metrics = self.setup.metrics;
        while let Some(lane) = lanes(self.slots, self.polled).next() {
            let healths = lane.look(now_ns);
            lane.finish(healths, None, metrics);
            if let Some(report) = lane.news() {
                return Some(report);
            }
            self.polled += 1;
        }
        while let Some(call) = self.setup.calls.get_mut(self.polled - self.slots.len()) {
            self.polled += 1;
            if let Some(report) = call.expire(self.slots, metrics, now_ns) {
                return Some(report);
            }
        }
        self.polled = 0;
        None
    }

    /// How a channel was doing at its last message or poll.
    pub fn health(&self, channel: u16) -> Result<Health, Error> {
        let lane = self.slots.get(usize::from(channel)).and_then(|slot| slot.0.as_ref());
        lane.map(Lane::health).ok_or(Error::UnknownId)
    }
}

#[cfg(feature = "ffi")]
pub(crate) use description::check_all;

/// The place of the first channel whose ID is not below this one.
fn place_of(slots: &[Slot], id: u32) -> usize {
    slots.partition_point(|slot| slot.0.as_ref().is_some_and(|lane| lane.id < id))
}

fn lanes(slots: &mut [Slot], first: usize) -> impl Iterator<Item = &mut Lane> {
    slots.get_mut(first..).unwrap_or_default().iter_mut().filter_map(|slot| slot.0.as_mut())
}

fn find(slots: &mut [Slot], id: u32, role: Role) -> Option<&mut Lane> {
    lanes(slots, place_of(slots, id)).take(2).find(|lane| (lane.id, lane.role) == (id, role))
}

fn sending(slots: &mut [Slot], id: u32, role: Role) -> Result<&mut Lane, Error> {
    find(slots, id, role).filter(|lane| lane.sends()).ok_or(Error::UnknownId)
}
