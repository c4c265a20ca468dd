//! One report for each violation, and for each change of a channel's health.

use super::{TextByte, Topic};
use crate::SENTENCE_CAPACITY;
use crate::explain::{sentence, until_nul};
use crate::time::TIME_UNKNOWN;
use crate::{ChannelState, Health, Status, Verdict};

/// One violation, or one change of the channel's state or liveness.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Event<'a> {
    /// The message's counter, or 0 if there was none to read.
    pub counter: u64,
    /// The subscriber's topic, which lives as long as the subscriber.
    pub topic: &'a Topic,
    /// When it was reported, on the clock for stamps; where there is none, on the monotonic one.
    pub time_ns: i64,
    /// The sender of the message. For a timeout, the one that is watched or was heard last.
    pub gid: [u8; 16],
    /// The same, for a frame or a method word.
    pub source_id: u32,
    /// The channel's health afterwards.
    pub health: Health,
    /// What happened.
    pub kind: Status,
    /// The same as a sentence, ended by a NUL.
    text: [TextByte; SENTENCE_CAPACITY],
}

impl<'a> Event<'a> {
    /// What fills the unused entries of a log.
    pub const EMPTY: Self = Self {
        counter: 0,
        topic: &Topic::EMPTY,
        time_ns: 0,
        gid: [0; _],
        source_id: 0,
        health: Health::UNSUPERVISED,
        kind: Status::NotChecked,
        text: [0; _],
    };

    /// The event for a verdict.
    pub fn new(topic: &'a Topic, verdict: &Verdict) -> Self {
        Self::with(topic, verdict, Health::UNSUPERVISED, TIME_UNKNOWN)
    }

    pub(crate) fn with(topic: &'a Topic, verdict: &Verdict, health: Health, time_ns: i64) -> Self {
        let Verdict { counter, gid, source_id, status: kind, .. } = *verdict;
        Self {
            counter,
            topic,
            time_ns,
            gid,
            source_id,
            health,
            kind,
            text: sentence(verdict, ChannelState::Disabled),
        }
    }

    /// What happened, as a sentence.
    pub fn text(&self) -> &str {
        until_nul(&self.text)
    }
}

impl core::fmt::Debug for Event<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(formatter, "{:?} #{} {}", self.topic, self.counter, self.text())
    }
}

/// Where a subscriber's events go: a closure, an [`EventLog`], or `()` for nowhere.
pub trait EventSink<'a> {
    /// Takes the event, which is built only if asked for. `false` means that there was no room.
    fn report(&mut self, event: impl FnOnce() -> Event<'a>) -> bool;
}

impl<'a> EventSink<'a> for () {
    fn report(&mut self, _: impl FnOnce() -> Event<'a>) -> bool {
        true
    }
}

impl<'a, F: FnMut(&Event<'a>)> EventSink<'a> for F {
    fn report(&mut self, event: impl FnOnce() -> Event<'a>) -> bool {
        self(&event());
        true
    }
}

/// A bounded log in the caller's storage. When it is full it keeps the oldest events, which show
/// how the trouble began, and counts the others.
#[derive(Debug)]
pub struct EventLog<'s, 'a> {
    entries: &'s mut [Event<'a>],
    oldest: usize,
    len: usize,
    dropped: u64,
}

impl<'s, 'a> EventLog<'s, 'a> {
    /// An empty log with room for as many events as `entries` has.
    pub fn new(entries: &'s mut [Event<'a>]) -> Self {
        Self { entries, oldest: 0, len: 0, dropped: 0 }
    }

    /// Takes out the oldest event.
    pub fn pop(&mut self) -> Option<Event<'a>> {
        self.len = self.len.checked_sub(1)?;
        let event = self.entries.get(self.oldest).copied();
        self.oldest = self.wrapped(self.oldest + 1);
        event
    }

    /// How many events found no room.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    fn wrapped(&self, index: usize) -> usize {
        index.checked_sub(self.entries.len()).unwrap_or(index)
    }
}

impl<'a> EventSink<'a> for EventLog<'_, 'a> {
    fn report(&mut self, event: impl FnOnce() -> Event<'a>) -> bool {
        let (index, has_room) =
            (self.wrapped(self.oldest + self.len), self.len < self.entries.len());
        match self.entries.get_mut(index) {
            Some(entry) if has_room => {
                *entry = event();
                self.len += 1;
            }
            _ => self.dropped = self.dropped.saturating_add(1),
        }
        has_room
    }
}
