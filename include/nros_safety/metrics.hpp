// Snapshots, events, alerts and the rate monitor.
#ifndef NROS_SAFETY_METRICS_HPP
#define NROS_SAFETY_METRICS_HPP

#include <nros_safety/span.hpp>
#include <nros_safety/time.hpp>

namespace nros {
namespace safety {

using Snapshot = nros_safety_snapshot;
using Event = nros_safety_event;
using Alert = nros_safety_alert;

inline std::uint64_t Count(const Snapshot &snapshot, Status status) noexcept {
    return snapshot.counts[static_cast<std::size_t>(status) % NROS_SAFETY_STATUS_SLOTS];
}

inline Status Kind(const Event &event) noexcept { return static_cast<Status>(event.kind); }
inline Status Kind(const Alert &alert) noexcept { return static_cast<Status>(alert.kind); }

// Both give the text's length, and end it with a NUL.
inline Result<std::size_t> ToJson(const Snapshot &snapshot, Span<char> buffer) noexcept {
    return detail::Output<std::size_t>(nros_safety_snapshot_to_json, &snapshot, buffer.data(),
                                       buffer.size());
}

inline Result<std::size_t> ToPrometheus(Span<const Snapshot> snapshots,
                                        Span<char> buffer) noexcept {
    return detail::Output<std::size_t>(nros_safety_snapshot_to_prometheus, snapshots.data(),
                                       snapshots.size(), buffer.data(), buffer.size());
}

class RateConfig {
  public:
    // The shortest window over which a rate is taken. The default is 5 s.
    explicit RateConfig(Duration interval = {}) noexcept {
        raw_.interval_ns = detail::Nanoseconds(interval);
    }

    // Alerts above this rate: 1000 is one event a second.
    RateConfig &Threshold(Status kind, std::uint32_t millihertz) noexcept {
        raw_.thresholds_millihertz[static_cast<std::size_t>(kind) % NROS_SAFETY_STATUS_SLOTS] =
            millihertz;
        return *this;
    }

    const nros_safety_rate_config &Native() const noexcept { return raw_; }

  private:
    nros_safety_rate_config raw_{};
};

class RateMonitor : public detail::PinnedObject<nros_safety_rate_monitor> {
  public:
    RateMonitor(const RateConfig &config, const Snapshot &snapshot, Time now) noexcept {
        Initialized(nros_safety_rate_monitor_init(Native(), &config.Native(), &snapshot,
                                                  now.Nanoseconds()));
    }

    // Calls `on_alert(const Alert &)` for each kind above its threshold, if the interval has
    // passed.
    template <typename OnAlert>
    Result<void> Poll(const Snapshot &snapshot, Time now, OnAlert on_alert) noexcept {
        detail::Visitor<Alert, OnAlert> visitor(firewall_, on_alert);
        return visitor.Outcome(detail::Code(nros_safety_rate_monitor_poll(
            Native(), &snapshot, now.Nanoseconds(), visitor.Call, &visitor)));
    }

    std::uint32_t ExceptionCount() const noexcept { return firewall_.Caught(); }

  private:
    detail::Firewall firewall_;
};

} // namespace safety
} // namespace nros

#endif
