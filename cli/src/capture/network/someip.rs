//! SOME/IP's header, and the messages in a UDP datagram. No port is taken to mean SOME/IP.

use super::Flow;
use super::pieces::{Piece, Pieces};
use super::table::{Table, Waiting};
use crate::capture::binary::{MAX_RECORD_LEN, Numbers};
use crate::capture::record::Sink;

const PROTOCOL_VERSION: u8 = 1;
const MESSAGE_TYPE: usize = 14;
const SEGMENT_FLAG: u8 = 0x20;
const ACKNOWLEDGEMENT_FLAG: u8 = 0x40;
const LOST_SEGMENT: &str = "a SOME/IP message of which a TP segment is missing";

#[derive(Clone, Copy, Debug)]
pub struct SomeipHeader {
    pub service_id: u16,
    /// An event's has its top bit set.
    pub method_id: u16,
    /// Of the whole message, as its length field has it.
    pub len: usize,
    pub client_id: u16,
    pub session_id: u16,
    pub message_type: u8,
    pub return_code: u8,
    protocol_version: u8,
}

impl SomeipHeader {
    pub const LEN: usize = 16;
    /// The bytes that the length field does not count.
    const UNCOUNTED: usize = 8;

    /// Takes any 16 bytes.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let numbers = Numbers::big_endian(bytes.get(..Self::LEN)?);
        Some(Self {
            service_id: numbers.u16(0)?,
            method_id: numbers.u16(2)?,
            len: (numbers.u32(4)? as usize).saturating_add(Self::UNCOUNTED),
            client_id: numbers.u16(8)?,
            session_id: numbers.u16(10)?,
            protocol_version: numbers.u8(12)?,
            message_type: numbers.u8(MESSAGE_TYPE)?,
            return_code: numbers.u8(15)?,
        })
    }

    /// Takes only bytes whose version, type and length can be SOME/IP's.
    #[inline]
    pub(super) fn recognize(bytes: &[u8]) -> Option<Self> {
        Self::read(bytes).filter(|header| {
            let kind = header.message_type & !(SEGMENT_FLAG | ACKNOWLEDGEMENT_FLAG);
            header.protocol_version == PROTOCOL_VERSION
                && matches!(kind, 0..=2 | 0x80 | 0x81)
                && (Self::LEN..=MAX_RECORD_LEN).contains(&header.len)
        })
    }

    /// A response or an error.
    pub fn is_response(&self) -> bool {
        self.message_type & 0x80 != 0
    }

    pub fn is_error(&self) -> bool {
        self.is_response() && (self.message_type != 0x80 || self.return_code != 0)
    }

    pub fn wants_response(&self) -> bool {
        self.message_type == 0
    }

    /// Service discovery, a magic cookie or an acknowledgement, none of which is a service's data.
    pub(in crate::capture) fn is_housekeeping(&self) -> bool {
        self.service_id == 0xffff || self.message_type & ACKNOWLEDGEMENT_FLAG != 0
    }
}

/// A flow, a service, a method, a client and a message type.
type Key = (Flow, u16, u16, u16, u8);

/// The messages of which some TP segments have come.
#[derive(Default)]
pub struct Segments(Table<Key, Segmented>);

#[derive(Default)]
struct Segmented {
    session_id: u16,
    pieces: Pieces,
}

impl Waiting for Segmented {
    fn size(&self) -> usize {
        self.pieces.size()
    }
}

impl Segments {
    /// What follows the last whole message goes on as a datagram.
    pub fn take_datagram(&mut self, flow: Flow, bytes: &[u8], sink: &mut Sink) {
        let (mut rest, is_plain) = (bytes, sink.plain_ports.contains(&flow.destination.port()));
        while let Some(header) = SomeipHeader::recognize(rest).filter(|_| !is_plain)
            && let Some((message, later)) = rest.split_at_checked(header.len)
        {
            if header.message_type & SEGMENT_FLAG == 0 {
                sink.take_someip(flow, header, message);
            } else if self.take_segment(flow, header, message, sink).is_none() {
                sink.unreadable(sink.record.number, b"a TP segment without a place in its message");
            }
            rest = later;
        }
        if !rest.is_empty() || bytes.is_empty() {
            sink.take_datagram(flow, rest);
        }
    }

    fn take_segment(
        &mut self,
        flow: Flow,
        header: SomeipHeader,
        segment: &[u8],
        sink: &mut Sink,
    ) -> Option<()> {
        let (head, bytes) = segment.split_at_checked(SomeipHeader::LEN + 4)?;
        // The upper 28 bits count 16 bytes each.
        let word = Numbers::big_endian(head).u32(SomeipHeader::LEN)?;
        let piece = Piece { offset: (word & !0xf) as usize, has_more: word & 1 != 0, bytes };
        if piece.offset > MAX_RECORD_LEN - segment.len() {
            return None;
        }
        let key =
            (flow, header.service_id, header.method_id, header.client_id, header.message_type);
        let payload = self.0.update(key, |message| {
            // Session ID 0 means that the sender has none.
            let before = std::mem::replace(&mut message.session_id, header.session_id);
            if before != header.session_id || before == 0 && piece.offset == 0 {
                message.pieces.abandon(LOST_SEGMENT, sink);
            }
            message.pieces.add(piece, LOST_SEGMENT, sink)
        });
        self.0.excess().iter_mut().for_each(|(_, old)| old.pieces.abandon(LOST_SEGMENT, sink));
        // The sender has protected the message as it was before it was cut into segments.
        if let Some(payload) = payload {
            let mut message = [&head[..SomeipHeader::LEN], &payload].concat();
            let length = (message.len() - SomeipHeader::UNCOUNTED) as u32;
            message[4..8].copy_from_slice(&length.to_be_bytes());
            message[MESSAGE_TYPE] &= !SEGMENT_FLAG;
            sink.take_someip(flow, SomeipHeader::read(&message)?, &message);
        }
        Some(())
    }

    pub fn finish(self, sink: &mut Sink) {
        self.0.into_oldest_first().for_each(|(_, mut old)| old.pieces.abandon(LOST_SEGMENT, sink));
    }
}
