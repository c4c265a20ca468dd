// Reads, validates, counts and reports, in any format.
#ifndef NROS_SAFETY_SUBSCRIBER_HPP
#define NROS_SAFETY_SUBSCRIBER_HPP

#include <nros_safety/metrics.hpp>
#include <nros_safety/supervision.hpp>
#include <nros_safety/transport.hpp>

namespace nros {
namespace safety {

// Everything is optional. The fields are those of nros_safety_subscriber_config.
struct SubscriberConfig {
    const char *topic = nullptr;
    Transport transport;
    Clocks clocks;
    // One that throws refuses the payload.
    Callable<bool(Bytes)> type_check;
    Callable<void(const Event &)> on_event;
    Span<Event> event_log;
    WatchdogConfig watchdog;
    bool run_state_machine = false;
    StateMachineConfig state_machine{};
};

struct Health {
    Liveness liveness;
    SMState state;
};

namespace detail {

inline auto SubscriberInit(nros_safety_frame_receiver * /*format*/) noexcept {
    return nros_safety_frame_subscriber_init;
}
inline auto SubscriberInit(nros_safety_attachment_receiver * /*format*/) noexcept {
    return nros_safety_attachment_subscriber_init;
}
inline auto SubscriberInit(nros_safety_autosar_receiver * /*format*/) noexcept {
    return nros_safety_autosar_subscriber_init;
}

} // namespace detail

// The receiver must outlive the subscriber. A message that was checked against a clock that threw
// is not usable, and gives Errc::kCallbackThrew.
class Subscriber : public detail::PinnedObject<nros_safety_subscriber> {
  public:
    template <typename Receiver>
    explicit Subscriber(Receiver &receiver, const SubscriberConfig &config = {})
        : transport_(config.transport), clocks_(config.clocks), type_check_(config.type_check),
          on_event_(config.on_event) {
        nros_safety_subscriber_config native{};
        native.topic = config.topic;
        native.transport = transport_.Native();
        native.clock = clocks_.Native();
        native.type_check = type_check_ ? TypeCheck : nullptr;
        native.on_event = on_event_ ? OnEvent : nullptr;
        native.context = this;
        native.event_log = config.event_log.data();
        native.event_log_capacity = config.event_log.size();
        native.watchdog = config.watchdog.Native();
        native.state_machine = config.run_state_machine ? &config.state_machine : nullptr;
        Initialized(
            detail::SubscriberInit(receiver.Native())(Native(), receiver.Native(), &native));
    }

    // The next message, good or bad, or Errc::kNoMessage.
    Result<Sample> TakeValidated() noexcept {
        return Result<Sample>::From([&](Sample &sample) {
            return Fill(sample, [&](nros_safety_sample *raw) {
                return nros_safety_subscriber_take_validated(Native(), raw);
            });
        });
    }

    // Hands up to `most` waiting messages to `on_sample(const Sample &)`, and gives their number.
    template <typename OnSample>
    Result<std::size_t> Dispatch(std::size_t most, OnSample on_sample) noexcept {
        const std::uint32_t before = clocks_.Caught();
        auto convert = [&](const nros_safety_sample &raw) {
            Sample sample(raw);
            if (clocks_.Caught() != before) {
                detail::SampleAccess::Refuse(sample, Errc::kCallbackThrew);
            }
            on_sample(static_cast<const Sample &>(sample));
        };
        detail::Visitor<nros_safety_sample, decltype(convert)> visitor(firewall_, convert);
        return Result<std::size_t>::From([&](std::size_t &count) {
            std::int32_t transport_error = 0;
            const nros_safety_result result = nros_safety_subscriber_dispatch(
                Native(), most, visitor.Call, &visitor, &count, &transport_error);
            return clocks_.Outcome(before, visitor.Outcome(detail::Code(result, transport_error)));
        });
    }

    // Checks a message that a transport has called back with.
    Sample Deliver(const Message &message) noexcept {
        Sample sample;
        const nros_safety_message native = detail::ToNative(message);
        Fill(sample, [&](nros_safety_sample *raw) {
            return nros_safety_subscriber_deliver(Native(), &native, raw);
        });
        return sample;
    }

    Sample NoNewData() noexcept {
        Sample sample;
        Fill(sample, [&](nros_safety_sample *raw) {
            return nros_safety_subscriber_no_new_data(Native(), raw);
        });
        return sample;
    }

    // Looks at the watchdog. If the call fails, the answer is "never spoke" and "invalid".
    Health GetHealth() noexcept {
        const std::uint32_t before = clocks_.Caught();
        nros_safety_health health;
        if (clocks_.Outcome(before, detail::Code(nros_safety_subscriber_health(
                                        Native(), &health))) != Errc::kOk) {
            return {Liveness::kNeverSpoke, SMState::kInvalid};
        }
        return {static_cast<Liveness>(health.liveness), static_cast<SMState>(health.state)};
    }

    SMState GetSMState() noexcept { return GetHealth().state; }
    Result<Snapshot> GetSnapshot() const noexcept {
        return detail::Output<Snapshot>(nros_safety_subscriber_snapshot, Native());
    }
    Result<Event> NextEvent() noexcept {
        return detail::Output<Event>(nros_safety_subscriber_next_event, Native());
    }
    Result<void> NoteTransportError() noexcept {
        return detail::Code(nros_safety_subscriber_note_transport_error(Native()));
    }
    Result<void> ResetReceiver() noexcept {
        return detail::Code(nros_safety_subscriber_reset_receiver(Native()));
    }

    std::uint32_t ExceptionCount() const noexcept {
        return transport_.Caught() + clocks_.Caught() + firewall_.Caught();
    }

  private:
    template <typename Call> ErrorCode Fill(Sample &sample, Call &&call) noexcept {
        const std::uint32_t before = clocks_.Caught();
        nros_safety_sample &raw = detail::SampleAccess::Raw(sample);
        const nros_safety_result result = call(&raw);
        const ErrorCode code = clocks_.Outcome(before, detail::Code(result, raw.transport_error));
        if (code != Errc::kOk) {
            detail::SampleAccess::Refuse(sample, code.Value());
        }
        return code;
    }

    static std::int32_t TypeCheck(void *context, const std::uint8_t *payload,
                                  std::size_t len) noexcept {
        auto &self = *static_cast<Subscriber *>(context);
        return self.firewall_.Run(false, [&] { return self.type_check_({payload, len}); }) ? 1 : 0;
    }

    static void OnEvent(void *context, const Event *event) noexcept {
        auto &self = *static_cast<Subscriber *>(context);
        self.firewall_.Run([&] { self.on_event_(*event); });
    }

    detail::GuardedTransport transport_;
    detail::GuardedClocks clocks_;
    Callable<bool(Bytes)> type_check_;
    Callable<void(const Event &)> on_event_;
    detail::Firewall firewall_;
};

} // namespace safety
} // namespace nros

#endif
