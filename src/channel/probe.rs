//! Tells a slow path from a queue that never empties, which takes a second read.

use super::backlog::Route;
use super::inlet::Input;
use crate::{ChannelState, Hint, Message, Verdict};

/// What one read gave. An inner `Err` is the length of a message that is too long to be looked at.
pub(crate) type Read<'a, E> = Result<Option<Result<Message<'a>, usize>>, E>;

/// Takes one message, and gives it with the channel's state. When late messages have stopped getting
/// later it reads twice, and the first is refused. `handle` says whether the subscriber may go on.
#[inline(always)]
pub(crate) fn take<'a, R, E>(
    reader: &'a mut R,
    read: impl for<'r> Fn(&'r mut R) -> Read<'r, E>,
    is_probe_due: &mut bool,
    verdict: &mut Verdict,
    mut handle: impl FnMut(Input, &mut Verdict) -> Result<ChannelState, E>,
) -> Result<Option<(Message<'a>, ChannelState)>, E> {
    let mut step = |outcome: &Read<E>, route, verdict: &mut Verdict| match *outcome {
        Ok(Some(message)) => handle(Input::Message(message, route), verdict),
        Ok(None) => handle(Input::NothingToRead, &mut Verdict::default()),
        Err(_) => handle(Input::ReadFailed, verdict),
    };
    let mut probed = None;
    if core::mem::take(is_probe_due) {
        let outcome = read(reader);
        let state = step(&outcome, Route::Probe, verdict)?;
        let Some(_) = outcome? else { return Ok(None) };
        probed = Some((core::mem::take(verdict), state));
    }
    let outcome = read(reader);
    let route = if probed.is_some() { Route::ReadAfterProbe } else { Route::Read };
    let state = step(&outcome, route, verdict)?;
    *is_probe_due = verdict.hint == Hint::SteadyDelay;
    let Some(message) = outcome? else {
        probed.inspect(|&(refused, _)| *verdict = refused);
        return Ok(probed.map(|(_, state)| (Message::default(), state)));
    };
    Ok(Some((message.unwrap_or_default(), state)))
}
