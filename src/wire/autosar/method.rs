//! The method word of profiles 4m, 7m, 8m and 44m.

use crate::error::ensure;
use crate::named::named_enum;
use crate::{Error, Verdict};

named_enum! {
    /// Which way a method message goes.
    #[derive(Default)]
    pub enum MessageType: u8 {
        #[default]
        Request = 0, "request", "From a client. Its receiver is a server, which takes any source ID and hands it back.";
        Response = 1, "response", "From a server. Its receiver is a client, which takes only its own source ID.";
    }
}

named_enum! {
    /// How a method call went.
    #[derive(Default)]
    pub enum MessageResult: u8 {
        #[default]
        Ok = 0, "ok", "The call succeeded. A request is always ok.";
        Error = 1, "error", "The response reports an error.";
    }
}

/// What a method word says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Method {
    /// The client, in 28 bits.
    pub source_id: u32,
    /// Request or response.
    pub message_type: MessageType,
    /// Ok or error.
    pub result: MessageResult,
}

const TYPE_SHIFT: u32 = 30;
const RESULT_SHIFT: u32 = 28;
const SOURCE_ID: u32 = (1 << RESULT_SHIFT) - 1;

impl Method {
    /// A request from this client.
    pub const fn request(source_id: u32) -> Self {
        Self { source_id, message_type: MessageType::Request, result: MessageResult::Ok }
    }

    /// A response to this client.
    pub const fn response(source_id: u32, result: MessageResult) -> Self {
        Self { source_id, message_type: MessageType::Response, result }
    }

    #[inline(always)]
    pub(super) const fn check(self) -> Result<(), Error> {
        ensure!(self.source_id <= SOURCE_ID, BadSourceId);
        let is_response = matches!(self.message_type, MessageType::Response);
        ensure!(is_response || matches!(self.result, MessageResult::Ok), BadMessageResult);
        Ok(())
    }
}

/// The word as it is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MethodWord(pub u32);

impl MethodWord {
    #[inline(always)]
    pub const fn new(Method { source_id, message_type, result }: Method) -> Self {
        Self((message_type as u32) << TYPE_SHIFT | (result as u32) << RESULT_SHIFT | source_id)
    }

    pub fn source_id(self) -> u32 {
        self.0 & SOURCE_ID
    }

    pub fn is_request(self) -> bool {
        self.0 >> TYPE_SHIFT == MessageType::Request as u32
    }

    pub fn is_error(self) -> bool {
        self.0 >> RESULT_SHIFT & 3 == MessageResult::Error as u32
    }

    /// The word that a receiver configured with `self` wants in the place of `received`.
    #[inline(always)]
    pub fn expected(self, received: Self) -> Self {
        if self.is_request() { Self(self.0 & !SOURCE_ID | received.source_id()) } else { self }
    }

    #[inline(always)]
    pub fn describe(self, verdict: &mut Verdict) {
        verdict.has_method = true;
        verdict.message_type = (self.0 >> TYPE_SHIFT) as u8;
        verdict.message_result = (self.0 >> RESULT_SHIFT & 3) as u8;
        verdict.source_id = self.source_id();
    }
}
