//! Hands a subscriber's inlet its inputs, and calls back. Every callback may end the subscriber or
//! write to the sample that is being filled, so neither is borrowed during one, and `stored` is
//! followed only once the turn has said that the subscriber lives.

use super::subscriber_state::{Checker, Stored, nros_safety_subscriber_config};
use super::verdict;
use crate::channel::inlet::Input;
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
    let mut turn = life.take(&raw const (*stored).checker, patience)?;
    let (clocks, clock) = (turn.get()?.inlet.clocks(&input), (*stored).config.clock);
    let is_exact = || turn.get().is_ok_and(|it| it.inlet.channel.ends().checks_age());
    let times = clocks.read(|| clock.read_both(&life, is_exact), || clock.monotonic_ns());
    let step = Step { stored, turn, input, times, verdict };
    if life.check().map(|()| (*stored).config.type_check)?.is_some() {
        rarely();
        return Step { ..step }.check_type();
    }
    step.pass(None)
}

/// An input that has its turn and its times.
struct Step<'a> {
    stored: *const Stored,
    turn: Turn<'a, Checker>,
    input: Input<'a>,
    times: (i64, i64),
    verdict: *mut Verdict,
}

impl Step<'_> {
    #[inline(never)]
    unsafe fn check_type(mut self) -> Result<Health, Error> {
        let nros_safety_subscriber_config { type_check, context, .. } = (*self.stored).config;
        let mut ask = |it: &[u8]| type_check.is_none_or(|f| f(context, it.as_ptr(), it.len()) == 1);
        let (verdict, mut own, mut is_shown) = (self.verdict, Verdict::default(), false);
        let mut type_check: &mut dyn FnMut(&[u8]) -> bool = &mut ask;
        // On a host the check may end the receiver, so it runs outside it.
        let mut refuse = |_: &[u8]| false;
        if let (true, Input::Message(Ok(message), _)) = (cfg!(feature = "std"), self.input) {
            let receiver = self.turn.get()?.inlet.channel.ends_mut();
            receiver.inlined(|it| is_shown = it.preview(message, &mut own));
            if is_shown && message.data.get(own.payload_range()).is_some_and(type_check) {
                return self.pass(Some(&own));
            }
            type_check = &mut refuse;
        }
        self.verdict = verdict::clear(&mut own);
        self.finish(Some(type_check)).inspect(|_| verdict.write(own))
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
    unsafe fn finish(mut self, type_check: TypeCheck) -> Result<Health, Error> {
        let (inlet, mut report) = (&mut self.turn.get()?.inlet, None);
        inlet.handle(&self.input, self.times, type_check, &mut *self.verdict, &mut report);
        let health = (*self.stored).glance.update(inlet);
        if let Some(report) = &report {
            let kept = *self.verdict;
            _ = self.tell(report, &kept);
            *self.verdict = kept;
        }
        Ok(health)
    }

    unsafe fn tell(&mut self, report: &Report, verdict: &Verdict) -> Result<(), Error> {
        let nros_safety_subscriber_config { clock, on_event, context, .. } = (*self.stored).config;
        let is_heard = on_event.is_some() || self.turn.get()?.log.is_some();
        let now_ns = if is_heard { clock.now_ns() } else { 0 };
        let Checker { inlet, log } = self.turn.get()?;
        log.iter_mut().for_each(|log| inlet.tell(report, verdict, || now_ns, log));
        let Some(on_event) = on_event else { return Ok(()) };
        for notice in report.notices() {
            let topic = self.turn.get()?.inlet.recorder.metrics().topic();
            on_event(context, &report.event(notice, verdict, topic, now_ns));
        }
        Ok(())
    }
}
