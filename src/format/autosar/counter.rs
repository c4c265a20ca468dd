//! The receiver's counter check, in its two kinds.

use super::Config;
use super::profiles::Layout;
use crate::error::require;
use crate::{AutosarStatus, CheckStatus, Error, Status, Verdict};

#[derive(Debug)]
pub(super) struct Counter {
    last: u32,
    max_delta: u32,
    /// The rest is for profiles 1 and 2.
    settings: Settings,
    state: Synchronization,
}

#[derive(Debug)]
struct Settings {
    probation: u8,
    max_idle: u8,
    before_release_4_2: bool,
}

#[derive(Debug, Default)]
struct Synchronization {
    has_data: bool,
    /// The largest jump allowed now. It grows with every cycle that adopts no counter.
    allowed: u8,
    idle: u8,
    probation: u8,
}

impl Counter {
    #[inline(always)]
    pub fn new(config: &Config) -> Self {
        let top = config.profile.layout.top_counter();
        let max_idle = config.max_no_new_or_repeated_data;
        Self {
            last: top,
            max_delta: config.max_delta_counter.max(1),
            settings: Settings {
                probation: config.sync_counter_init,
                max_idle: if max_idle == 0 { top as u8 } else { max_idle },
                before_release_4_2: config.before_release_4_2,
            },
            state: Synchronization::default(),
        }
    }

    pub fn reset(&mut self, layout: &Layout) {
        self.last = layout.top_counter();
        self.state = Synchronization::default();
    }

    pub fn expect(&mut self, layout: &Layout, counter: u32) -> Result<(), Error> {
        require(counter <= layout.top_counter(), Error::BadCounter)?;
        self.adopt(counter.checked_sub(1).unwrap_or(layout.top_counter()));
        Ok(())
    }

    /// The first step of every check, whatever becomes of the frame.
    #[inline(always)]
    pub fn begin_cycle(&mut self, layout: &Layout) {
        if layout.synchronizes {
            grow(&mut self.state.allowed, layout);
        }
    }

    pub fn no_new_data(&mut self, layout: &Layout) {
        self.begin_cycle(layout);
        if layout.synchronizes {
            grow(&mut self.state.idle, layout);
        }
    }

    /// Finishes the verdict of a frame that passed every other check.
    #[inline(always)]
    pub fn check(&mut self, layout: &Layout, received: u32, verdict: &mut Verdict) {
        let due = layout.successor(self.last);
        let wrapped = if received < self.last { layout.top_counter().wrapping_add(1) } else { 0 };
        let delta = received.wrapping_sub(self.last).wrapping_add(wrapped);
        let status = if layout.synchronizes {
            self.synchronize(layout, received, delta)
        } else {
            self.last = received;
            match delta {
                1 => AutosarStatus::Ok,
                0 => AutosarStatus::Repeated,
                _ if delta > self.max_delta => AutosarStatus::WrongSequence,
                _ => AutosarStatus::OkSomeLost,
            }
        };

        verdict.autosar_status = status;
        let usable_if = |usable| if usable { CheckStatus::Ok } else { CheckStatus::WrongSequence };
        let old_release = self.settings.before_release_4_2;
        let (status, check_status, gap) = match status {
            AutosarStatus::Ok => return verdict.conclude(Status::Ok, CheckStatus::Ok),
            AutosarStatus::Initial => {
                return verdict.conclude(Status::Initial, usable_if(old_release));
            }
            AutosarStatus::OkSomeLost => (Status::SequenceGap, CheckStatus::Ok, delta - 1),
            AutosarStatus::Sync => (Status::Synchronizing, usable_if(!old_release), delta - 1),
            AutosarStatus::Repeated => (Status::Duplicate, CheckStatus::Repeated, 0),
            _ => (Status::WrongSequence, CheckStatus::WrongSequence, 0),
        };
        verdict.gap = gap.into();
        verdict.off_sequence(status, check_status, due.into());
    }

    #[inline(always)]
    fn adopt(&mut self, received: u32) {
        self.last = received;
        self.state.has_data = true;
        self.state.allowed = self.max_delta as u8;
    }

    #[inline(always)]
    fn synchronize(&mut self, layout: &Layout, received: u32, delta: u32) -> AutosarStatus {
        if !self.state.has_data {
            self.adopt(received);
            return AutosarStatus::Initial;
        }
        if delta == 0 {
            grow(&mut self.state.idle, layout);
            return AutosarStatus::Repeated;
        }
        let idle = core::mem::take(&mut self.state.idle);
        if delta > self.state.allowed.into() {
            self.state.probation = self.settings.probation;
            if self.settings.probation > 0 {
                self.adopt(received);
            }
            return AutosarStatus::WrongSequence;
        }
        self.adopt(received);
        if idle > self.settings.max_idle {
            self.state.probation = self.settings.probation;
            AutosarStatus::Sync
        } else if self.state.probation > 0 {
            self.state.probation -= 1;
            AutosarStatus::Sync
        } else if delta == 1 {
            AutosarStatus::Ok
        } else {
            AutosarStatus::OkSomeLost
        }
    }
}

#[inline(always)]
fn grow(count: &mut u8, layout: &Layout) {
    *count += u8::from(u32::from(*count) < layout.top_counter());
}
