//! Gives each frame to the streams that it belongs to, and lets time pass for all of them.

use super::clock::Clock;
use super::held::Held;
use super::routes::{self, Peer, Routes};
use super::stream::{Listener, NEVER, Stream};
use crate::capture::{self, Frame, Item, Message, Moment, SomeipHeader};
use crate::channel_file::{Address, Channel, EVENT, EXTENDED};
use nros_safety::Verdict;
use nros_safety::bus::Table;
use std::collections::HashMap;

const MAX_BUSES: usize = 256;
const MAX_PEERS: usize = 4_096;

pub struct Monitor<'a> {
    pub channels: &'a [Channel],
    /// For each channel, one for each bus or peer that it was seen on, and at least one.
    pub streams: Vec<Vec<Stream<'a>>>,
    /// For each channel, where its ID was seen in a frame that is not its own.
    pub near_misses: Vec<Option<NearMiss>>,
    pub clock: Clock,
    tables: &'a [Table<'a, 1>],
    listener: Listener<'a>,
    /// In rising order of the CAN IDs without their flag, each with its channel.
    ids: Vec<(u32, usize)>,
    buses: Vec<CapturedBus>,
    routes: Routes,
    /// From a channel, a bus and a peer to the place among the channel's streams.
    peers: HashMap<(usize, usize, Peer), usize>,
    peer_count: usize,
    /// The limit that the capture has passed.
    refusal: Option<String>,
    /// No timeout passes before this.
    next_due_ms: i64,
    shortest_timeout_us: i64,
    /// A frame whose time leaps ahead waits for the next, which shows whether that time is true.
    held: Option<Held>,
}

/// What alone differed in a message that would otherwise have been a silent channel's.
#[derive(Clone)]
pub enum NearMiss {
    Bus(String),
    KindOfId,
    Address(Address),
}

struct CapturedBus {
    name: String,
    /// For each CAN channel.
    routes: Vec<Route>,
}

#[derive(Clone, Copy)]
enum Route {
    Unknown,
    Elsewhere,
    Stream(u8),
}

impl<'a> Monitor<'a> {
    pub fn new(
        channels: &'a [Channel],
        tables: &'a [Table<'a, 1>],
        listener: Listener<'a>,
    ) -> Self {
        let on_can = channels.iter().zip(0..).filter(|(channel, _)| channel.address.is_can());
        let mut ids: Vec<_> =
            on_can.map(|(channel, place)| (channel.options.id & !EXTENDED, place)).collect();
        ids.sort_unstable();
        let streams: Vec<_> = (channels.iter().zip(tables))
            .map(|(channel, table)| vec![Stream::new(channel, table.get(), 0, listener)])
            .collect();
        let timeouts = streams.iter().map(|streams| i64::from(streams[0].timeout_ms()) * 1_000);
        Self {
            channels,
            shortest_timeout_us: timeouts.filter(|&timeout| timeout > 0).min().unwrap_or(NEVER),
            streams,
            near_misses: vec![None; channels.len()],
            clock: Clock::default(),
            tables,
            listener,
            ids,
            buses: Vec::new(),
            routes: Routes::new(channels),
            peers: HashMap::new(),
            peer_count: 0,
            refusal: None,
            next_due_ms: 0,
            held: None,
        }
    }

    #[inline(always)]
    pub fn take(&mut self, item: Item) {
        let moment = item.moment();
        if self.held.is_some() {
            self.release(self.clock.lead_us(moment));
        }
        if self.clock.lead_us(moment).is_some_and(|lead_us| lead_us > self.shortest_timeout_us) {
            self.held = Some(Held::of(item));
        } else {
            self.clock.advance(moment);
            self.deliver(item);
        }
    }

    /// A sender can fall silent while the capture goes on with `last_other`.
    pub fn finish(&mut self, last_other: Option<Moment>) -> Result<(), String> {
        self.release(None);
        if let Some(moment) = last_other.filter(|&moment| self.clock.lead_us(moment) > Some(0)) {
            self.clock.advance(moment);
            self.pass_timeouts(moment.line);
        }
        self.refusal.take().map_or(Ok(()), Err)
    }

    #[cold]
    fn release(&mut self, next_lead_us: Option<i64>) {
        let Some(held) = self.held.take() else { return };
        held.lend(|item| {
            let (moment, clock) = (item.moment(), &mut self.clock);
            if next_lead_us.zip(clock.lead_us(moment)).is_some_and(|(next, own)| next < own / 2) {
                clock.pass_over(moment);
            } else {
                // Between a network's messages, a long pause is nothing strange.
                if matches!(item, Item::Can(_))
                    && clock.lead_us(moment) > Some(clock.resolution_us.into())
                {
                    clock.note_silence(moment);
                }
                clock.advance(moment);
            }
            self.deliver(item);
        });
    }

    #[inline(always)]
    fn deliver(&mut self, item: Item) {
        if self.clock.now_ms >= self.next_due_ms {
            self.pass_timeouts(item.moment().line);
        }
        match item {
            Item::Can(frame) => self.deliver_frame(frame),
            Item::Someip(message, header) => self.deliver_someip(message, &header),
            Item::Datagram(message) => self.deliver_datagram(message),
        }
    }

    #[inline(always)]
    fn deliver_frame(&mut self, frame: &Frame) {
        let mut place = self.ids.partition_point(|&(id, _)| id < frame.id);
        while let Some(&(_, channel)) = self.ids.get(place).filter(|(id, _)| *id == frame.id) {
            if self.channels[channel].options.id != frame.bus_id() {
                self.near_misses[channel] = Some(NearMiss::KindOfId);
            } else if let Route::Stream(stream) = self.route(channel, frame.bus) {
                let stream = &mut self.streams[channel][usize::from(stream)];
                stream.receive_frame(frame, &self.clock);
                self.next_due_ms = self.next_due_ms.min(stream.due_ms);
            }
            place += 1;
        }
    }

    #[inline(never)]
    fn deliver_someip(&mut self, message: &Message, header: &SomeipHeader) {
        let address = routes::address_of(header);
        let Some(channel) = self.routes.find(self.channels, address, message) else {
            let SomeipHeader { service_id, method_id, .. } = *header;
            let near =
                |method_id, is_response| Address::Someip { service_id, method_id, is_response };
            let others = [near(method_id, !header.is_response()), near(method_id ^ EVENT, false)];
            return self.note_miss(address, &others, message);
        };
        let peer = Peer::of(&self.channels[channel], message);
        let Some(call) = self.receive(channel, peer, message).filter(|_| header.wants_response())
        else {
            return;
        };
        let SomeipHeader { service_id, method_id, session_id, .. } = *header;
        let back = Address::Someip { service_id, method_id, is_response: true };
        if let Some(channel) = self.routes.find(self.channels, back, message)
            && let Some(place) = self.stream_of(channel, peer.reversed(), message.bus, || true)
        {
            let stream = &mut self.streams[channel][place];
            stream.expect_response(session_id, &call, message.line, &self.clock);
            self.next_due_ms = self.next_due_ms.min(stream.due_ms);
        }
    }

    #[inline(never)]
    fn deliver_datagram(&mut self, message: &Message) {
        let address = Address::Udp { port: message.destination.port() };
        let someip = || {
            let address = routes::address_of(&SomeipHeader::read(message.bytes)?);
            let channel = self.routes.find(self.channels, address, message)?;
            // With a damaged header, only a known sender shows that it was meant as SOME/IP.
            let peer = Peer::of(&self.channels[channel], message).without_id();
            self.peers
                .contains_key(&(channel, self.known_bus(message.bus)?, peer))
                .then_some(channel)
        };
        match self.routes.find(self.channels, address, message).or_else(someip) {
            Some(channel) => {
                _ = self.receive(channel, Peer::of(&self.channels[channel], message), message);
            }
            None => {
                self.note_miss(address, &[Address::Udp { port: message.source.port() }], message)
            }
        }
    }

    /// Gives the verdict if it is a usable one.
    fn receive(&mut self, channel: usize, peer: Peer, message: &Message) -> Option<Verdict> {
        let channels = self.channels;
        let is_intact = || routes::is_intact(&channels[channel], message.bytes);
        let place = self.stream_of(channel, peer, message.bus, is_intact)?;
        let stream = &mut self.streams[channel][place];
        let verdict = stream.receive_message(message, &self.clock);
        self.next_due_ms = self.next_due_ms.min(stream.due_ms);
        verdict
    }

    fn note_miss(&mut self, seen: Address, others: &[Address], message: &Message) {
        for &channel in self.routes.has(seen) {
            self.near_misses[channel] = Some(NearMiss::Bus(message.bus.into()));
        }
        for &channel in others.iter().flat_map(|&other| self.routes.has(other)) {
            self.near_misses[channel].get_or_insert(NearMiss::Address(seen));
        }
    }

    /// A damaged message makes no new sender, if there is one between the same two ends.
    fn stream_of(
        &mut self,
        channel: usize,
        peer: Peer,
        bus_name: &str,
        is_intact: impl FnOnce() -> bool,
    ) -> Option<usize> {
        let bus = self.known_bus(bus_name).or_else(|| self.add_bus(bus_name))?;
        let known = |peer| self.peers.get(&(channel, bus, peer)).copied();
        if let Some(place) =
            known(peer).or_else(|| known(peer.without_id()).filter(|_| !is_intact()))
        {
            return Some(place);
        } else if self.peer_count == MAX_PEERS {
            return self
                .refuse(format!("a capture may have at most {MAX_PEERS} senders of the channels"));
        }
        let place = self.add_stream(channel, bus_name);
        self.streams[channel][place].peer = Some(peer.to_string());
        self.peers.insert((channel, bus, peer), place);
        self.peers.entry((channel, bus, peer.without_id())).or_insert(place);
        self.peer_count += 1;
        Some(place)
    }

    #[inline(never)]
    fn pass_timeouts(&mut self, line: u64) {
        let now_ms = self.clock.now_ms;
        let mut due: Vec<_> =
            self.streams.iter_mut().flatten().filter(|stream| stream.due_ms <= now_ms).collect();
        due.sort_by_key(|stream| stream.due_ms);
        due.into_iter().for_each(|stream| stream.time_out(&self.clock, line));
        self.next_due_ms =
            self.streams.iter().flatten().map(|stream| stream.due_ms).min().unwrap_or(NEVER);
    }

    #[inline(always)]
    fn known_bus(&self, name: &str) -> Option<usize> {
        self.buses.iter().position(|known| capture::is_same(known.name.as_bytes(), name.as_bytes()))
    }

    #[cold]
    fn add_bus(&mut self, name: &str) -> Option<usize> {
        if self.buses.len() == MAX_BUSES {
            return self.refuse(format!(
                "a capture may have the channels' IDs on at most {MAX_BUSES} buses"
            ));
        }
        let routes = vec![Route::Unknown; self.channels.len()];
        self.buses.push(CapturedBus { name: name.into(), routes });
        Some(self.buses.len() - 1)
    }

    #[cold]
    fn refuse(&mut self, limit: String) -> Option<usize> {
        self.refusal.get_or_insert(limit);
        capture::end_now();
        None
    }

    /// The one that a channel starts with goes to its first sender.
    fn add_stream(&mut self, channel: usize, bus: &str) -> usize {
        let streams = &mut self.streams[channel];
        if streams[0].bus_name.is_some() {
            let (table, now_ms) = (self.tables[channel].get(), self.clock.now_ms);
            streams.push(Stream::new(&self.channels[channel], table, now_ms, self.listener));
        }
        let last = streams.len() - 1;
        streams[last].bus_name = Some(bus.into());
        last
    }

    #[inline(always)]
    fn route(&mut self, channel: usize, bus: &str) -> Route {
        match self.known_bus(bus).map(|place| self.buses[place].routes[channel]) {
            None | Some(Route::Unknown) => self.add_route(channel, bus),
            Some(route) => route,
        }
    }

    #[cold]
    fn add_route(&mut self, channel: usize, bus: &str) -> Route {
        let Some(place) = self.known_bus(bus).or_else(|| self.add_bus(bus)) else {
            return Route::Elsewhere;
        };
        let route = if self.channels[channel].is_on(bus) {
            Route::Stream(self.add_stream(channel, bus) as u8)
        } else {
            self.near_misses[channel] = Some(NearMiss::Bus(bus.into()));
            Route::Elsewhere
        };
        self.buses[place].routes[channel] = route;
        route
    }
}
