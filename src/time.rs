//! Time is a signed count of nanoseconds, and a duration an unsigned one.

use crate::Error;
use crate::error::require;

pub(crate) const SECOND_NS: u64 = 1_000_000_000;

/// The time from `earlier_ns` to `later_ns`, or 0 if the clock went back.
#[cfg_attr(feature = "std", inline(always))]
#[cfg_attr(not(feature = "std"), inline(never))]
pub(crate) fn elapsed_ns(earlier_ns: i64, later_ns: i64) -> u64 {
    if later_ns > earlier_ns { later_ns.wrapping_sub(earlier_ns) as u64 } else { 0 }
}

/// Refuses what a negative number turns into.
#[inline(always)]
pub(crate) fn checked_duration(duration_ns: u64, otherwise: Error) -> Result<u64, Error> {
    require(duration_ns <= i64::MAX as u64, otherwise).map(|()| duration_ns)
}

/// `dividend / divisor`, rounded up. 32-bit toolchains have no helper for a division this wide.
pub(crate) fn divide_up(dividend: u128, divisor: u64) -> u128 {
    let (mut quotient, mut remainder) = (dividend, 0u128);
    for _ in 0..u128::BITS {
        remainder = remainder << 1 | quotient >> 127;
        quotient <<= 1;
        if remainder >= divisor.into() {
            remainder -= u128::from(divisor);
            quotient += 1;
        }
    }
    quotient + u128::from(remainder != 0)
}

/// What a clock gives when it cannot tell the time. A publisher then refuses the message, a
/// subscriber leaves it `not_checked`, and a watchdog trips.
pub const TIME_UNKNOWN: i64 = i64::MIN;

/// The two clocks that a publisher and a subscriber read.
pub trait Clock {
    /// The time that stamps are made from and compared with. Peers use Unix time.
    fn now_ns(&self) -> i64;
    /// A local time that never steps, for the watchdog, silences and pace.
    fn monotonic_ns(&self) -> i64;

    /// Both. The first may be off by some milliseconds, unless `is_exact` says otherwise.
    #[doc(hidden)]
    #[inline(always)]
    fn read_both(&self, _is_exact: impl FnOnce() -> bool) -> (i64, i64)
    where
        Self: Sized,
    {
        (self.now_ns(), self.monotonic_ns())
    }
}

/// One function for both clocks, as on firmware whose only time is a tick count.
impl<F: Fn() -> i64> Clock for F {
    fn now_ns(&self) -> i64 {
        self()
    }

    fn monotonic_ns(&self) -> i64 {
        self()
    }

    #[inline(always)]
    fn read_both(&self, _: impl FnOnce() -> bool) -> (i64, i64) {
        let now_ns = self();
        (now_ns, now_ns)
    }
}

/// `CLOCK_REALTIME` and `CLOCK_MONOTONIC`.
#[cfg(feature = "std")]
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

#[cfg(feature = "std")]
impl SystemClock {
    #[inline]
    #[allow(unsafe_code)]
    fn read(clock: libc::clockid_t) -> i64 {
        let mut time = core::mem::MaybeUninit::<libc::timespec>::zeroed();
        // SAFETY: the pointer is valid for the call, and all zeros is a `timespec` in any case.
        let time = unsafe {
            libc::clock_gettime(clock, time.as_mut_ptr());
            time.assume_init()
        };
        #[allow(clippy::useless_conversion, reason = "the fields have 32 bits on some targets")]
        i64::from(time.tv_sec).saturating_mul(SECOND_NS as i64).saturating_add(time.tv_nsec.into())
    }
}

#[cfg(feature = "std")]
impl Clock for SystemClock {
    #[inline]
    fn now_ns(&self) -> i64 {
        Self::read(libc::CLOCK_REALTIME)
    }

    #[inline]
    fn monotonic_ns(&self) -> i64 {
        Self::read(libc::CLOCK_MONOTONIC)
    }

    #[inline(always)]
    fn read_both(&self, is_exact: impl FnOnce() -> bool) -> (i64, i64) {
        let calendar = if is_exact() { libc::CLOCK_REALTIME } else { libc::CLOCK_REALTIME_COARSE };
        (Self::read(calendar), self.monotonic_ns())
    }
}

/// Extends a 32-bit tick that counts up and wraps to nanoseconds, without drift or division.
#[derive(Clone, Copy, Debug)]
pub struct TickClock {
    /// Nanoseconds as whole part and 64-bit fraction. `u128` would need 16-byte alignment.
    per_tick: [u64; 2],
    elapsed: [u64; 2],
    tick: u32,
}

impl TickClock {
    /// A clock that reads 0 at `tick`.
    pub fn new(ticks_per_second: u32, tick: u32) -> Result<Self, Error> {
        require(ticks_per_second != 0, Error::BadTicksPerSecond)?;
        let per_tick = divide_up(u128::from(SECOND_NS) << 64, ticks_per_second.into());
        Ok(Self { per_tick: split(per_tick), elapsed: [0; 2], tick })
    }

    /// The time at `tick`, which must be within 2^31 ticks of the latest one given. An earlier
    /// tick, such as an arrival time that waited in a queue, gives an earlier time.
    pub fn time_ns(&mut self, tick: u32) -> i64 {
        let ahead = tick.wrapping_sub(self.tick) as i32;
        let step = join(self.per_tick) * u128::from(ahead.unsigned_abs());
        if ahead < 0 {
            return split(join(self.elapsed).wrapping_sub(step))[0] as i64;
        }
        self.elapsed = split(join(self.elapsed).wrapping_add(step));
        self.tick = tick;
        self.elapsed[0] as i64
    }
}

fn split(value: u128) -> [u64; 2] {
    [(value >> 64) as u64, value as u64]
}

fn join([whole, fraction]: [u64; 2]) -> u128 {
    u128::from(whole) << 64 | u128::from(fraction)
}
