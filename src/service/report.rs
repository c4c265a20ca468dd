//! What a service says of a message, a call or a channel.

use super::{Handle, NO_CHANNEL, ReturnCode};
use crate::channel::Sample;
use crate::named::named_enum;
use crate::wire::someip::{self, Header};
use crate::{ChannelState, Health, Status, Verdict};

named_enum! {
    /// What a report is about.
    #[derive(Default)]
    pub enum ReportKind: u8 {
        #[default]
        Unknown = 0, "unknown", "A message that no channel receives, or bytes that are no message.";
        Event = 1, "event", "An event. Its sample says whether it is usable.";
        Request = 2, "request", "A request. Its sample says whether it is usable.";
        Answer = 3, "answer", "The answer to a call, which ends it. Its sample has the payload, unless a state machine withholds it.";
        ErrorReply = 4, "error_reply", "The server's error reply to a call, which ends it. Its sample has no payload.";
        Timeout = 5, "timeout", "A call that has had no answer in time, which ends it.";
        StrayResponse = 6, "stray_response", "A response that is damaged, or answers no open call. It ends none.";
        Change = 7, "change", "A change of a channel's state or liveness.";
    }
}

/// What a server needs to answer a request. It may be kept, to answer later and in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Request {
    /// The message ID.
    pub id: u32,
    /// The method word's source ID, or else the client ID. It is 0 unless the request is intact.
    pub source_id: u32,
    /// The request's counter. It is 0 unless the request is intact.
    pub counter: u32,
    /// As in SOME/IP's header, to be repeated in the response.
    pub client_id: u16,
    /// As in SOME/IP's header.
    pub session_id: u16,
    /// As in SOME/IP's header.
    pub interface_version: u8,
    /// 0 if the request is usable. Otherwise the return code that tells the client why not.
    pub error_code: u8,
    /// Whether it has passed the CRC, so that its answer can be protected.
    pub is_intact: bool,
    /// Whether the client waits for an answer that it has not been given. A copy of an earlier
    /// request wants none, since an error could overtake the real answer.
    pub wants_answer: bool,
}

impl Request {
    /// One that nothing vouches for.
    pub(super) fn refused(header: &Header, code: ReturnCode) -> Self {
        Self {
            id: header.message_id,
            client_id: header.client_id,
            session_id: header.session_id,
            interface_version: header.interface_version,
            error_code: code as u8,
            wants_answer: header.message_type == someip::REQUEST,
            ..Self::default()
        }
    }

    pub(super) fn of_unknown(header: &Header, knows_service: bool) -> Self {
        use ReturnCode::{UnknownMethod, UnknownService};
        Self::refused(header, if knows_service { UnknownMethod } else { UnknownService })
    }
}

/// What a service says of a message, a call or a channel. Act only on `sample.payload()`.
#[derive(Clone, Copy, Debug)]
#[must_use = "a report may end a call, or hold a request that waits for an answer"]
pub struct Report<'a> {
    /// What it is about.
    pub kind: ReportKind,
    /// The message ID.
    pub id: u32,
    /// The channel's place in the service, or [`NO_CHANNEL`].
    pub channel: u16,
    /// How that channel is doing. In a change, what it has changed to.
    pub health: Health,
    /// The call that has ended. Each is reported once: with an answer, an error reply or a timeout.
    pub call: Option<Handle>,
    /// An error reply's return code.
    pub return_code: u8,
    /// An error reply's payload, if a CRC has vouched for the reply.
    pub error_payload: Option<&'a [u8]>,
    /// Of a request, even of a damaged or an unknown one: what is needed to answer it.
    pub request: Request,
    /// The message and its verdict. It displays as a sentence, whatever the kind.
    pub sample: Sample<'a>,
}

impl<'a> Report<'a> {
    #[inline(always)]
    pub(super) fn on(message: &'a [u8]) -> Self {
        let (verdict, state) = (Verdict::default(), ChannelState::Disabled);
        Self {
            kind: ReportKind::Unknown,
            id: 0,
            channel: NO_CHANNEL,
            health: Health::UNSUPERVISED,
            call: None,
            return_code: 0,
            error_payload: None,
            request: Request::default(),
            sample: Sample { verdict, state, message: message.into() },
        }
    }

    pub(super) fn refuse(&mut self, status: Status, expected: usize, received: usize) {
        self.sample.verdict.refuse_unread(status, expected, received);
    }
}
