//! Hands a subscriber's inlet its inputs, and calls back. Every callback may end the subscriber or
//! write to the sample that is being filled, so neither is borrowed during one, and `stored` is
//! followed only once the turn has said that the subscriber lives.

use super::subscriber_state::{Checker, Stored, nros_safety_subscriber_config};
use super::verdict;
use crate::channel::inlet::{Input, refuse_if_held_up};
use crate::ffi::prelude::*;
use crate::supervision::Report;

/// Hands the inlet an input in a turn of its own, writes the verdict, and gives the new health.
#[cfg_attr(feature = "std", inline(always))]
pub(crate) unsafe fn handle(
    stored: *const Stored,
    input: Input,
    verdict: *mut Verdict,
) -> Result<Health, Error> {
    let patience = if matches!(input, Input::Look) { Patience::None } else { Patience::Endless };
    let life = Life::default();
    let turn = life.take(&raw const (*stored).checker, patience)?;
    let step = Step { stored, turn, input, times: (0, 0), verdict };
    if (*stored).config.type_check.is_some() {
        rarely();
        return Step { ..step }.check_type();
    }
    step.timed()?.pass(None)
}

/// An input that has its turn.
struct Step<'a> {
    stored: *const Stored,
    turn: Turn<'a, Checker>,
    input: Input<'a>,
    times: (i64, i64),
    verdict: *mut Verdict,
}

impl Step<'_> {
    #[inline(always)]
    unsafe fn timed(mut self) -> Result<Self, Error> {
        let (clocks, life) = (self.turn.get()?.inlet.clocks(&self.input), self.turn.life);
        let clock = (*self.stored).config.clock;
        let is_exact = || self.turn.get().is_ok_and(|it| it.inlet.channel.ends().checks_age());
        let times = clocks.read(|| clock.read_both(life, is_exact), || clock.monotonic_ns());
        Ok(Self { times, ..self })
    }

    #[inline(never)]
    unsafe fn check_type(mut self) -> Result<Health, Error> {
        let nros_safety_subscriber_config { type_check, context, .. } = (*self.stored).config;
        let mut ask = |it: &[u8]| type_check.is_none_or(|f| f(context, it.as_ptr(), it.len()) == 1);
        let (verdict, mut own, mut is_shown) = (self.verdict, Verdict::default(), false);
        let mut type_check: &mut dyn FnMut(&[u8]) -> bool = &mut ask;
        // On a host the check may end the receiver, so it runs outside it, and before the clocks.
        let mut refuse = |_: &[u8]| false;
        if let (true, Input::Message(Ok(message), _)) = (cfg!(feature = "std"), self.input) {
            let receiver = self.turn.get()?.inlet.channel.ends_mut();
            receiver.inlined(|it| is_shown = it.preview(message, &mut own));
            if is_shown && message.data.get(own.payload_range()).is_some_and(type_check) {
                return self.timed()?.pass(Some(&own));
            }
            type_check = &mut refuse;
        }
        self.verdict = verdict::clear(&mut own);
        self.timed()?.finish(Some(type_check)).inspect(|_| verdict.write(own))
    }

    #[inline(always)]
    unsafe fn pass(mut self, preview: Option<&Verdict>) -> Result<Health, Error> {
        let (inlet, verdict) = (&mut self.turn.get()?.inlet, verdict::clear(self.verdict));
        let rest = inlet.pass(
            self.input,
            self.times,
            verdict,
            #[inline(always)]
            |lent, message, arrival, verdict| match cfg!(feature = "std") {
                true => lent.inlined(
                    #[inline(always)]
                    |it| it.recheck(message, preview, arrival, None, verdict),
                ),
                false => lent.validate_arrival(message, arrival, None, verdict),
            },
        );
        match rest {
            Some(input) => Step { input, ..self }.finish(None),
            None => Ok((*self.stored).glance.update(inlet)),
        }
    }

    /// Takes everything but a healthy message.
    #[cold]
    #[inline(never)]
    unsafe fn finish(mut self, mut type_check: TypeCheck) -> Result<Health, Error> {
        loop {
            let (inlet, mut report) = (&mut self.turn.get()?.inlet, None);
            let (has_check, limit_ns) = (type_check.is_some(), inlet.channel.rules().timeout_ns);
            let verdict = &mut *self.verdict;
            inlet.handle(&self.input, self.times, type_check.take(), verdict, &mut report);
            let (health, mut kept) = ((*self.stored).glance.update(inlet), *verdict);
            let has_called = report.map_or(has_check, |report| self.tell(&report, &kept).is_ok());
            let now_ns = || (*self.stored).config.clock.monotonic_ns();
            let limit_ns = if has_called && self.turn.life.check().is_ok() { limit_ns } else { 0 };
            let late_ns = refuse_if_held_up(&mut kept, limit_ns, self.times.1, now_ns);
            *self.verdict = kept;
            let Some(late_ns) = late_ns else { return Ok(health) };
            (self.input, self.times) = (Input::Checked, (0, late_ns));
        }
    }

    unsafe fn tell(&mut self, report: &Report, verdict: &Verdict) -> Result<(), Error> {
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
