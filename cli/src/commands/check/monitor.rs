//! Gives each frame to the streams that it belongs to, and lets time pass for all of them.

use super::clock::Clock;
use super::stream::{Listener, NEVER, Stream};
use crate::capture::Frame;
use crate::channel_file::{Channel, EXTENDED};
use nros_safety::bus::Table;

const MAX_BUSES: usize = 256;

pub struct Monitor<'a> {
    pub channels: &'a [Channel],
    /// For each channel, one for each bus that it was seen on, and at least one.
    pub streams: Vec<Vec<Stream<'a>>>,
    /// For each channel, where its ID was seen in a frame that is not its own.
    pub near_misses: Vec<Option<NearMiss>>,
    pub clock: Clock,
    tables: &'a [Table<'a, 1>],
    listener: Listener<'a>,
    /// In rising order of the IDs without their flag, each with its channel.
    ids: Vec<(u32, usize)>,
    buses: Vec<CapturedBus>,
    has_too_many_buses: bool,
    /// No timeout passes before this.
    next_due_ms: i64,
    shortest_timeout_us: i64,
    /// A frame whose time leaps ahead waits for the next, which shows whether that time is true.
    held: Option<HeldFrame>,
}

#[derive(Clone)]
pub enum NearMiss {
    OtherBus(String),
    OtherKindOfId,
}

struct CapturedBus {
    name: String,
    /// For each channel.
    routes: Vec<Route>,
}

#[derive(Clone, Copy)]
enum Route {
    Unknown,
    Elsewhere,
    Stream(u8),
}

struct HeldFrame {
    numbers: Frame<'static>,
    bus: String,
    bytes: Vec<u8>,
}

impl<'a> Monitor<'a> {
    pub fn new(
        channels: &'a [Channel],
        tables: &'a [Table<'a, 1>],
        listener: Listener<'a>,
    ) -> Self {
        let mut ids: Vec<_> =
            channels.iter().map(|channel| channel.options.id & !EXTENDED).zip(0..).collect();
        ids.sort_unstable();
        let timeouts =
            tables.iter().map(|table| i64::from(table.get().rows()[0].timeout_ms) * 1_000);
        let streams = channels.iter().zip(tables);
        Self {
            channels,
            streams: streams
                .map(|(channel, table)| vec![Stream::new(channel, table.get(), 0, listener)])
                .collect(),
            near_misses: vec![None; channels.len()],
            clock: Clock::default(),
            tables,
            listener,
            ids,
            buses: Vec::new(),
            has_too_many_buses: false,
            next_due_ms: 0,
            shortest_timeout_us: timeouts.filter(|&timeout| timeout > 0).min().unwrap_or(NEVER),
            held: None,
        }
    }

    #[inline]
    pub fn take(&mut self, frame: &Frame) {
        if self.held.is_some() {
            self.release(self.clock.lead_us(frame));
        }
        if self.clock.lead_us(frame).is_some_and(|lead_us| lead_us > self.shortest_timeout_us) {
            let numbers = Frame { bus: "", bytes: &[], ..*frame };
            self.held =
                Some(HeldFrame { numbers, bus: frame.bus.into(), bytes: frame.bytes.into() });
        } else {
            self.clock.advance(frame);
            self.deliver(frame);
        }
    }

    pub fn finish(&mut self) -> Result<(), String> {
        self.release(None);
        match self.has_too_many_buses {
            true => {
                Err(format!("a capture may have the channels' IDs on at most {MAX_BUSES} buses"))
            }
            false => Ok(()),
        }
    }

    #[cold]
    fn release(&mut self, next_lead_us: Option<i64>) {
        let Some(held) = self.held.take() else { return };
        let frame = Frame { bus: &held.bus, bytes: &held.bytes, ..held.numbers };
        if next_lead_us.zip(self.clock.lead_us(&frame)).is_some_and(|(next, own)| next < own / 2) {
            self.clock.pass_over(&frame);
        } else {
            if self.clock.lead_us(&frame) > Some(self.clock.resolution_us.into()) {
                self.clock.note_silence(&frame);
            }
            self.clock.advance(&frame);
        }
        self.deliver(&frame);
    }

    #[inline]
    fn deliver(&mut self, frame: &Frame) {
        if self.clock.now_us / 1_000 >= self.next_due_ms {
            self.pass_timeouts(frame.line);
        }
        let mut place = self.ids.partition_point(|&(id, _)| id < frame.id);
        while let Some(&(_, channel)) = self.ids.get(place).filter(|(id, _)| *id == frame.id) {
            if self.channels[channel].options.id != frame.bus_id() {
                self.near_misses[channel] = Some(NearMiss::OtherKindOfId);
            } else if let Route::Stream(stream) = self.route(channel, frame.bus) {
                let stream = &mut self.streams[channel][usize::from(stream)];
                stream.receive(frame, &self.clock);
                self.next_due_ms = self.next_due_ms.min(stream.due_ms);
            }
            place += 1;
        }
    }

    fn pass_timeouts(&mut self, line: u64) {
        let now_ms = self.clock.now_us / 1_000;
        let mut due: Vec<_> =
            self.streams.iter_mut().flatten().filter(|stream| stream.due_ms <= now_ms).collect();
        due.sort_by_key(|stream| stream.due_ms);
        due.into_iter().for_each(|stream| stream.time_out(&self.clock, line));
        self.next_due_ms =
            self.streams.iter().flatten().map(|stream| stream.due_ms).min().unwrap_or(NEVER);
    }

    #[inline]
    fn route(&mut self, channel: usize, bus: &str) -> Route {
        let place = self.buses.iter().position(|known| known.name.bytes().eq(bus.bytes()));
        match place.map(|place| self.buses[place].routes[channel]) {
            None | Some(Route::Unknown) => self.add_route(channel, bus, place),
            Some(route) => route,
        }
    }

    #[cold]
    fn add_route(&mut self, channel: usize, bus: &str, place: Option<usize>) -> Route {
        let place = place.unwrap_or(self.buses.len());
        if place == MAX_BUSES {
            self.has_too_many_buses = true;
            return Route::Elsewhere;
        } else if place == self.buses.len() {
            self.buses.push(CapturedBus {
                name: bus.into(),
                routes: vec![Route::Unknown; self.channels.len()],
            });
        }
        let route = if self.channels[channel].is_on(bus) {
            let streams = &mut self.streams[channel];
            if streams[0].bus_name.is_some() {
                let (table, now_ms) = (self.tables[channel].get(), self.clock.now_us / 1_000);
                streams.push(Stream::new(&self.channels[channel], table, now_ms, self.listener));
            }
            let last = streams.len() - 1;
            streams[last].bus_name = Some(bus.into());
            Route::Stream(last as u8)
        } else {
            self.near_misses[channel] = Some(NearMiss::OtherBus(bus.into()));
            Route::Elsewhere
        };
        self.buses[place].routes[channel] = route;
        route
    }
}
