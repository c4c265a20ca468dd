//! What a subscriber does with each verdict: count it, report it, and judge the channel by it.

use crate::supervision::{
    ChannelState, Event, EventSink, Liveness, Recorder, StateMachine, Watchdog,
};
use crate::time::Clock;
use crate::{Status, Verdict};

/// How a subscriber's channel is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Health {
    /// What the watchdog says.
    pub liveness: Liveness,
    /// What the state machine says.
    pub state: ChannelState,
}

#[derive(Debug)]
pub(super) struct Supervisor<'m, E> {
    pub recorder: Recorder<'m>,
    pub events: E,
    pub watchdog: Option<Watchdog>,
    pub state_machine: Option<StateMachine>,
    /// Whether the present silence has been reported.
    pub timed_out: bool,
}

impl<'m, E: EventSink<'m>> Supervisor<'m, E> {
    #[inline(always)]
    pub fn observe(&mut self, verdict: &Verdict, clock: &impl Clock) -> ChannelState {
        if self.watchdog.is_some() {
            // A message that ends a silence must not hide it from an application that never polls.
            let now_ns = clock.monotonic_ns();
            self.watch(now_ns);
            if self.watchdog.as_mut().is_some_and(|watchdog| watchdog.feed(verdict, now_ns)) {
                self.timed_out = false;
            }
        }
        // Until the watched sender is back, nobody else's messages make the channel valid.
        let state = match &mut self.state_machine {
            Some(machine) if self.timed_out => machine.state(),
            Some(machine) => machine.step(verdict),
            None => ChannelState::Disabled,
        };
        self.report(verdict, verdict.is_usable() && !state.allows_use());
        state
    }

    pub fn health(&mut self, clock: &impl Clock) -> Health {
        let liveness = if self.watchdog.is_some() {
            self.watch(clock.monotonic_ns())
        } else {
            Liveness::Unwatched
        };
        Health {
            liveness,
            state: self.state_machine.as_ref().map_or(ChannelState::Disabled, StateMachine::state),
        }
    }

    /// Reports what no message's verdict says.
    #[cold]
    pub fn report_fault(&mut self, status: Status, expected: u64, received: u64) {
        self.report(
            &Verdict::from_check(|verdict| verdict.refuse(status, expected, received)),
            false,
        );
    }

    #[inline(always)]
    fn report(&mut self, verdict: &Verdict, withheld: bool) {
        let topic = self.recorder.metrics().topic();
        let dropped =
            verdict.status.is_violation() && !self.events.report(|| Event::new(topic, verdict));
        self.recorder.record_with(verdict, withheld, dropped);
    }

    #[inline(always)]
    fn watch(&mut self, now_ns: i64) -> Liveness {
        let Some(watchdog) = &self.watchdog else {
            return Liveness::Unwatched;
        };
        let liveness = watchdog.check(now_ns);
        if matches!(liveness, Liveness::Silent | Liveness::NeverSpoke) && !self.timed_out {
            self.timed_out = true;
            if let Some(machine) = &mut self.state_machine {
                machine.invalidate();
            }
            self.report_fault(Status::Timeout, watchdog.timeout_ns(), watchdog.silence_ns(now_ns));
        }
        liveness
    }
}
