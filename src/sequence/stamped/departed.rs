//! Senders that have lost their slots, whose old messages must not pass as a newcomer's.

use super::track::Summary;

#[derive(Debug)]
pub(super) struct Departed<const N: usize> {
    len: usize,
    /// The calendar time that the messages of those who were forgotten here too lie in.
    forgotten_from_ns: i64,
    forgotten_until_ns: i64,
    /// The earliest to leave first.
    entries: [Summary; N],
}

impl<const N: usize> Departed<N> {
    pub const NONE: Self =
        Self { len: 0, forgotten_from_ns: 0, forgotten_until_ns: 0, entries: [Summary::NONE; N] };

    pub fn clear(&mut self) {
        (self.len, self.forgotten_from_ns, self.forgotten_until_ns) = (0, 0, 0);
    }

    pub fn position(&self, sender: u32) -> Option<usize> {
        self.entries.iter().take(self.len).position(|entry| entry.sender == sender)
    }

    /// Whether an unknown sender's stamp is from the time of those who were forgotten.
    pub fn has_forgotten(&self, stamp_ns: i64) -> bool {
        (self.forgotten_from_ns..self.forgotten_until_ns).contains(&stamp_ns)
    }

    pub fn remove(&mut self, index: usize) -> Option<Summary> {
        let mut later = self.entries.get_mut(index..self.len)?;
        let summary = *later.first()?;
        while let [entry, rest @ ..] = later {
            *entry = rest.first().copied().unwrap_or(*entry);
            later = rest;
        }
        self.len -= 1;
        Some(summary)
    }

    pub fn push(&mut self, summary: &Summary) {
        if self.len == N
            && let Some(Summary { dated: Some(all), .. }) = self.remove(0)
        {
            let is_first = self.forgotten_until_ns == 0;
            // Only the time that they cover without a jump of the clocks.
            if is_first || all.first_ns.abs_diff(self.forgotten_until_ns) > super::ERA_NS {
                (self.forgotten_from_ns, self.forgotten_until_ns) = (all.first_ns, all.first_ns);
            }
            self.forgotten_from_ns = self.forgotten_from_ns.min(all.first_ns);
            self.forgotten_until_ns = self.forgotten_until_ns.max(all.last_ns.saturating_add(1));
        }
        if let Some(entry) = self.entries.get_mut(self.len) {
            *entry = *summary;
            self.len += 1;
        }
    }
}
