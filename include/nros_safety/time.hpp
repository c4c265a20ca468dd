// Durations, time points and clocks.
#ifndef NROS_SAFETY_TIME_HPP
#define NROS_SAFETY_TIME_HPP

#include <chrono>
#include <nros_safety/callable.hpp>
#include <nros_safety/firewall.hpp>

namespace nros {
namespace safety {

using Duration = std::chrono::nanoseconds;

// A time point of any clock, or a duration since an epoch of your own.
class Time {
  public:
    template <typename Rep, typename Period>
    constexpr Time(std::chrono::duration<Rep, Period> since_epoch) noexcept
        : ns_(Duration(since_epoch).count()) {}
    template <typename Clock, typename Since>
    constexpr Time(std::chrono::time_point<Clock, Since> point) noexcept
        : Time(point.time_since_epoch()) {}

    constexpr std::int64_t Nanoseconds() const noexcept { return ns_; }

  private:
    std::int64_t ns_;
};

#ifdef NROS_SAFETY_HOSTED
inline Duration Now() noexcept { return Duration(nros_safety_now_ns()); }
inline Duration MonotonicNow() noexcept { return Duration(nros_safety_monotonic_ns()); }
#endif

// On a hosted system, a clock that is left out is the system's. One that throws counts as one that
// gave NROS_SAFETY_TIME_UNKNOWN.
struct Clocks {
    Callable<Time()> now;
    Callable<Time()> monotonic;
};

// Extends a 32-bit tick that counts up and wraps.
class TickClock : public detail::Object<nros_safety_tick_clock> {
  public:
    TickClock(std::uint32_t ticks_per_second, std::uint32_t tick) noexcept {
        Initialized(nros_safety_tick_clock_init(Native(), ticks_per_second, tick));
    }

    Result<Duration> TimeAt(std::uint32_t tick) noexcept {
        return detail::Output<Duration, std::int64_t>(nros_safety_tick_clock_time, Native(), tick);
    }
};

namespace detail {

// A negative duration becomes one that the library refuses by name.
constexpr std::uint64_t Nanoseconds(Duration duration) noexcept {
    return static_cast<std::uint64_t>(duration.count());
}

class GuardedClocks {
  public:
    explicit GuardedClocks(const Clocks &clocks) : clocks_(clocks) {}

    nros_safety_clock Native() noexcept {
        return {clocks_.now ? Read<&Clocks::now> : nullptr,
                clocks_.monotonic ? Read<&Clocks::monotonic> : nullptr, this};
    }

    std::uint32_t Caught() const noexcept { return firewall_.Caught(); }

  private:
    template <Callable<Time()> Clocks::*Which> static std::int64_t Read(void *context) noexcept {
        auto &self = *static_cast<GuardedClocks *>(context);
        return self.firewall_.Run(std::int64_t{NROS_SAFETY_TIME_UNKNOWN},
                                  [&] { return (self.clocks_.*Which)().Nanoseconds(); });
    }

    Clocks clocks_;
    Firewall firewall_;
};

} // namespace detail

} // namespace safety
} // namespace nros

#endif
