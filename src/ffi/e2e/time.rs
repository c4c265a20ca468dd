//! Time is a signed count of nanoseconds. Only the publisher, the subscriber and the hosted threads
//! read a clock; everywhere else the time is an argument.

use crate::ffi::prelude::*;
use crate::time::{Clock, TickClock};

/// The clocks of a publisher or a subscriber. On a hosted system a NULL function is the system's
/// clock. On firmware, set each one that is needed. Either may give NROS_SAFETY_TIME_UNKNOWN.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct nros_safety_clock {
    /// The time that stamps are made from and compared with. Peers use Unix time. The AUTOSAR
    /// profiles need none.
    pub now_ns: Option<unsafe extern "C" fn(context: *mut c_void) -> i64>,
    /// A local time that never steps, for the watchdog, silences and pace. `health` reads it on its
    /// own thread. With a now_ns of your own and no watchdog, NULL means now_ns.
    pub monotonic_ns: Option<unsafe extern "C" fn(context: *mut c_void) -> i64>,
    pub context: *mut c_void,
}

#[cfg(feature = "std")]
use crate::time::SystemClock as Fallback;

#[cfg(not(feature = "std"))]
const Fallback: fn() -> i64 = || crate::time::TIME_UNKNOWN;

impl nros_safety_clock {
    /// Fills in the monotonic clock if one of the system's is to be used beside the user's own.
    pub(crate) fn require_clocks(mut self, now: bool, monotonic: bool) -> Result<Self> {
        #[cfg(feature = "std")]
        if monotonic && self.now_ns.is_some() {
            extern "C" fn read(_: *mut c_void) -> i64 {
                Fallback.monotonic_ns()
            }
            self.monotonic_ns.get_or_insert(read);
        }
        let is_complete =
            (!now || self.now_ns.is_some()) && (!monotonic || self.monotonic_ns.is_some());
        // Events carry the time of whichever clock there is.
        self.now_ns = self.now_ns.or(self.monotonic_ns.filter(|_| !cfg!(feature = "std")));
        require(cfg!(feature = "std") || is_complete, Error::BadClock).map(|()| self)
    }

    #[inline(always)]
    pub(crate) fn now_ns(self) -> i64 {
        // SAFETY: the header's contract.
        if let Some(read) = self.now_ns { unsafe { read(self.context) } } else { Fallback.now_ns() }
    }

    #[inline(always)]
    pub(crate) fn monotonic_ns(self) -> i64 {
        let Some(read) = self.monotonic_ns else { return Fallback.monotonic_ns() };
        // SAFETY: the header's contract.
        unsafe { read(self.context) }
    }

    /// As [`Clock::read_both`]. The first clock may end the object that the second belongs to.
    #[inline(always)]
    pub(crate) fn read_both(self, life: &Life, is_exact: impl FnOnce() -> bool) -> (i64, i64) {
        match (self.now_ns, self.monotonic_ns) {
            (_, Some(_)) => {
                let now_ns = self.now_ns();
                if life.check().is_err() {
                    cold_path();
                    return (now_ns, 0);
                }
                (now_ns, self.monotonic_ns())
            }
            (Some(_), None) => (|| self.now_ns()).read_both(is_exact),
            (None, None) => Fallback.read_both(is_exact),
        }
    }
}

export!(
    /// Extends a 32-bit tick that counts up and wraps to nanoseconds, without drift or division.
    type nros_safety_tick_clock = Opaque<TickClock, Words<6>, Kind<8>>;

    /// Makes a clock that reads 0 at `tick`.
    fn nros_safety_tick_clock_init(
        clock: *mut nros_safety_tick_clock,
        ticks_per_second: u32,
        tick: u32,
    ) {
        state::init(clock, || TickClock::new(ticks_per_second, tick))
    }

    /// The time at `tick`, which must be within 2^31 ticks of the latest one given. An earlier tick,
    /// such as an arrival time that waited in a queue, gives an earlier time.
    fn nros_safety_tick_clock_time(
        clock: *mut nros_safety_tick_clock,
        tick: u32,
        time_ns: *mut i64,
    ) {
        check(time_ns)?;
        put(time_ns, state::exclusive(clock)?.time_ns(tick))
    }
);
