//! What one call to a subscriber has to tell, small enough to be kept until callbacks may run.

use super::{Event, Topic, Watched};
use crate::{Health, Liveness, Status, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SenderName {
    gid: [u8; 16],
    source_id: u32,
}

impl SenderName {
    #[inline(always)]
    pub fn of(verdict: &Verdict) -> Self {
        Self { gid: verdict.gid, source_id: verdict.source_id }
    }
}

impl From<Watched> for SenderName {
    fn from(watched: Watched) -> Self {
        match watched {
            Watched::AnySender => Self::default(),
            Watched::SourceId(source_id) => Self { source_id, ..Self::default() },
            Watched::Gid(gid) => Self { gid, ..Self::default() },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    /// Before the call, once the watchdog had been looked at, and after the message.
    pub healths: [Health; 3],
    /// If the watchdog tripped: its limit, and the silence.
    pub timeout: Option<(u64, u64)>,
    /// Whether the call's verdict raises an event.
    pub is_violation: bool,
    /// Who had fed the watchdog last.
    pub sender: SenderName,
}

/// A change of the channel's health.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub kind: Status,
    /// 0 if the watchdog brought it about, and 1 if the message did.
    step: usize,
}

impl Report {
    fn changes_at(&self, step: usize) -> impl Iterator<Item = Change> {
        let [before, after] = [self.healths[step.min(1)], self.healths[step.min(1) + 1]];
        let liveness = if after.liveness == Liveness::Alive {
            Status::LivenessChanged
        } else {
            Status::Timeout
        };
        let changes = [
            (liveness, before.liveness != after.liveness),
            (Status::StateChanged, before.state != after.state),
        ];
        changes.into_iter().filter(|change| change.1).map(move |(kind, _)| Change { kind, step })
    }

    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.changes_at(0).chain(self.changes_at(1))
    }

    /// One for each event, in order. `None` is the verdict's own.
    pub fn notices(&self) -> impl Iterator<Item = Option<Change>> {
        let own = self.is_violation.then_some(None);
        self.changes_at(0).map(Some).chain(own).chain(self.changes_at(1).map(Some))
    }

    pub fn event<'a>(
        &self,
        notice: Option<Change>,
        verdict: &Verdict,
        topic: &'a Topic,
        time_ns: i64,
    ) -> Event<'a> {
        let Some(Change { kind, step }) = notice else {
            return Event::with(topic, verdict, self.healths[2], time_ns);
        };
        let [before, after] = [self.healths[step.min(1)], self.healths[step.min(1) + 1]];
        let (expected, received) = match kind {
            Status::Timeout => self.timeout.unwrap_or_default(),
            Status::StateChanged => (before.state as u64, after.state as u64),
            _ => (before.liveness as u64, after.liveness as u64),
        };
        // The header of a damaged message names nobody.
        let is_named = step == 1 && (verdict.crc_valid == 1 || verdict.is_usable());
        let SenderName { gid, source_id } =
            if is_named { SenderName::of(verdict) } else { self.sender };
        let counter = if is_named { verdict.counter } else { 0 };
        let change = Verdict {
            status: kind,
            expected,
            received,
            gid,
            source_id,
            counter,
            ..Verdict::default()
        };
        Event::with(topic, &change, after, time_ns)
    }
}
