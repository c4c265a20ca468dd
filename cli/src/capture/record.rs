//! What every reader fills in, and where it goes.

use super::fields::is_same;
use super::network::{Flow, SomeipHeader};
use super::{Frame, Item, Message, Moment, Summary};
use crate::words::excerpt;

pub const MAX_LEN: usize = 64;
pub const MAX_ID: u32 = 0x1fff_ffff;
/// What SocketCAN sets in the ID of an error frame.
pub const ERROR_FLAG: u32 = 0x2000_0000;
const MAX_BUS_NAME: usize = 255;
const MOST_UNREADABLE_SHOWN: usize = 5;

/// What a line or a record turned out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Data,
    Remote,
    Error,
    /// A header, a comment or an event that is no CAN frame.
    Other,
}

/// The frame that is being read. One is used again and again.
pub struct Record {
    pub time_us: Option<i64>,
    pub resolution_us: u32,
    bus: String,
    bus_number: Option<u32>,
    pub id: u32,
    pub is_extended: bool,
    pub bytes: [u8; MAX_LEN],
    pub len: usize,
    /// Of a packet: its place in the file, from 1, and that of its interface.
    pub number: u64,
    pub interface: u32,
}

impl Record {
    pub fn new() -> Self {
        Self {
            time_us: None,
            resolution_us: 1,
            bus: String::new(),
            bus_number: None,
            id: 0,
            is_extended: false,
            bytes: [0; MAX_LEN],
            len: 0,
            number: 0,
            interface: 0,
        }
    }

    #[inline(always)]
    pub fn set_time(&mut self, (time_us, resolution_us): (i64, u32)) {
        (self.time_us, self.resolution_us) = (Some(time_us), resolution_us);
    }

    #[inline(always)]
    pub fn set_bus(&mut self, name: &[u8]) -> Option<()> {
        if !is_same(self.bus.as_bytes(), name) {
            self.change_bus(name);
        }
        (name.len() <= MAX_BUS_NAME).then_some(())
    }

    #[inline(never)]
    fn change_bus(&mut self, name: &[u8]) {
        self.bus.clear();
        self.bus_number = None;
        self.bus.push_str(&String::from_utf8_lossy(name));
    }

    #[inline]
    pub fn set_bus_number(&mut self, number: u32) {
        if self.bus_number != Some(number) {
            (self.bus, self.bus_number) = (number.to_string(), Some(number));
        }
    }

    #[inline]
    pub fn set_id(&mut self, id: u32, is_marked_extended: bool) -> Option<()> {
        (self.id, self.is_extended) = (id, is_marked_extended || id > 0x7ff);
        (id <= MAX_ID).then_some(())
    }

    fn message<'a>(&'a self, flow: Flow, bytes: &'a [u8]) -> Message<'a> {
        let Self { time_us, resolution_us, number: line, ref bus, .. } = *self;
        let Flow { source, destination, is_tcp, .. } = flow;
        Message { time_us, resolution_us, bus, source, destination, is_tcp, bytes, line }
    }

    /// Takes `len` bytes, which must all be there.
    #[inline]
    pub fn set_bytes(
        &mut self,
        len: usize,
        mut bytes: impl Iterator<Item = Option<u8>>,
    ) -> Option<Kind> {
        for byte in self.bytes.get_mut(..len)? {
            *byte = bytes.next()??;
        }
        self.len = len;
        Some(Kind::Data)
    }
}

pub struct Sink<'a> {
    pub record: Record,
    pub summary: Summary,
    pub plain_ports: &'a [u16],
    on_item: &'a mut dyn FnMut(Item),
}

impl<'a> Sink<'a> {
    pub fn new(plain_ports: &'a [u16], on_item: &'a mut dyn FnMut(Item)) -> Self {
        Self { record: Record::new(), summary: Summary::default(), plain_ports, on_item }
    }

    #[inline(always)]
    pub fn take(&mut self, kind: Kind, line: u64) {
        match kind {
            Kind::Data => {
                self.summary.frames += 1;
                let Record { time_us, resolution_us, id, is_extended, .. } = self.record;
                let (bus, bytes) = (&self.record.bus, &self.record.bytes[..self.record.len]);
                (self.on_item)(Item::Can(&Frame {
                    time_us,
                    resolution_us,
                    bus,
                    id,
                    is_extended,
                    bytes,
                    line,
                }));
            }
            Kind::Remote => self.summary.remote_frames += 1,
            Kind::Error => self.summary.error_frames += 1,
            Kind::Other => return,
        }
        if kind != Kind::Data {
            self.note_time(line);
        }
    }

    #[inline]
    pub fn note_time(&mut self, line: u64) {
        let Record { time_us, resolution_us, .. } = self.record;
        self.summary.last_other = Some(Moment { time_us, resolution_us, line });
    }

    pub fn take_someip(&mut self, flow: Flow, header: SomeipHeader, bytes: &[u8]) {
        if header.is_housekeeping() {
            self.summary.discovery_messages += 1;
        } else {
            self.summary.someip_messages += 1;
            (self.on_item)(Item::Someip(&self.record.message(flow, bytes), header));
        }
    }

    pub fn take_datagram(&mut self, flow: Flow, bytes: &[u8]) {
        self.summary.datagrams += 1;
        (self.on_item)(Item::Datagram(&self.record.message(flow, bytes)));
    }

    pub fn unreadable(&mut self, line: u64, text: &[u8]) {
        self.summary.unreadable += 1;
        if self.summary.first_unreadable.len() < MOST_UNREADABLE_SHOWN {
            self.summary.first_unreadable.push((line, excerpt(&String::from_utf8_lossy(text))));
        }
    }
}
