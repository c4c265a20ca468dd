//! Tells a slow path or clock from a queue that never empties, which takes a second read or a timed one.

use super::backlog::Route;
use crate::{Hint, Message};
use core::hint::cold_path;

/// One read in this many is timed. It is a prime, so that it does not keep step with bursts.
pub(crate) const TIMED_EVERY: u8 = 67;

/// What the reads so far ask of the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reads {
    is_probe_due: bool,
    untimed: u8,
}

/// Takes one message. When late messages have stopped getting later it reads twice, and the first is
/// refused; if there is no second, that one is given without its bytes. `step` reads and checks one
/// message, keeps its verdict, and gives it with the verdict's hint. Before a timed read it must
/// hand the inlet a look.
#[inline(always)]
pub(crate) fn take<'a, R, E>(
    reader: &'a mut R,
    reads: &mut Reads,
    mut step: impl for<'r> FnMut(&'r mut R, Route) -> Result<Option<(Message<'r>, Hint)>, E>,
) -> Result<Option<Message<'a>>, E> {
    let is_probe_due = &mut reads.is_probe_due;
    reads.untimed = if reads.untimed + 1 < TIMED_EVERY { reads.untimed + 1 } else { 0 };
    if !*is_probe_due && reads.untimed != 0 {
        return Ok(step(reader, Route::Read)?.map(|taken| note(taken, is_probe_due)));
    }
    cold_path();
    let route = if core::mem::take(is_probe_due) { Route::ReadAfterProbe } else { Route::Timed };
    if route == Route::ReadAfterProbe && step(reader, Route::Probe)?.is_none() {
        return Ok(None);
    }
    let last = step(reader, route)?.map(|taken| note(taken, is_probe_due));
    Ok(last.or((route == Route::ReadAfterProbe).then(Message::default)))
}

#[inline(always)]
fn note<'a>((message, hint): (Message<'a>, Hint), is_probe_due: &mut bool) -> Message<'a> {
    *is_probe_due = hint == Hint::SteadyDelay;
    message
}
