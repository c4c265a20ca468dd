//! Hands a subscriber's inlet its inputs, and calls back. Every callback may end the subscriber or
//! write to the sample that is being filled, so neither is borrowed during one, and `stored` is
//! followed only once the turn has said that the subscriber lives.

use super::subscriber_state::{Checker, Stored, nros_safety_subscriber_config};
use super::{lent::Format, verdict};
use crate::channel::Recheck;
use crate::channel::inlet::{Clocks, Input, refuse_if_held_up};
use crate::{ffi::prelude::*, supervision::Report};

/// A call that has its turn. Its methods write a verdict to `out`, and give the new health.
pub(super) struct Step<'a> {
    pub stored: *const Stored,
    pub turn: Turn<'a, Checker>,
    pub times: (i64, i64),
    pub out: *mut Verdict,
}

impl Step<'_> {
    #[inline(always)]
    pub unsafe fn timed(mut self, input: &Input) -> Result<Self> {
        let clocks = self.turn.get()?.inlet.clocks(input);
        Ok(self.read(clocks))
    }

    #[inline(always)]
    pub unsafe fn read(mut self, clocks: Clocks) -> Self {
        let (clock, life) = ((*self.stored).config.clock, self.turn.life);
        let is_exact = || self.turn.get().is_ok_and(|it| it.inlet.channel.ends().checks_age());
        let times = clocks.read(|| clock.read_both(life, is_exact), || clock.monotonic_ns());
        Self { times, ..self }
    }

    #[inline(never)]
    pub unsafe fn check_type<S: Format>(mut self, input: Input) -> Result<Health> {
        let nros_safety_subscriber_config { type_check, context, .. } = (*self.stored).config;
        let mut ask = |it: &[u8]| type_check.is_none_or(|f| f(context, it.as_ptr(), it.len()) == 1);
        let (out, mut own, mut refuse) = (self.out, Verdict::default(), |_: &[u8]| false);
        let mut type_check: &mut dyn FnMut(&[u8]) -> bool = &mut ask;
        // On a host the check may end the receiver, so it runs outside it, and before the clocks.
        if let (true, Input::Message(Ok(message), _)) = (cfg!(feature = "std"), input) {
            let receiver = self.turn.get()?.inlet.channel.ends_mut().format::<S>();
            let is_shown = receiver.is_some_and(|it| it.preview(message, &mut own));
            if is_shown && message.data.get(own.payload_range()).is_some_and(type_check) {
                return self.timed(&input)?.pass::<S>(input, Some(&own));
            }
            type_check = &mut refuse;
        }
        self.out = verdict::clear(&mut own);
        self.timed(&input)?.finish(input, Some(type_check)).inspect(|_| out.write(own))
    }

    #[inline(always)]
    pub unsafe fn pass<S: Format>(
        mut self,
        input: Input,
        seen: Option<&Verdict>,
    ) -> Result<Health> {
        let (inlet, verdict) = (&mut self.turn.get()?.inlet, verdict::clear(self.out));
        match inlet.pass_as(input, self.times, seen, verdict, |lent| lent.format::<S>()) {
            Some(rest) => Self { ..self }.finish(rest, None),
            None => Ok((*self.stored).glance.update(inlet)),
        }
    }

    /// Takes everything but a healthy message.
    #[cold]
    #[inline(never)]
    pub unsafe fn finish(mut self, mut input: Input, mut check: TypeCheck) -> Result<Health> {
        loop {
            let (inlet, mut report) = (&mut self.turn.get()?.inlet, None);
            let (has_check, limit_ns) = (check.is_some(), inlet.channel.rules().timeout_ns);
            inlet.handle(&input, self.times, check.take(), &mut *self.out, &mut report);
            let (health, mut kept) = ((*self.stored).glance.update(inlet), *self.out);
            let has_called = report.map_or(has_check, |report| self.tell(&report, &kept).is_ok());
            let now_ns = || (*self.stored).config.clock.monotonic_ns();
            let limit_ns = if has_called && self.turn.life.check().is_ok() { limit_ns } else { 0 };
            let late_ns = refuse_if_held_up(&mut kept, limit_ns, self.times.1, now_ns);
            *self.out = kept;
            let Some(late_ns) = late_ns else { return Ok(health) };
            (input, self.times) = (Input::Checked, (0, late_ns));
        }
    }

    unsafe fn tell(&mut self, report: &Report, verdict: &Verdict) -> Result {
        let nros_safety_subscriber_config { clock, on_event, context, .. } = (*self.stored).config;
        let is_heard = on_event.is_some() || self.turn.get()?.log.is_some();
        let now_ns = if is_heard { clock.now_ns() } else { 0 };
        let Checker { inlet, log } = self.turn.get()?;
        log.iter_mut().for_each(|log| inlet.tell(report, verdict, || now_ns, log));
        let Some(on_event) = on_event else { return Ok(()) };
        // A copy, so that the event outlasts a subscriber that its callback ends.
        let topic = *inlet.recorder.metrics().topic();
        for notice in report.notices() {
            let event = report.event(notice, verdict, &topic, now_ns);
            self.turn.life.check().map(|()| on_event(context, (&raw const event).cast()))?;
        }
        Ok(())
    }
}
