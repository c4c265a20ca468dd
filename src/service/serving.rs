//! The server: requests, and the responses to them.

use super::clients::{self, Key, Limits};
use super::session::Mark;
use super::slot::Lane;
use super::{Datagram, Report, ReportKind, Request, ReturnCode, Role, Service, Setup, sending};
use crate::autosar::{MessageResult, Method};
use crate::error::require;
use crate::time::TIME_UNKNOWN;
use crate::wire::someip::{self, Header};
use crate::{AutosarStatus, CheckStatus, Error, Hint, Status, Verdict};

impl Service<'_> {
    /// Adds the response to a request to a datagram, once. With a return code other than 0 it is an
    /// error reply, the only kind that a request which is not usable can get. If the request is not
    /// intact, the reply has neither protection nor payload: nothing is known of who asked.
    pub fn respond(
        &mut self,
        request: &mut Request,
        return_code: u8,
        payload: &[u8],
        to: &mut Datagram,
    ) -> Result<(), Error> {
        require(request.wants_answer, Error::NoAnswerWanted)?;
        let is_usable = request.is_intact && request.error_code == 0;
        require(is_usable || return_code != 0, Error::NotAUsableRequest)?;
        let header = Header {
            message_id: request.id,
            length: 0,
            client_id: request.client_id,
            session_id: request.session_id,
            protocol_version: someip::PROTOCOL_VERSION,
            interface_version: request.interface_version,
            message_type: if return_code == 0 { someip::RESPONSE } else { someip::ERROR },
            return_code,
        };
        match sending(self.slots, request.id, Role::Response) {
            Ok(lane) if request.is_intact => {
                let mut framing = *lane.framing();
                if framing.profile().layout.has_method {
                    framing.set_method(Method::response(request.source_id, MessageResult::Ok))?;
                }
                to.add(header, payload, Some((&framing, request.counter)))?;
            }
            Err(error) if return_code == 0 => return Err(error),
            _ => to.add(header, &[], None)?,
        }
        request.wants_answer = false;
        Ok(())
    }
}

/// Takes a request.
pub(super) fn take(
    lane: &mut Lane,
    setup: &mut Setup,
    header: &Header,
    now_ns: i64,
    report: &mut Report,
) {
    report.kind = ReportKind::Request;
    let read = lane.read(header, report);
    let verdict = &mut report.sample.verdict;
    if read.is_ok() && now_ns != TIME_UNKNOWN {
        judge(lane, setup, header, now_ns, verdict);
    }
    let is_released = lane.channel.observe(verdict, now_ns).allows_use() && verdict.is_usable();
    let code = match (read, verdict.status) {
        (Err(code), _) => return report.request = Request::refused(header, code),
        _ if is_released => ReturnCode::Ok,
        (_, Status::Duplicate) => ReturnCode::E2eRepeated,
        (_, Status::OutOfOrder | Status::WrongSequence) => ReturnCode::E2eWrongSequence,
        (_, Status::TooManySources | Status::NotChecked) => ReturnCode::NotReady,
        _ => ReturnCode::E2e,
    };
    let request = Request::refused(header, code);
    report.request = Request {
        source_id: verdict.source_id,
        counter: verdict.counter as u32,
        is_intact: true,
        wants_answer: request.wants_answer && code != ReturnCode::E2eRepeated,
        ..request
    };
}

/// Finds an intact request's place among its client's. Only what the CRC covers names the client.
fn judge(lane: &Lane, setup: &mut Setup, header: &Header, now_ns: i64, verdict: &mut Verdict) {
    let (client_id, session_id) =
        if lane.covers_request_id { (header.client_id, header.session_id) } else { (0, 0) };
    if !verdict.has_method {
        verdict.source_id = client_id.into();
    }
    let key = Key { channel: lane.place, client_id, source_id: verdict.source_id };
    let mark = Mark { counter: verdict.counter as u32, session_id };
    let limits = Limits {
        ring: lane.rule().ring,
        longest_jump: lane.longest_jump,
        longest_delay_ns: setup.longest_delay_ns,
    };
    let Some((status, due, gap)) = clients::judge(setup.clients, (key, mark), &limits, now_ns)
    else {
        return verdict.refuse(Status::TooManySources, setup.clients.len() as u64, 0);
    };
    (verdict.gap, verdict.autosar_status) = match status {
        Status::Ok | Status::Restarted => (0, AutosarStatus::Ok),
        Status::SequenceGap => (gap.into(), AutosarStatus::OkSomeLost),
        Status::Duplicate => (0, AutosarStatus::Repeated),
        _ => (0, AutosarStatus::WrongSequence),
    };
    match status {
        Status::Ok => verdict.conclude(status, CheckStatus::Ok),
        Status::SequenceGap | Status::Restarted => {
            verdict.off_sequence(status, CheckStatus::Ok, due.into());
        }
        _ => verdict.refuse_sequence(status, due.into(), false),
    }
    if status == Status::OutOfOrder {
        verdict.hint = Hint::Overtaken;
    }
}
