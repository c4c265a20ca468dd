//! A channel's past in a fixed number of cells, which grow wider as the capture goes on.

use nros_safety::{ChannelState, Health, Liveness};

const MOST_CELLS: i64 = 512;

/// A state and a liveness in one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    NoData,
    Init,
    Valid,
    Invalid,
    TimedOut,
}

impl Phase {
    #[inline(always)]
    pub fn of(health: Health) -> Self {
        match (health.liveness, health.state) {
            (Liveness::Silent | Liveness::NeverSpoke, _) => Self::TimedOut,
            (_, ChannelState::NoData) | (Liveness::Waiting, ChannelState::Disabled) => Self::NoData,
            (_, ChannelState::Init) => Self::Init,
            (_, ChannelState::Invalid) => Self::Invalid,
            _ => Self::Valid,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    /// The highest that it has had, so that a short outage stays visible.
    pub shown: Phase,
    pub has_fault: bool,
}

#[derive(Clone)]
pub struct Timeline {
    pub cell_us: i64,
    pub cells: Vec<Cell>,
    phase: Phase,
}

impl Timeline {
    pub fn new() -> Self {
        Self { cell_us: 1, cells: Vec::new(), phase: Phase::NoData }
    }

    /// Times must not fall from call to call.
    pub fn enter(&mut self, time_us: i64, phase: Phase) {
        let cell = self.reach(time_us);
        cell.shown = cell.shown.max(phase);
        self.phase = phase;
    }

    pub fn mark_fault(&mut self, time_us: i64) {
        self.reach(time_us).has_fault = true;
    }

    pub fn reach(&mut self, time_us: i64) -> &mut Cell {
        while time_us >= MOST_CELLS * self.cell_us {
            let joined = |pair: &[Cell]| Cell {
                shown: pair[0].shown.max(pair[pair.len() - 1].shown),
                has_fault: pair.iter().any(|cell| cell.has_fault),
            };
            (self.cells, self.cell_us) =
                (self.cells.chunks(2).map(joined).collect(), 2 * self.cell_us);
        }
        let place = (time_us / self.cell_us) as usize;
        let len = self.cells.len().max(place + 1);
        self.cells.resize(len, Cell { shown: self.phase, has_fault: false });
        &mut self.cells[place]
    }
}
