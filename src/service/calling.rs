//! The client: calls in flight, and the response that ends each.

use super::session::Mark;
use super::slot::{Lane, Slot};
use super::{Datagram, Report, ReportKind, ReturnCode, Role, Service, Setup, find, lanes, sending};
use crate::error::require;
use crate::supervision::Metrics;
use crate::time::{TIME_UNKNOWN, checked_duration};
use crate::wire::someip::{self, Header};
use crate::{AutosarStatus, CheckStatus, Error, Hint, Status};
use core::num::NonZeroU64;

/// Names one call. No other call of the service has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub NonZeroU64);

/// Room for one call in flight.
#[derive(Clone, Copy, Debug)]
pub struct Call(Option<Open>);

/// 32 bytes, since a loop over another size can make the smallest cores divide.
#[derive(Clone, Copy, Debug)]
struct Open {
    handle: Handle,
    /// The place of the method's responses.
    channel: u16,
    session_id: u16,
    counter: u32,
    made_ns: i64,
    timeout_ns: u64,
}

impl Open {
    /// A call that is made in the middle of a poll is a little later than that poll's time. More than
    /// a timeout is a clock that has failed.
    fn is_overdue(&self, now_ns: i64) -> bool {
        now_ns == TIME_UNKNOWN || now_ns.abs_diff(self.made_ns) > self.timeout_ns
    }
}

impl Call {
    /// Room that holds nothing yet.
    pub const EMPTY: Self = Self(None);

    /// Ends the call if its time is up.
    pub(super) fn expire(
        &mut self,
        slots: &mut [Slot],
        metrics: &[Metrics],
        now_ns: i64,
    ) -> Option<Report<'static>> {
        let call = self.0.take_if(|call| call.is_overdue(now_ns))?;
        let lane = lanes(slots, call.channel.into()).next()?;
        let mut report = lane.report(ReportKind::Timeout, lane.health());
        let verdict = &mut report.sample.verdict;
        let waited_ns =
            if now_ns > call.made_ns { now_ns.abs_diff(call.made_ns) } else { u64::MAX };
        verdict.conclude(Status::Timeout, CheckStatus::NoNewData);
        (verdict.expected, verdict.received) = (call.timeout_ns, waited_ns);
        let healths = lane.look(now_ns);
        report.sample.state = lane.channel.observe(verdict, now_ns);
        report.health = lane.finish(healths, Some(verdict), metrics);
        Some(Report { call: Some(call.handle), ..report })
    }
}

impl Service<'_> {
    /// Adds a request to a datagram, and gives the handle that the call's one last report will have.
    /// A method without responses has none. A timeout of 0 is that of the method's responses.
    /// A refused call uses no counter.
    pub fn call(
        &mut self,
        id: u32,
        payload: &[u8],
        timeout_ns: u64,
        now_ns: i64,
        to: &mut Datagram,
    ) -> Result<Option<Handle>, Error> {
        checked_duration(timeout_ns, Error::BadTimeoutNs)?;
        let client_id = self.setup.client_id;
        let responses = find(self.slots, id, Role::Response)
            .map(|lane| (lane.receives(), lane.place, lane.call_timeout_ns()));
        let requests = sending(self.slots, id, Role::Request)?;
        let Some((is_received, channel, default_ns)) = responses else {
            return requests
                .send_next(client_id, someip::REQUEST_NO_RETURN, payload, to)
                .map(|_| None);
        };
        require(is_received, Error::UnknownId)?;
        require(now_ns != TIME_UNKNOWN, Error::ClockFailed)?;

        // Once the sessions have come round, two open calls could take each other's answers.
        let mut open = self.setup.calls.iter().filter_map(|call| call.0.as_ref());
        let next = (channel, requests.next.session_id);
        let is_free = open.all(|call| (call.channel, call.session_id) != next);
        let room = self.setup.calls.iter_mut().find(|call| is_free && call.0.is_none());
        let room = room.ok_or(Error::TooManyCalls)?;

        let Mark { counter, session_id } =
            requests.send_next(client_id, someip::REQUEST, payload, to)?;
        let handle =
            Handle(NonZeroU64::new(self.last_handle.wrapping_add(1)).unwrap_or(NonZeroU64::MIN));
        self.last_handle = handle.0.get();
        let timeout_ns = if timeout_ns == 0 { default_ns } else { timeout_ns };
        room.0 = Some(Open { handle, channel, session_id, counter, made_ns: now_ns, timeout_ns });
        Ok(Some(handle))
    }
}

/// Takes a response. Its request ID must be the call's, and so must a method profile's source ID
/// and counter. One of the two is always under the CRC.
pub(super) fn take(
    lane: &mut Lane,
    setup: &mut Setup,
    header: &Header,
    now_ns: i64,
    report: &mut Report,
) {
    report.kind = ReportKind::StrayResponse;
    let is_intact = lane.read(header, report).is_ok();
    let (message, verdict) = (report.sample.message.data, &mut report.sample.verdict);
    // Nothing vouches for an error reply without protection, but all that it can do is fail a call.
    if !is_intact && verdict.hint != Hint::ErrorReply {
        lane.channel.observe(verdict, now_ns);
        return;
    }
    let is_answered = |call: &mut Open| {
        (call.channel, setup.client_id, call.session_id)
            == (lane.place, header.client_id, header.session_id)
            && (!is_intact || !verdict.has_method || verdict.counter == call.counter.into())
            && !call.is_overdue(now_ns)
    };
    let Some(call) = setup.calls.iter_mut().find_map(|call| call.0.take_if(is_answered)) else {
        if is_intact {
            verdict.refuse_stray_response();
        }
        return;
    };
    (report.kind, report.call) = (ReportKind::Answer, Some(call.handle));
    if is_intact {
        verdict.autosar_status = AutosarStatus::Ok;
        verdict.conclude(Status::Ok, CheckStatus::Ok);
    }
    lane.channel.observe(verdict, now_ns);
    if header.is_error() {
        // No error has the code of success, but damage can give it one where no CRC covers it.
        let code = header.return_code.max(ReturnCode::NotOk as u8);
        (report.kind, report.return_code) = (ReportKind::ErrorReply, code);
        report.error_payload = verdict.payload(message);
        if is_intact {
            verdict.refuse_error_reply(Status::WrongMethod, header.return_code);
        }
    }
}
