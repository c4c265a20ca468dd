//! Messages on their way out.

use crate::autosar::Framing;
use crate::error::require;
use crate::wire::someip::{HEADER_LEN, Header, REQUEST_ID};
use crate::{Error, MAX_MESSAGE_LEN, copy_prefix};

/// A buffer that a service adds messages to. A refused message leaves it as long as it was.
#[derive(Debug)]
pub struct Datagram<'a> {
    pub(crate) buffer: &'a mut [u8],
    pub(crate) len: usize,
}

impl<'a> Datagram<'a> {
    /// An empty one.
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0 }
    }

    /// What to send.
    pub fn as_bytes(&self) -> &[u8] {
        self.buffer.get(..self.len).unwrap_or_default()
    }

    /// Empties it.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds a message whose protection is a framing and a counter, or none. An error reply that is
    /// shorter than the framing allows is filled up with zeros.
    pub(super) fn add(
        &mut self,
        header: Header,
        payload: &[u8],
        protection: Option<(&Framing, u32)>,
    ) -> Result<(), Error> {
        require(payload.len() <= MAX_MESSAGE_LEN, Error::MessageTooLarge)?;
        let (at, room, shortest) = protection.map_or((0, 0, 0), |(framing, _)| {
            let (at, room) = framing.room(payload.len());
            (at.saturating_sub(HEADER_LEN), room, framing.shortest())
        });
        let len = HEADER_LEN + room + payload.len();
        require(len >= shortest || header.is_error(), Error::WrongLength)?;
        let len = len.max(shortest);
        let message = self.buffer.get_mut(self.len..).and_then(|rest| rest.get_mut(..len));
        let message = message.ok_or(Error::BufferTooSmall)?;

        let (before, after) = payload.split_at_checked(at).unwrap_or((payload, &[]));
        if header.is_error() {
            message.fill(0);
        }
        let header = Header { length: (len - REQUEST_ID) as u32, ..header }.bytes();
        for (start, part) in
            [(0, &header[..]), (HEADER_LEN, before), (HEADER_LEN + at + room, after)]
        {
            copy_prefix(message.get_mut(start..).unwrap_or_default(), part);
        }
        protection.map_or(Ok(()), |(framing, counter)| framing.write(message, counter))?;
        self.len += len;
        Ok(())
    }
}
