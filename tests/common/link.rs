//! One receiver of either pub/sub format, to which a test can send any header it likes.

use nros_safety::{Arrival, Limits, Source, Validate, Verdict, attachment, frame};

pub const MS: i64 = 1_000_000;
pub const SECOND: i64 = 1_000 * MS;
/// 2026-01-01, in Unix time.
pub const T0: i64 = 1_767_225_600 * SECOND;
pub const DATA_ID: u16 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Frame,
    Attachment,
}

pub const FORMATS: [Format; 2] = [Format::Frame, Format::Attachment];

pub fn gid(sender: u16) -> [u8; 16] {
    let mut gid = [0; 16];
    fastrand::Rng::with_seed(sender.into()).fill(&mut gid);
    gid
}

impl Format {
    pub fn header_len(self) -> usize {
        match self {
            Self::Frame => frame::HEADER_LEN,
            Self::Attachment => attachment::LEN,
        }
    }

    /// The counter after which the next is 0.
    pub fn top_counter(self) -> u64 {
        match self {
            Self::Frame => u32::MAX.into(),
            Self::Attachment => u64::MAX,
        }
    }

    /// The header or the attachment, followed by the payload.
    pub fn message(self, sender: u16, counter: u64, stamp_ns: i64, payload: &[u8]) -> Vec<u8> {
        match self {
            Self::Frame => {
                let config =
                    frame::Config { data_id: DATA_ID, source_id: sender, ..Default::default() };
                let mut tx = frame::Sender::new(&config);
                tx.set_counter(counter as u32);
                let mut bytes = [&[0; frame::HEADER_LEN], payload].concat();
                tx.protect(&mut bytes, stamp_ns).unwrap();
                bytes
            }
            Self::Attachment => {
                let mut tx = attachment::Sender::new(gid(sender));
                tx.set_counter(counter as i64);
                [&tx.protect(payload, stamp_ns).unwrap(), payload].concat()
            }
        }
    }
}

pub struct Link<'a> {
    pub format: Format,
    pub receiver: Box<dyn Validate + 'a>,
}

impl<'a> Link<'a> {
    /// Takes any sender into the built-in slots.
    pub fn new(format: Format, limits: Limits) -> Self {
        Self::with(format, limits, None, None).unwrap()
    }

    pub fn with(
        format: Format,
        limits: Limits,
        allowed: Option<&[u16]>,
        table: Option<&'a mut [Source]>,
    ) -> Result<Self, nros_safety::Error> {
        let gids: Option<Vec<_>> = allowed.map(|ids| ids.iter().map(|&id| gid(id)).collect());
        let senders = allowed.map_or(frame::Senders::Any, frame::Senders::AllowList);
        let for_frames = frame::Config { data_id: DATA_ID, source_id: 0, senders, limits };
        let for_attachments =
            attachment::Config { accept_unprotected: false, allow_list: gids.as_deref(), limits };
        let receiver: Box<dyn Validate> = match (format, table) {
            (Format::Frame, None) => Box::new(frame::Receiver::new(&for_frames)?),
            (Format::Frame, Some(table)) => {
                Box::new(frame::Receiver::with_sources(&for_frames, table)?)
            }
            (Format::Attachment, None) => Box::new(attachment::Receiver::new(&for_attachments)?),
            (Format::Attachment, Some(table)) => {
                Box::new(attachment::Receiver::with_sources(&for_attachments, table)?)
            }
        };
        Ok(Self { format, receiver })
    }

    pub fn receive(&mut self, bytes: &[u8], now_ns: i64) -> Verdict {
        self.receive_at(bytes, &Arrival::at(now_ns))
    }

    pub fn receive_at(&mut self, bytes: &[u8], arrival: &Arrival) -> Verdict {
        let message = match self.format {
            Format::Frame => bytes.into(),
            Format::Attachment => {
                let (attachment, data) = bytes.split_at(bytes.len().min(attachment::LEN));
                nros_safety::Message { data, attachment }
            }
        };
        let mut verdict = Verdict::default();
        self.receiver.validate_arrival(message, arrival, None, &mut verdict);
        verdict
    }

    pub fn send(&mut self, sender: u16, counter: u64, stamp_ns: i64, now_ns: i64) -> Verdict {
        self.receive(&self.format.message(sender, counter, stamp_ns, b"brake"), now_ns)
    }
}
