//! One client's calls of a method. A response is held against its request, and not against the
//! response before it: those may come in any order, and a server may count for all of its clients.

use crate::capture::SomeipHeader;
use nros_safety::autosar::{Config, MessageResult, Method, Receiver};
use nros_safety::{CheckStatus, Status, Verdict};
use std::collections::VecDeque;

const MOST_OPEN: usize = 1_024;
const MOST_ANSWERED: usize = 64;
const SOURCE_ID: u64 = 0x0fff_ffff;

pub struct Call {
    pub session_id: u16,
    pub counter: u64,
    pub source_id: u32,
    /// The request's record.
    pub line: u64,
    pub due_ms: i64,
}

pub struct Calls {
    receiver: Receiver,
    /// The oldest first.
    open: VecDeque<Call>,
    /// The session ID and the counter of the newest responses.
    answered: VecDeque<(u16, u64)>,
}

impl Calls {
    pub fn new(config: &Config) -> Self {
        let receiver = Receiver::new(config).expect("the channel has been checked");
        Self { receiver, open: VecDeque::new(), answered: VecDeque::new() }
    }

    pub fn open(&mut self, call: Call) {
        self.answered.retain(|&(session_id, _)| session_id != call.session_id);
        if self.open.len() == MOST_OPEN {
            self.open.pop_front();
        }
        self.open.push_back(call);
    }

    pub fn next_due_ms(&self) -> Option<i64> {
        self.open.front().map(|call| call.due_ms)
    }

    pub fn give_up_oldest(&mut self) -> Option<Call> {
        self.open.pop_front()
    }

    pub fn answer(&mut self, header: &SomeipHeader, message: &[u8]) -> Verdict {
        let mut verdict = self.receiver.validate(message);
        // Any client's response is intact. Whether it is this one's, only its request can tell.
        if verdict.status == Status::WrongMethod {
            let source_id = (verdict.received & SOURCE_ID) as u32;
            _ = self.receiver.set_method(Method::response(source_id, MessageResult::Ok));
            verdict = self.receiver.validate(message);
        }
        // Without session IDs, only the counter tells the calls apart.
        let has_session = |call: &Call| call.session_id == header.session_id;
        let exact =
            self.open.iter().position(|call| has_session(call) && call.counter == verdict.counter);
        let place = exact.or_else(|| self.open.iter().position(has_session));
        let call = place.and_then(|place| self.open.remove(place));
        if verdict.check_status == CheckStatus::Error {
            return verdict;
        }
        let (counter, answer) = (verdict.counter, (header.session_id, verdict.counter));
        // A short counter comes round again, which only a session ID would show.
        let remembered = if header.session_id == 0 { 1 } else { MOST_ANSWERED };
        let (status, check_status, expected, received) = match call {
            Some(call) if verdict.has_method && call.source_id != verdict.source_id => (
                Status::WrongMethod,
                CheckStatus::Error,
                call.source_id.into(),
                verdict.source_id.into(),
            ),
            Some(call) if verdict.has_method && call.counter != counter => {
                (Status::WrongSequence, CheckStatus::WrongSequence, call.counter, counter)
            }
            None if self.answered.contains(&answer) => {
                (Status::Duplicate, CheckStatus::Repeated, counter, counter)
            }
            _ => (Status::Ok, CheckStatus::Ok, counter, counter),
        };
        self.answered.push_front(answer);
        self.answered.truncate(remembered);
        Verdict { status, check_status, expected, received, gap: 0, ..verdict }
    }
}

/// In the place of the library's sentence, where that would not name the cause.
pub fn cause(verdict: &Verdict, header: &SomeipHeader) -> Option<String> {
    let Verdict { expected, received, .. } = *verdict;
    let text = match verdict.status {
        Status::Unprotected => {
            format!("the server replied {} without an E2E header", return_code(header))
        }
        Status::WrongSequence => {
            format!("the response has counter {received}, but its request had {expected}")
        }
        Status::WrongMethod if expected <= SOURCE_ID => {
            format!("the response is for source ID {received:#X}, but {expected:#X} has called")
        }
        _ => return None,
    };
    Some(format!("{}: {text}", verdict.status.name()))
}

pub fn return_code(header: &SomeipHeader) -> String {
    const NAMES: [&str; 16] = [
        "an error",
        "E_NOT_OK",
        "E_UNKNOWN_SERVICE",
        "E_UNKNOWN_METHOD",
        "E_NOT_READY",
        "E_NOT_REACHABLE",
        "E_TIMEOUT",
        "E_WRONG_PROTOCOL_VERSION",
        "E_WRONG_INTERFACE_VERSION",
        "E_MALFORMED_MESSAGE",
        "E_WRONG_MESSAGE_TYPE",
        "E_E2E_REPEATED",
        "E_E2E_WRONG_SEQUENCE",
        "E_E2E",
        "E_E2E_NOT_AVAILABLE",
        "E_E2E_NO_NEW_DATA",
    ];
    let name = NAMES.get(usize::from(header.return_code)).unwrap_or(&NAMES[0]);
    format!("{name} (return code {:#04X})", header.return_code)
}
