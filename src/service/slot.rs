//! One channel's state, and what events, requests and responses have in common.

use super::session::{self, Mark};
use super::{Datagram, Description, Direction, Report, ReportKind, ReturnCode, Role};
use crate::autosar::{Framing, Receiver};
use crate::channel::{Channel, Supervision};
use crate::sequence::counter::CounterRule;
use crate::supervision::{self, Metrics, Watched};
use crate::time::elapsed_ns;
use crate::wire::someip::{HEADER_LEN, Header, PROTOCOL_VERSION};
use crate::{Arrival, ChannelState, Error, Health, Liveness, Status, Verdict};

/// Room for the state of one channel.
#[derive(Debug)]
pub struct Slot(pub(super) Option<Lane>);

impl Slot {
    /// Room that holds nothing yet.
    pub const EMPTY: Self = Self(None);
}

/// A channel of a running service. Only events go through its receiver's counter check.
#[derive(Debug)]
pub(super) struct Lane {
    pub id: u32,
    pub role: Role,
    pub place: u16,
    pub covers_request_id: bool,
    /// For requests: the largest usable jump of the counter.
    pub longest_jump: u32,
    /// What the next event or request will carry.
    pub next: Mark,
    pub channel: Channel<Receiver, Supervision>,
    direction: Direction,
    interface_version: Option<u8>,
    period_ms: u16,
    timeout_ms: u16,
    /// When the last intact event came, in a profile that counts cycles.
    heard_ns: Option<i64>,
    /// What the last poll has told, and the first fall since then.
    told: Health,
    fall: Option<Health>,
}

fn nanoseconds(milliseconds: u16) -> u64 {
    u64::from(milliseconds) * 1_000_000
}

impl Lane {
    pub fn new(
        description: &Description,
        place: u16,
        source_id: u32,
        run: u32,
        now_ns: i64,
    ) -> Result<Self, Error> {
        let Description { id, role, direction, interface_version, .. } = *description;
        let config = description.config_for(source_id);
        let [period_ms, timeout_ms, first_timeout_ms] = description.times()?;
        let supervision = Supervision {
            timeout_ns: if role == Role::Response { 0 } else { nanoseconds(first_timeout_ms) },
            state_machine: description.state_machine.filter(|_| direction != Direction::Send),
            ..Supervision::NONE
        };
        let channel = Channel::new(Receiver::new(&config)?, supervision, now_ns)?;
        Ok(Self {
            id,
            role,
            place,
            covers_request_id: description.covers_request_id(),
            longest_jump: match config.max_delta_counter {
                0 => u32::MAX,
                delta => delta.saturating_add(config.profile.synchronizes().into()),
            },
            next: Mark {
                counter: config.profile.first_counter(),
                session_id: if role == Role::Event { 1 } else { session::first(run, id) },
            },
            told: channel.health(),
            channel,
            direction,
            interface_version,
            period_ms,
            timeout_ms: if role == Role::Response {
                description.call_timeout_ms()
            } else {
                timeout_ms
            },
            heard_ns: None,
            fall: None,
        })
    }

    pub fn sends(&self) -> bool {
        self.direction != Direction::Receive
    }

    pub fn receives(&self) -> bool {
        self.direction != Direction::Send
    }

    pub fn health(&self) -> Health {
        self.channel.health()
    }

    pub fn framing(&self) -> &Framing {
        self.channel.ends().framing()
    }

    pub fn rule(&self) -> CounterRule {
        self.channel.ends().rule()
    }

    /// How long a call waits for a response of this channel.
    pub fn call_timeout_ns(&self) -> u64 {
        nanoseconds(self.timeout_ms)
    }

    /// Adds the next event or request to a datagram, and gives what it carries.
    pub fn send_next(
        &mut self,
        client_id: u16,
        message_type: u8,
        payload: &[u8],
        to: &mut Datagram,
    ) -> Result<Mark, Error> {
        let mark @ Mark { counter, session_id } = self.next;
        let header = Header {
            message_id: self.id,
            client_id,
            session_id,
            protocol_version: PROTOCOL_VERSION,
            interface_version: self.interface_version.unwrap_or(1),
            message_type,
            ..Header::default()
        };
        to.add(header, payload, Some((self.framing(), counter)))?;
        let (counter, session_id) =
            (self.rule().ring.successor(counter), session::successor(session_id));
        self.next = Mark { counter, session_id };
        Ok(mark)
    }

    /// Looks at the watchdog. Gives the health before and after that, for [`Self::finish`].
    #[inline]
    pub fn look(&mut self, now_ns: i64) -> [Health; 2] {
        let before = self.health();
        self.channel.look(now_ns);
        [before, self.health()]
    }

    /// Checks all of a request or a response but its sequence. The error is the code to refuse it with.
    pub fn read(&self, header: &Header, report: &mut Report) -> Result<(), ReturnCode> {
        let verdict = &mut report.sample.verdict;
        if self.framing().read_into(report.sample.message.data, verdict) {
            return self.check_header(header, verdict);
        }
        Err(if verdict.crc_valid < 0 { ReturnCode::MalformedMessage } else { ReturnCode::E2e })
    }

    /// Takes a message that has passed the CRC.
    #[inline]
    fn check_header(&self, header: &Header, verdict: &mut Verdict) -> Result<(), ReturnCode> {
        // In profiles 1, 2, 11 and 22 the payload is all that is covered. SOME/IP's header is no data.
        let covered_header = (HEADER_LEN as u32).saturating_sub(verdict.payload_offset);
        verdict.payload_offset += covered_header;
        verdict.payload_len = verdict.payload_len.saturating_sub(covered_header);

        let Header { protocol_version, interface_version, message_type, .. } = *header;
        let (code, expected, received) = match self.interface_version {
            _ if protocol_version != PROTOCOL_VERSION => {
                (ReturnCode::WrongProtocolVersion, PROTOCOL_VERSION, protocol_version)
            }
            Some(ours) if ours != interface_version => {
                (ReturnCode::WrongInterfaceVersion, ours, interface_version)
            }
            _ if Role::of(message_type).is_none() => {
                (ReturnCode::WrongMessageType, self.role.message_type(), message_type)
            }
            _ => return Ok(()),
        };
        verdict.refuse(Status::MalformedHeader, expected.into(), received.into());
        Err(code)
    }

    pub fn take_event(&mut self, header: &Header, now_ns: i64, report: &mut Report) {
        let counts_cycles = self.period_ms != 0 && self.framing().profile().synchronizes();
        if counts_cycles {
            self.note_missed_cycles(now_ns);
        }
        let (message, verdict) = (report.sample.message, &mut report.sample.verdict);
        let arrival = Arrival { monotonic_ns: now_ns, ..Arrival::at(0) };
        self.channel.judge(Ok(message), arrival, None, verdict);
        if verdict.crc_valid == 1 {
            _ = self.check_header(header, verdict);
            self.heard_ns = counts_cycles.then_some(now_ns);
        }
        self.channel.observe(verdict, now_ns);
        report.kind = ReportKind::Event;
    }

    /// Profiles 1 and 2 expect to hear of each period that has ended without an event, by half a
    /// period's margin. More than the counter has values change nothing.
    #[cold]
    fn note_missed_cycles(&mut self, now_ns: i64) {
        let silence_ns = self.heard_ns.take().map_or(0, |heard_ns| elapsed_ns(heard_ns, now_ns));
        let period_ns = nanoseconds(self.period_ms);
        for _ in (1..=16).take_while(|cycle| cycle * period_ns + period_ns / 2 < silence_ns) {
            _ = self.channel.ends_mut().no_new_data();
        }
    }

    /// Counts what has happened since [`Self::look`], and keeps a fall for the poll.
    #[inline]
    pub fn finish(
        &mut self,
        [before, between]: [Health; 2],
        verdict: Option<&Verdict>,
        metrics: &[Metrics],
    ) -> Health {
        let after = self.health();
        if let Some(verdict) = verdict
            && let Some(mut recorder) = self.recorder(metrics)
        {
            recorder.record_in(after.state, verdict);
        }
        if before != between || between != after {
            self.note_changes([before, between, after], metrics);
        }
        after
    }

    #[cold]
    fn note_changes(&mut self, healths: [Health; 3], metrics: &[Metrics]) {
        let [before, between, after] = healths;
        if between != before {
            self.fall.get_or_insert(between);
        } else if after.state == ChannelState::Invalid && before.state != after.state {
            self.fall.get_or_insert(after);
        }
        // The first timeout is over once the sender has spoken, or has failed to.
        if before.liveness == Liveness::Waiting && after.liveness != Liveness::Waiting {
            self.channel.rules_mut().timeout_ns = nanoseconds(self.timeout_ms);
        }
        if let Some(mut recorder) = self.recorder(metrics) {
            let sender = Watched::AnySender.into();
            let report =
                supervision::Report { healths, timeout: None, is_violation: false, sender };
            report.changes().for_each(|change| recorder.record_status(change.kind));
            recorder.record_health(after);
        }
    }

    pub fn record_health(&self, metrics: &[Metrics]) {
        if let Some(mut recorder) = self.recorder(metrics) {
            recorder.record_health(self.health());
        }
    }

    #[inline]
    fn recorder<'m>(&self, metrics: &'m [Metrics]) -> Option<supervision::Recorder<'m>> {
        metrics.get(usize::from(self.place))?.recorder().ok()
    }

    /// The next change that no poll has told.
    pub fn news(&mut self) -> Option<Report<'static>> {
        let health = self.fall.take().or(Some(self.health()).filter(|&now| now != self.told))?;
        let before = core::mem::replace(&mut self.told, health);
        let mut report = self.report(ReportKind::Change, health);
        let verdict = &mut report.sample.verdict;
        let is_silent = matches!(health.liveness, Liveness::Silent | Liveness::NeverSpoke);
        if is_silent {
            (verdict.status, verdict.expected) = (Status::Timeout, nanoseconds(self.timeout_ms));
        } else if health.state == before.state {
            verdict.status = Status::LivenessChanged;
        } else {
            (verdict.status, verdict.expected, verdict.received) =
                (Status::StateChanged, before.state as u64, health.state as u64);
        }
        Some(report)
    }

    /// A report without a message.
    pub fn report(&self, kind: ReportKind, health: Health) -> Report<'static> {
        let mut report =
            Report { kind, id: self.id, channel: self.place, health, ..Report::on(&[]) };
        (report.sample.state, report.sample.verdict.crc_valid) = (health.state, -1);
        report
    }
}
