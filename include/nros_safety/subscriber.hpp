// Reads, validates, counts and reports, in any format.
#ifndef NROS_SAFETY_SUBSCRIBER_HPP
#define NROS_SAFETY_SUBSCRIBER_HPP

#include <nros_safety/attachment.hpp>
#include <nros_safety/autosar.hpp>
#include <nros_safety/frame.hpp>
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
    KeptSpan<Event> event_log;
    WatchdogConfig watchdog;
    // The state machine runs if this is set, or if its config is not all zeros.
    bool run_state_machine = false;
    StateMachineConfig state_machine{};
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

// The calls of a subscriber, whichever formats it has room for.
class AnySubscriber : public detail::PinnedObject<nros_safety_subscriber> {
  public:
    // The next message, good or bad, or Errc::kNoMessage.
    Result<Sample> TakeValidated() noexcept {
        return Result<Sample>::From([&](Sample &sample) {
            return detail::SampleAccess::Fill(sample, [&](nros_safety_sample *raw) {
                return nros_safety_subscriber_take_validated(Native(), raw);
            });
        });
    }

    // Hands up to `most` waiting messages to `on_sample(const Sample &)`, and gives their number.
    template <typename OnSample>
    Result<std::size_t> Dispatch(std::size_t most, OnSample on_sample) noexcept {
        auto convert = [&](const nros_safety_sample &raw) { on_sample(Sample(raw)); };
        detail::Visitor<nros_safety_sample, decltype(convert)> visitor(firewall_, convert);
        return Result<std::size_t>::From([&](std::size_t &count) {
            std::int32_t transport_error = 0;
            const nros_safety_result result = nros_safety_subscriber_dispatch(
                Native(), most, visitor.Call, &visitor, &count, &transport_error);
            return visitor.Outcome(detail::Code(result, transport_error));
        });
    }

    // Checks a message that a transport has called back with.
    Sample Deliver(const Message &message) noexcept {
        const nros_safety_message native = detail::ToNative(message);
        return detail::SampleAccess::Filled([&](nros_safety_sample *raw) {
            return nros_safety_subscriber_deliver(Native(), &native, raw);
        });
    }

    // The same for one that has lain in a queue since `arrived`, on the monotonic clock.
    Sample Deliver(const Message &message, Time arrived) noexcept {
        const nros_safety_message native = detail::ToNative(message);
        return detail::SampleAccess::Filled([&](nros_safety_sample *raw) {
            return nros_safety_subscriber_deliver_at(Native(), &native, arrived.Nanoseconds(), raw);
        });
    }

    Sample NoNewData() noexcept {
        return detail::SampleAccess::Filled([&](nros_safety_sample *raw) {
            return nros_safety_subscriber_no_new_data(Native(), raw);
        });
    }

    // Looks at the watchdog. Inside on_event both give Errc::kBusy: the event has the health.
    Result<Health> GetHealth() noexcept {
        return detail::HealthFrom(nros_safety_subscriber_health, Native());
    }

    Result<SMState> GetSMState() noexcept {
        return Result<SMState>::From([&](SMState &state) {
            const Result<Health> health = GetHealth();
            state = health.ValueOr({}).state;
            return health.Error();
        });
    }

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

  protected:
    explicit AnySubscriber(const SubscriberConfig &config)
        : transport_(config.transport), clocks_(config.clocks), type_check_(config.type_check),
          on_event_(config.on_event) {}
    ~AnySubscriber() = default;

    template <typename State>
    nros_safety_result Start(State *receiver, const SubscriberConfig &config) noexcept {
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
        native.state_machine = detail::IfWanted(config.run_state_machine, config.state_machine);
        return detail::SubscriberInit(receiver)(Native(), receiver, &native);
    }

  private:
    static std::int32_t TypeCheck(void *context, const std::uint8_t *payload,
                                  std::size_t len) noexcept {
        auto &self = *static_cast<AnySubscriber *>(context);
        return self.firewall_.Run(false, [&] { return self.type_check_({payload, len}); }) ? 1 : 0;
    }

    static void OnEvent(void *context, const Event *event) noexcept {
        auto &self = *static_cast<AnySubscriber *>(context);
        self.firewall_.Run([&] { self.on_event_(*event); });
    }

    detail::GuardedTransport transport_;
    detail::GuardedClocks clocks_;
    Callable<bool(Bytes)> type_check_;
    Callable<void(const Event &)> on_event_;
    detail::Firewall firewall_;
};

namespace detail {

// A subscriber with room for a receiver of any one of these types.
template <typename... States> class SubscriberWith : public AnySubscriber {
  public:
    // Makes its own receiver from a FrameConfig, an AttachmentConfig or an AutosarConfig.
    template <typename Format,
              typename State = decltype(ReceiverStateFor(std::declval<const Format &>()))>
    explicit SubscriberWith(const Format &format, const SubscriberConfig &config = {})
        : AnySubscriber(config) {
        auto *const state = receiver_.template Room<State>();
        const nros_safety_result result = Init(state, format);
        Initialized(result == NROS_SAFETY_OK ? Start(state, config) : result);
    }

    // Takes the receiver's state over until it ends. The receiver may be moved or destroyed
    // meanwhile.
    template <typename State>
    explicit SubscriberWith(Lender<State> &receiver, const SubscriberConfig &config = {})
        : AnySubscriber(config) {
        Initialized(
            receiver_.Borrow(receiver, [&](State *state) { return this->Start(state, config); }));
    }

    SubscriberWith(const SubscriberWith &) = delete;
    SubscriberWith &operator=(const SubscriberWith &) = delete;

#ifdef NROS_SAFETY_HOSTED
    ~SubscriberWith() { nros_safety_end(Native()); }
#endif

  private:
    Borrower<States...> receiver_;
};

} // namespace detail

// It takes any format, and so is as large as an attachment's receiver makes it.
class Subscriber
    : public detail::SubscriberWith<nros_safety_frame_receiver, nros_safety_attachment_receiver,
                                    nros_safety_autosar_receiver> {
  public:
    using SubscriberWith::SubscriberWith;
};

// These have room for one format.
using FrameSubscriber = detail::SubscriberWith<nros_safety_frame_receiver>;
using AutosarSubscriber = detail::SubscriberWith<nros_safety_autosar_receiver>;

} // namespace safety
} // namespace nros

#endif
