//! Vector's binary log: containers, mostly packed with zlib, that hold one stream of objects.
//!
//! The crate ablf needs a file that it can seek in, and panics on a damaged container.

use super::Stop;
use super::binary::{Numbers, allowed, fill};
use super::fields::bounded;
use super::record::{Kind, MAX_ID, Record, Sink};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};
use std::io::BufRead;

const SIGNATURE: &[u8] = b"LOBJ";
const BASE_HEADER_LEN: usize = 16;

const CAN_MESSAGE: u32 = 1;
const CAN_ERROR: u32 = 2;
const CONTAINER: u32 = 10;
const CAN_ERROR_EXT: u32 = 73;
const CAN_MESSAGE_2: u32 = 86;
const CAN_FD_MESSAGE: u32 = 100;
const CAN_FD_MESSAGE_64: u32 = 101;
const CAN_FD_ERROR_64: u32 = 104;

pub fn read(input: &mut impl BufRead, sink: &mut Sink) -> Result<(), Stop> {
    (sink.summary.format, sink.summary.is_binary) = ("Vector BLF", true);
    let mut header = Vec::new();
    fill(input, &mut header, 24)?;
    let numbers = Numbers::little_endian(&header);
    let (header_len, stated_size) =
        (numbers.u32(4).unwrap_or(0), numbers.u64(16).unwrap_or(u64::MAX));
    fill(input, &mut header, allowed(header_len)?)?;

    let (mut outer, mut size) = (Vec::new(), header.len() as u64);
    let mut reader = Reader { sink, inner: Vec::new(), unpacked: Vec::new(), number: 0 };
    while let arrived @ [_, ..] = input.fill_buf()? {
        outer.extend_from_slice(arrived);
        let len = arrived.len();
        input.consume(len);
        size += len as u64;
        reader.drain(&mut outer, Reader::outer_object)?;
    }
    if Numbers::little_endian(&outer).u32(12) == Some(CONTAINER) {
        reader.container(Numbers::little_endian(&outer), false)?;
    }
    let has_rest = outer.iter().chain(&reader.inner).any(|&byte| byte != 0);
    sink.summary.is_cut_off = has_rest || size < stated_size;
    Ok(())
}

struct Reader<'a, 'b> {
    sink: &'a mut Sink<'b>,
    /// The start of an object that goes on in the next container.
    inner: Vec<u8>,
    unpacked: Vec<u8>,
    number: u64,
}

impl Reader<'_, '_> {
    /// Takes every whole object out of `stream`.
    fn drain(
        &mut self,
        stream: &mut Vec<u8>,
        take: fn(&mut Self, Numbers) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut rest = stream.as_slice();
        while rest.len() >= BASE_HEADER_LEN {
            let size = Numbers::little_endian(rest).u32(8).unwrap_or(0);
            if !rest.starts_with(SIGNATURE) || (size as usize) < BASE_HEADER_LEN {
                // Up to three bytes of padding are usual, and writers differ on when.
                let next =
                    memchr::memmem::find(&rest[1..], SIGNATURE).map_or(rest.len() - 3, |at| at + 1);
                if next > 3 && rest[..next].iter().any(|&byte| byte != 0) {
                    self.unreadable("bytes that are no object");
                }
                rest = &rest[next..];
                continue;
            }
            let Some((object, later)) = rest.split_at_checked(allowed(size)?) else { break };
            take(self, Numbers::little_endian(object))?;
            rest = later;
        }
        stream.drain(..stream.len() - rest.len());
        Ok(())
    }

    fn outer_object(&mut self, object: Numbers) -> Result<(), Stop> {
        match object.u32(12) {
            Some(CONTAINER) => self.container(object, true),
            _ => self.object(object),
        }
    }

    fn container(&mut self, object: Numbers, is_whole: bool) -> Result<(), Stop> {
        const FLAGS: u32 = inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER
            | inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let mut inner = std::mem::take(&mut self.inner);
        let is_sound = match (object.u16(16), object.u32(24), object.from(32)) {
            (Some(0), _, Some(stored)) => {
                inner.extend_from_slice(stored.bytes);
                true
            }
            (Some(2), Some(size), Some(packed)) => {
                let size = allowed(size)?;
                self.unpacked.resize(self.unpacked.len().max(size), 0);
                let room = &mut self.unpacked[..size];
                let (status, _, len) =
                    decompress(&mut DecompressorOxide::new(), packed.bytes, room, 0, FLAGS);
                // What comes out of a damaged container would look like damaged frames.
                let is_sound = status == TINFLStatus::Done || !is_whole;
                inner.extend_from_slice(&room[..if is_sound { len } else { 0 }]);
                is_sound
            }
            _ => !is_whole,
        };
        if is_sound {
            self.drain(&mut inner, Self::object)?;
            self.inner = inner;
        } else {
            self.unreadable("a container that cannot be unpacked");
        }
        Ok(())
    }

    fn object(&mut self, object: Numbers) -> Result<(), Stop> {
        match frame(object, &mut self.sink.record) {
            Some(Kind::Other) if object.u32(12) == Some(CONTAINER) => {
                self.unreadable("a container inside a container");
            }
            Some(kind) => {
                self.number += 1;
                self.sink.take(kind, self.number);
            }
            None => self.unreadable("a CAN object whose lengths do not fit"),
        }
        Ok(())
    }

    fn unreadable(&mut self, what: &str) {
        self.number += 1;
        self.sink.unreadable(self.number, what.as_bytes());
    }
}

fn frame(object: Numbers, record: &mut Record) -> Option<Kind> {
    let header_len = object.u16(4)?.into();
    let body = object.from(header_len)?;
    let (channel, is_remote, len, data) = match object.u32(12)? {
        CAN_MESSAGE | CAN_MESSAGE_2 => {
            (body.u16(0)?, body.u8(2)? & 0x80 != 0, body.u8(3)?.min(8), body.part(8, 8)?)
        }
        CAN_FD_MESSAGE => (body.u16(0)?, body.u8(2)? & 0x80 != 0, body.u8(14)?, body.part(20, 64)?),
        CAN_FD_MESSAGE_64 => {
            // More fields may follow the data.
            let stated = Some(usize::from(body.u8(35)?)).filter(|&end| end > 0);
            let end = stated.unwrap_or(usize::MAX).min(object.bytes.len());
            let data = object.part(0, end)?.from(header_len + 40)?;
            (body.u8(0)?.into(), body.u32(12)? & 0x10 != 0, body.u8(2)?, data)
        }
        CAN_ERROR | CAN_ERROR_EXT | CAN_FD_ERROR_64 => return Some(Kind::Error),
        _ => return Some(Kind::Other),
    };
    if is_remote {
        return Some(Kind::Remote);
    }
    let ticks = i64::try_from(object.u64(24)?).ok()?;
    record.set_time(match object.u32(16)? {
        1 => (bounded(ticks.saturating_mul(10)), 10),
        _ => (ticks / 1_000, 1),
    });
    record.set_bus_number(channel.into());
    let id = body.u32(4)?;
    record.set_id(id & MAX_ID, id >> 31 != 0)?;
    // Vector's own reader fills in zeros where an object holds fewer bytes than it says.
    let bytes = data.bytes.iter().copied().chain(std::iter::repeat(0));
    record.set_bytes(len.into(), bytes.map(Some))
}
