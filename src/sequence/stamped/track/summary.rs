//! What is kept of a sender without a slot, and how it is taken up again.

use super::super::delay::Delay;
use super::super::stretch::{Point, Stretch};
use super::Track;

/// What is kept of a sender that has lost its slot.
#[derive(Clone, Copy, Debug)]
pub(in super::super) struct Summary {
    /// The boxes around its dated stretches, and around the others.
    pub dated: Option<Stretch>,
    undated: Option<Stretch>,
    counter: u64,
    stamp_ns: i64,
    heard_ns: i64,
    /// The hash of its ID.
    pub sender: u32,
    boots: [u16; 5],
    has_looped: bool,
}

impl Summary {
    pub const NONE: Self = Self {
        dated: None,
        undated: None,
        counter: 0,
        stamp_ns: 0,
        heard_ns: 0,
        sender: 0,
        boots: [0; _],
        has_looped: false,
    };
}

impl Track {
    pub fn summary(&self, sender: u32) -> Summary {
        let all = |is_dated| {
            let stretches = self.past.stretches().iter().chain([&self.present]).copied();
            stretches.filter(|stretch| stretch.is_dated == is_dated).reduce(|a, b| a.merged(&b))
        };
        Summary {
            dated: all(true),
            undated: all(false),
            counter: self.counter,
            stamp_ns: self.present.last_ns,
            heard_ns: self.heard_ns,
            boots: self.past.latest_boots(),
            sender,
            has_looped: self.past.has_ended_at(self.present.last()),
        }
    }

    /// Takes up a sender that has been here before.
    pub fn resume(&mut self, summary: &Summary) {
        let last = Point { counter: summary.counter as u32, stamp_ns: summary.stamp_ns };
        (self.has_heard, self.counter, self.heard_ns) = (true, summary.counter, summary.heard_ns);
        self.delay = Delay::new(summary.heard_ns);
        self.present = Stretch::new(last, 0, false);
        for stretch in [summary.dated, summary.undated].iter().flatten() {
            if stretch.last() == last && !stretch.is_merged() {
                self.present = *stretch;
            } else {
                self.past.push(stretch, last.stamp_ns);
                self.has_rebooted = true;
            }
        }
        if summary.has_looped {
            self.past.mark_end(last);
        }
        summary.boots.iter().rev().for_each(|&boot| self.past.mark_boot(boot.into()));
    }
}
