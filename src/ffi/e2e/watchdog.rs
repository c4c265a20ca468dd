//! Notices a sender that has gone silent or never spoke. Only usable messages feed it, and all its
//! times come from one local monotonic clock.

use super::verdict;
use crate::ffi::prelude::*;
use crate::named::named_enum;
use crate::supervision::{Watchdog, Watched};

named_enum! {
    pub enum Watch: u8 {
        AnySender = 0, "any_sender", "Everyone's messages feed the watchdog.";
        SourceId = 1, "source_id", "Those of frames, or method words, with the config's source_id.";
        Gid = 2, "gid", "Those of attachments with the config's gid.";
    }
}

pub type nros_safety_watch = u8;

/// What a watchdog waits for.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct nros_safety_watchdog_config {
    /// The longest silence that is allowed.
    pub timeout_ns: u64,
    /// Where several senders share a topic, one watchdog for each keeps a live sender from hiding
    /// a dead one.
    pub watch: nros_safety_watch,
    pub source_id: u32,
    pub gid: [u8; 16],
}

impl nros_safety_watchdog_config {
    pub(crate) fn watched(&self) -> Result<Watched> {
        match (Watch::from_number(self.watch), self.source_id, u128::from_ne_bytes(self.gid)) {
            (Some(Watch::AnySender), 0, 0) => Ok(Watched::AnySender),
            (Some(Watch::SourceId), source_id, 0) => Ok(Watched::SourceId(source_id)),
            (Some(Watch::Gid), 0, _) => Ok(Watched::Gid(self.gid)),
            _ => Err(Error::BadWatch),
        }
    }
}

export!(
    /// A watchdog's state.
    type nros_safety_watchdog = Opaque<Watchdog, Words<8>, Kind<10>>;

    /// Makes a watchdog that starts waiting at `now_ns`.
    fn nros_safety_watchdog_init(
        watchdog: *mut nros_safety_watchdog,
        config: *const nros_safety_watchdog_config,
        now_ns: i64,
    ) {
        let config = input(config)?;
        state::init(watchdog, || Watchdog::new(config.timeout_ns, config.watched()?, now_ns))
    }

    /// Restarts the timeout if the verdict is usable and from the watched sender. Check before you
    /// feed, or a late message hides the silence before it.
    fn nros_safety_watchdog_feed(
        watchdog: *mut nros_safety_watchdog,
        verdict: *const Verdict,
        now_ns: i64,
    ) {
        state::exclusive(watchdog)?.feed(verdict::checked(verdict)?, now_ns);
        Ok(())
    }

    /// `liveness` gets how the sender is doing, or never_spoke if the call fails. A time before the
    /// last feed trips the watchdog until the next.
    fn nros_safety_watchdog_check(
        watchdog: *const nros_safety_watchdog,
        now_ns: i64,
        liveness: *mut Liveness,
    ) {
        let liveness = preset(liveness, Liveness::NeverSpoke)?;
        state::shared(watchdog).map(|watchdog| *liveness = watchdog.check(now_ns))
    }

    /// The name of a nros_safety_liveness.
    pub extern "C" fn nros_safety_liveness_name(liveness: u32) -> *const c_char {
        name_of(liveness, Liveness::from_number)
    }
);
