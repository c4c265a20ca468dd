// Channels by ID, each with its counter, its timeout and its state machine.
#ifndef NROS_SAFETY_BUS_HPP
#define NROS_SAFETY_BUS_HPP

#include <nros_safety/firewall.hpp>
#include <nros_safety/sample.hpp>
#include <nros_safety/supervision.hpp>

namespace nros {
namespace safety {

using BusCounts = nros_safety_bus_counts;

// A change of a channel's state or liveness.
struct BusChange {
    std::uint32_t id;
    std::uint16_t channel;
    Health health;
};

// What became of a frame. Like a Sample, it has no conversion to bool.
class NROS_SAFETY_NODISCARD BusOutcome {
  public:
    // Whether the frame may be acted on: it is intact and new, and its channel is valid.
    bool IsUsable() const noexcept { return raw_.usable; }
    // The same for one of the groups that share the frame, counted from 0.
    bool IsUsable(unsigned group) const noexcept {
        return group < 8 && (raw_.groups >> group & 1) != 0;
    }

    Status GetStatus() const noexcept { return static_cast<Status>(raw_.status); }
    SMState GetSMState() const noexcept { return static_cast<SMState>(raw_.state); }
    // The channel's place in the bus, or NROS_SAFETY_BUS_NO_CHANNEL.
    std::uint16_t GetChannel() const noexcept { return raw_.channel; }
    // Why the call was refused, if it was. The frame is then not usable.
    ErrorCode Error() const noexcept { return error_; }
    const nros_safety_bus_outcome &Native() const noexcept { return raw_; }

  private:
    friend class Bus;

    // The call writes the whole outcome on every path.
    BusOutcome(const nros_safety_bus *bus, std::uint32_t id, Bytes frame,
               std::uint32_t now_ms) noexcept
        : error_(static_cast<Errc>(
              nros_safety_bus_receive(bus, id, frame.data(), frame.size(), now_ms, &raw_))) {}

    nros_safety_bus_outcome raw_;
    Errc error_;
};

// The calls of a generated bus. Its state is static, so every Bus made from it is the same one, and
// may be copied. Times are milliseconds that wrap.
class Bus {
  public:
    constexpr explicit Bus(const nros_safety_bus &generated) noexcept : bus_(&generated) {}

    Result<void> Start(std::uint32_t now_ms) const noexcept {
        return detail::Code(nros_safety_bus_start(bus_, now_ms));
    }

    Result<void> Protect(std::uint32_t id, MutableBytes frame) const noexcept {
        return detail::Code(nros_safety_bus_protect(bus_, id, frame.data(), frame.size()));
    }

    BusOutcome Receive(std::uint32_t id, Bytes frame, std::uint32_t now_ms) const noexcept {
        return {bus_, id, frame, now_ms};
    }

    // Calls `on_change(const BusChange &)` for each change. If that throws, the other changes are
    // still reported, and the result is Errc::kCallbackThrew.
    template <typename OnChange>
    Result<void> Poll(std::uint32_t now_ms, OnChange on_change) const noexcept {
        auto report = [&](const nros_safety_bus_change &raw) {
            const Health health{static_cast<Liveness>(raw.health.liveness),
                                static_cast<SMState>(raw.health.state)};
            on_change(BusChange{raw.id, raw.channel, health});
        };
        detail::Firewall firewall;
        detail::Visitor<nros_safety_bus_change, decltype(report)> visitor(firewall, report);
        return visitor.Outcome(
            detail::Code(nros_safety_bus_poll(bus_, now_ms, visitor.Call, &visitor)));
    }

    Result<void> Suspend(std::uint32_t now_ms) const noexcept {
        return detail::Code(nros_safety_bus_suspend(bus_, now_ms));
    }

    Result<void> Resume(std::uint32_t now_ms) const noexcept {
        return detail::Code(nros_safety_bus_resume(bus_, now_ms));
    }

    Result<Health> GetHealth(std::uint16_t channel, std::uint32_t now_ms) const noexcept {
        return detail::HealthFrom(nros_safety_bus_health, bus_, channel, now_ms);
    }

    Result<BusCounts> GetCounts(std::uint16_t channel) const noexcept {
        return Result<BusCounts>::From([&](BusCounts &counts) {
            return detail::Code(nros_safety_bus_get_counts(bus_, channel, &counts));
        });
    }

    // The full verdict and its sentence. `frame` must be the one that gave the outcome.
    Sample GetSample(const BusOutcome &outcome, KeptBytes frame) const noexcept {
        return detail::SampleAccess::Filled([&](nros_safety_sample *raw) {
            const nros_safety_result result =
                nros_safety_bus_sample(bus_, &outcome.raw_, frame.data(), frame.size(), raw);
            return result == NROS_SAFETY_OK ? static_cast<nros_safety_result>(outcome.error_)
                                            : result;
        });
    }

  private:
    const nros_safety_bus *bus_;
};

} // namespace safety
} // namespace nros

#endif
