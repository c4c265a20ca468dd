//! Tells a slow path from a queue that never empties, which takes a second read.

use super::backlog::Route;
use crate::{Hint, Message, error::rarely};

/// Takes one message. When late messages have stopped getting later it reads twice, and the first is
/// refused; if there is no second, that one is given without its bytes. `step` reads and checks one
/// message, keeps its verdict, and gives it with the verdict's hint.
#[inline(always)]
pub(crate) fn take<'a, R, E>(
    reader: &'a mut R,
    is_probe_due: &mut bool,
    mut step: impl for<'r> FnMut(&'r mut R, Route) -> Result<Option<(Message<'r>, Hint)>, E>,
) -> Result<Option<Message<'a>>, E> {
    if !core::mem::take(is_probe_due) {
        return Ok(step(reader, Route::Read)?.map(|taken| note(taken, is_probe_due)));
    }
    rarely();
    let Some(_) = step(reader, Route::Probe)? else { return Ok(None) };
    let second = step(reader, Route::ReadAfterProbe)?;
    Ok(Some(second.map(|taken| note(taken, is_probe_due)).unwrap_or_default()))
}

#[inline(always)]
fn note<'a>((message, hint): (Message<'a>, Hint), is_probe_due: &mut bool) -> Message<'a> {
    *is_probe_due = hint == Hint::SteadyDelay;
    message
}
