//! The library's receiver, watchdog and state machine for one sender on a network.

use super::calls::Calls;
use crate::capture::{Message, SomeipHeader};
use crate::channel_file::{Address, Channel, Protection};
use nros_safety::bus::tables::Row;
use nros_safety::supervision::{StateMachine, Watchdog, Watched};
use nros_safety::{ChannelState, Health, Liveness, Status, Verdict, autosar, frame};

const CHECKED: &str = "the channel has been checked";
const MS_NS: i64 = 1_000_000;

pub struct Follower {
    receiver: Receiver,
    /// Responses have none: each call has its own time.
    watchdog: Option<Watchdog>,
    timeout_ms: u16,
    machine: Option<StateMachine>,
}

enum Receiver {
    Someip(autosar::Receiver),
    Responses(Calls),
    Frames(Box<frame::Receiver<'static>>),
}

fn watchdog(timeout_ms: u16, now_ms: i64) -> Option<Watchdog> {
    Watchdog::new(u64::from(timeout_ms) * MS_NS as u64, Watched::AnySender, ns(now_ms)).ok()
}

fn ns(time_ms: i64) -> i64 {
    time_ms.saturating_mul(MS_NS)
}

impl Follower {
    pub fn new(channel: &Channel, row: &Row, now_ms: i64) -> Self {
        let receiver = match (&channel.protection, channel.address) {
            (Protection::Profile(config), Address::Someip { is_response: true, .. }) => {
                Receiver::Responses(Calls::new(config))
            }
            (Protection::Profile(config), address) => {
                let mut config = *config;
                // A server takes a request whatever became of those before it.
                if address.is_method() && config.max_delta_counter == 0 {
                    config.max_delta_counter = config.profile.top_counter() / 2;
                }
                Receiver::Someip(autosar::Receiver::new(&config).expect(CHECKED))
            }
            (Protection::Frame(framed), _) => {
                Receiver::Frames(frame::Receiver::new(&framed.config()).expect(CHECKED).into())
            }
            (Protection::Custom(_), _) => unreachable!("only CAN has custom layouts"),
        };
        let is_watched = !matches!(receiver, Receiver::Responses(_));
        let machine = channel.options.state_machine.as_ref().map(StateMachine::new);
        Self {
            receiver,
            watchdog: watchdog(row.first_timeout_ms, now_ms).filter(|_| is_watched),
            timeout_ms: row.timeout_ms,
            machine: machine.transpose().expect(CHECKED),
        }
    }

    pub fn calls(&mut self) -> Option<&mut Calls> {
        if let Receiver::Responses(calls) = &mut self.receiver { Some(calls) } else { None }
    }

    /// `now_ms` is for the watchdog. A frame's stamp is held against the capture's own time.
    pub fn receive(&mut self, message: &Message, arrival_us: i64, now_ms: i64) -> Verdict {
        let verdict = match &mut self.receiver {
            Receiver::Someip(receiver) => receiver.validate(message.bytes),
            Receiver::Frames(receiver) => {
                receiver.validate(message.bytes, arrival_us.saturating_mul(1_000))
            }
            Receiver::Responses(calls) => {
                let header = SomeipHeader::read(message.bytes).expect("it came by its header");
                let mut verdict = calls.answer(&header, message.bytes);
                let is_bare = message.bytes.len() == SomeipHeader::LEN
                    || verdict.status == Status::HeaderTooShort;
                if header.is_error() && is_bare {
                    verdict.status = Status::Unprotected;
                }
                verdict
            }
        };
        if verdict.is_usable() && self.watchdog.is_some() {
            // From the first usable message on, the shorter timeout holds.
            self.watchdog = watchdog(self.timeout_ms, now_ms);
            self.watchdog.iter_mut().for_each(|watchdog| _ = watchdog.feed(&verdict, ns(now_ms)));
        }
        self.machine.iter_mut().for_each(|machine| _ = machine.step(&verdict));
        verdict
    }

    pub fn health(&mut self, now_ms: i64) -> Health {
        let liveness = self.watchdog.as_ref().map_or(Liveness::Unwatched, |w| w.check(ns(now_ms)));
        if matches!(liveness, Liveness::Silent | Liveness::NeverSpoke) {
            self.machine.iter_mut().for_each(StateMachine::invalidate);
        }
        let state = self.machine.as_ref().map_or(ChannelState::Disabled, StateMachine::state);
        Health { liveness, state }
    }
}
