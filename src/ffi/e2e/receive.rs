//! From an input to a subscriber's sample, in a turn of its own. The rules of `checker` hold here too.

use super::subscriber_state::{Given, Out, Receivers, Stored};
use super::{checker::Step, lent::Format, sample::nros_safety_sample, verdict};
use crate::channel::inlet::{Clocks, Input};
use crate::{channel::Recheck, channel::backlog::Route, ffi::prelude::*};

/// Stands for a route's kind in code that takes every route, and a type check too.
const ANY: usize = usize::MAX;

/// Only a host has room for code for each kind of route.
pub(crate) fn receivers<S: Format>(has_type_check: bool) -> Receivers {
    match (has_type_check || !cfg!(feature = "std"), S::Value::HAS_SHORTCUT) {
        (true, _) => [receive::<S, ANY>; _],
        (_, true) => [shortcut::<S, 0>, shortcut::<S, 1>, shortcut::<S, 2>, receive::<S, ANY>],
        (_, false) => [receive::<S, 0>, receive::<S, 1>, receive::<S, 2>, receive::<S, ANY>],
    }
}

#[inline(always)]
unsafe fn begin(stored: *const Stored, life: &Life, wait: Patience, to: Out) -> Result<Step<'_>> {
    let turn = life.take(&raw const (*stored).checker, wait).map_err(|error| fail(to, error))?;
    Ok(Step { stored, turn, times: (0, 0), out: &raw mut (*to).verdict })
}

#[cold]
pub(super) unsafe fn fail(sample: Out, error: Error) -> Error {
    sample.write(Default::default());
    error
}

/// Takes an input that has no bytes, and gives the new health.
#[inline(never)]
pub(super) unsafe fn note(stored: *const Stored, input: Input, sample: Out) -> Result<Health> {
    let wait = if matches!(input, Input::Look) { Patience::None } else { Patience::Endless };
    let life = Life::default();
    let step = begin(stored, &life, wait, sample)?.timed(&input)?;
    verdict::clear(step.out);
    let health = step.finish(input, None);
    health.inspect(|health| nros_safety_sample::complete(sample, Message::default(), health.state))
}

unsafe fn receive<S: Format, const KIND: usize>(
    it: *const Stored,
    given: Given,
    route: Route,
    to: Out,
) -> Result {
    let (route, life) = (route.known::<KIND>(), Life::default());
    let step = begin(it, &life, Patience::Endless, to)?;
    complete(given, route, to, |input| match (*it).config.type_check.filter(|_| KIND == ANY) {
        Some(_) => step.check_type::<S>(input),
        None => step.timed(&input)?.pass::<S>(input, None),
    })
}

/// Completes the sample around the verdict that `judge` writes.
#[inline(always)]
unsafe fn complete(
    given: Given,
    route: Route,
    to: Out,
    judge: impl FnOnce(Input) -> Result<Health>,
) -> Result {
    let message = (*given).load().map_err(|error| fail(to, error))?;
    let health = judge(Input::Message(message, route)).map_err(|error| fail(to, error))?;
    let shown = message.ok().filter(|_| route != Route::Probe).unwrap_or_default();
    nros_safety_sample::complete(to, shown, health.state);
    Ok(())
}

/// Takes a healthy message. Any other leaves by one call, and the sample is written as early as it
/// can be, so that all else fits the registers.
unsafe fn shortcut<S: Format, const KIND: usize>(
    stored: *const Stored,
    given: Given,
    route: Route,
    to: Out,
) -> Result {
    let (route, life) = (route.known::<KIND>(), Life::default());
    let step = begin(stored, &life, Patience::Endless, to)?;
    let Step { mut turn, times, out, .. } = step.read(Clocks::Both);
    let inlet = &mut turn.get().map_err(|error| fail(to, error))?.inlet;
    (*out).crc_valid = 0;
    let Some(message) = (*given).load_usual(S::Value::HAS_ATTACHMENT) else {
        return resume::<S>(Step { stored, turn, times, out }, given, route, to);
    };
    (*to).message = message.into();
    let passed = inlet.shortcut(message, route, times, &mut *out.cast(), |lent| lent.format::<S>());
    let Some(verdict) = passed else {
        return resume::<S>(Step { stored, turn, times, out }, &raw const (*to).message, route, to);
    };
    nros_safety_sample::release(to, &verdict, message.data, (*stored).glance.update(inlet).state);
    (*to).transport_error = 0;
    turn.end_unchecked();
    Ok(())
}

/// Goes on where the shortcut has stopped. The sample has a verdict only if that found the CRC right.
#[cold]
#[inline(never)]
unsafe fn resume<S: Format>(step: Step, given: Given, route: Route, to: Out) -> Result {
    complete(given, route, to, |input| match ((*step.out).crc_valid == 1).then(|| *step.out) {
        Some(verdict) if verdict.is_valid() => step.finish(Input::Checked, None),
        seen => step.pass::<S>(input, seen.as_ref()),
    })
}
