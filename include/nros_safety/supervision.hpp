// The state machine and the watchdog.
#ifndef NROS_SAFETY_SUPERVISION_HPP
#define NROS_SAFETY_SUPERVISION_HPP

#include <cstring>
#include <nros_safety/attachment.hpp>

namespace nros {
namespace safety {

// All zeros is the default configuration.
using StateMachineConfig = nros_safety_state_machine_config;

class StateMachine : public detail::Object<nros_safety_state_machine> {
  public:
    explicit StateMachine(const StateMachineConfig &config = {}) noexcept {
        Initialized(nros_safety_state_machine_init(Native(), &config));
    }

    // Takes the sample's verdict and gives it the new state, so that it keeps its payload only
    // while the channel is valid.
    SMState Step(Sample &sample) noexcept {
        nros_safety_sample &raw = detail::SampleAccess::Raw(sample);
        nros_safety_state_machine_step(Native(), &raw.verdict, &raw.state);
        nros_safety_sample_release(&raw);
        return sample.GetSMState();
    }

    SMState GetSMState() const noexcept {
        return detail::Output<SMState, nros_safety_channel_state>(
                   nros_safety_state_machine_get_state, Native())
            .ValueOr(SMState::kInvalid);
    }

    Result<void> Invalidate() noexcept {
        return detail::Code(nros_safety_state_machine_invalidate(Native()));
    }
    Result<void> Reset() noexcept {
        return detail::Code(nros_safety_state_machine_reset(Native()));
    }
};

// A timeout, for any sender or for one. The default is no watchdog.
class WatchdogConfig {
  public:
    WatchdogConfig() = default;

    template <typename Rep, typename Period>
    WatchdogConfig(std::chrono::duration<Rep, Period> timeout) noexcept {
        raw_.timeout_ns = detail::Nanoseconds(timeout);
    }

    WatchdogConfig(Duration timeout, std::uint32_t source_id) noexcept : WatchdogConfig(timeout) {
        raw_.watch = NROS_SAFETY_WATCH_SOURCE_ID;
        raw_.source_id = source_id;
    }

    WatchdogConfig(Duration timeout, const Gid &gid) noexcept : WatchdogConfig(timeout) {
        raw_.watch = NROS_SAFETY_WATCH_GID;
        std::memcpy(raw_.gid, gid.data(), gid.size());
    }

    const nros_safety_watchdog_config &Native() const noexcept { return raw_; }

  private:
    nros_safety_watchdog_config raw_{};
};

struct Health {
    Liveness liveness;
    SMState state;
};

namespace detail {

// The config for the C API, or NULL for no state machine. One that is filled in asks for a machine.
inline const StateMachineConfig *IfWanted(bool run, const StateMachineConfig &c) noexcept {
    const bool is_set =
        (c.window_size_init | c.min_ok_init | c.max_error_init | c.window_size_valid |
         c.min_ok_valid | c.max_error_valid | c.window_size_invalid | c.min_ok_invalid |
         c.max_error_invalid | c.clear_to_invalid | c.transit_to_invalid_extended |
         c.keep_window_on_error) != 0;
    return run || is_set ? &c : nullptr;
}

// The health that a C call writes through its last argument.
template <typename Function, typename... Arguments>
Result<Health> HealthFrom(Function function, Arguments... arguments) noexcept {
    return Result<Health>::From([&](Health &health) {
        nros_safety_health raw{};
        const ErrorCode code = Code(function(arguments..., &raw));
        health = {static_cast<Liveness>(raw.liveness), static_cast<SMState>(raw.state)};
        return code;
    });
}

} // namespace detail

// All its times come from one monotonic clock.
class Watchdog : public detail::Object<nros_safety_watchdog> {
  public:
    Watchdog(const WatchdogConfig &config, Time now) noexcept {
        Initialized(nros_safety_watchdog_init(Native(), &config.Native(), now.Nanoseconds()));
    }

    Result<void> Feed(const Sample &sample, Time now) noexcept {
        return detail::Code(
            nros_safety_watchdog_feed(Native(), &sample.GetVerdict(), now.Nanoseconds()));
    }

    Liveness Check(Time now) const noexcept {
        return detail::Output<Liveness, nros_safety_liveness>(nros_safety_watchdog_check, Native(),
                                                              now.Nanoseconds())
            .ValueOr(Liveness::kNeverSpoke);
    }
};

} // namespace safety
} // namespace nros

#endif
