//! Which channel a message on a network belongs to, and which of its senders it is from.

use crate::capture::{Message, SomeipHeader};
use crate::channel_file::{Address, Channel, Protection};
use nros_safety::Status;
use nros_safety::autosar::{Framing, SomeipCoverage};
use nros_safety::wire::frame;
use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;

/// What is followed by itself, with a counter and a timeout of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Peer {
    /// A frame names its sender itself, who may come back from another port.
    source: Option<SocketAddr>,
    destination: SocketAddr,
    is_tcp: bool,
    /// A method's client ID, or a frame's source ID.
    id: Option<u16>,
}

impl Peer {
    pub fn of(channel: &Channel, message: &Message) -> Self {
        let Message { source, destination, is_tcp, bytes, .. } = *message;
        let (source, id) = match channel.address {
            Address::Udp { .. } => (None, frame_header(bytes).map(|header| header.source_id)),
            address => {
                let header = SomeipHeader::read(bytes).filter(|_| address.is_method());
                (Some(source), header.map(|header| header.client_id))
            }
        };
        Self { source, destination, is_tcp, id }
    }

    /// All who send between its two ends.
    pub fn without_id(self) -> Self {
        Self { id: None, ..self }
    }

    /// Where a request's response will come from.
    pub fn reversed(self) -> Self {
        let destination = self.source.unwrap_or(self.destination);
        Self { source: Some(self.destination), destination, ..self }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (destination, protocol) = (self.destination, if self.is_tcp { " TCP" } else { "" });
        match (self.source, self.id) {
            (Some(source), Some(id)) => {
                write!(f, "{source} > {destination}{protocol} client {id:#X}")
            }
            (Some(source), None) => write!(f, "{source} > {destination}{protocol}"),
            (None, Some(id)) => write!(f, "source {id:#X} > {destination}"),
            (None, None) => write!(f, "> {destination}"),
        }
    }
}

fn frame_header(bytes: &[u8]) -> Option<frame::Header> {
    Some(frame::Header::read(bytes.first_chunk()?).0)
}

/// Whether a CRC vouches for the ID in its peer.
pub fn is_intact(channel: &Channel, bytes: &[u8]) -> bool {
    match &channel.protection {
        Protection::Profile(config) if config.someip == Some(SomeipCoverage::FromPayload) => true,
        Protection::Profile(config) => Framing::new(config).is_ok_and(|framing| {
            matches!(framing.read(bytes).fault, None | Some((Status::WrongMethod, ..)))
        }),
        _ => bytes.split_first_chunk().is_some_and(|(header, payload)| {
            frame::checksum(header, payload) == frame::Header::read(header).1
        }),
    }
}

pub struct Routes {
    /// The places of the channels at each address.
    channels: HashMap<Address, Vec<usize>>,
}

impl Routes {
    pub fn new(all: &[Channel]) -> Self {
        let mut channels = HashMap::<_, Vec<_>>::new();
        for (place, channel) in all.iter().enumerate() {
            channels.entry(channel.address).or_default().push(place);
        }
        Self { channels }
    }

    pub fn has(&self, address: Address) -> &[usize] {
        self.channels.get(&address).map_or(&[], Vec::as_slice)
    }

    /// On a port with several data IDs, a frame that has none of them counts for the first.
    pub fn find(&self, all: &[Channel], address: Address, message: &Message) -> Option<usize> {
        let mut on_bus = self.has(address).iter().filter(|&&place| all[place].is_on(message.bus));
        let has_data_id = |place: &&usize| match &all[**place].protection {
            Protection::Frame(framed) => {
                frame_header(message.bytes).is_some_and(|header| header.data_id == framed.data_id)
            }
            _ => true,
        };
        on_bus.clone().find(has_data_id).or_else(|| on_bus.next()).copied()
    }
}

pub fn address_of(header: &SomeipHeader) -> Address {
    let SomeipHeader { service_id, method_id, .. } = *header;
    Address::Someip { service_id, method_id, is_response: header.is_response() }
}
