// One message's sequence, watchdog and state machine, without transport, clock or counts.
#ifndef NROS_SAFETY_CHANNEL_HPP
#define NROS_SAFETY_CHANNEL_HPP

#include <nros_safety/attachment.hpp>
#include <nros_safety/autosar.hpp>
#include <nros_safety/frame.hpp>
#include <nros_safety/supervision.hpp>

namespace nros {
namespace safety {

// What watches a channel. The fields are as in SubscriberConfig, but windows hold up to 32.
struct Supervision {
    WatchdogConfig watchdog;
    bool run_state_machine = false;
    StateMachineConfig state_machine{};
};

// The calls of a channel of any format. The C channel points to its description, so this keeps a
// copy and cannot be moved. `now` is on the clock that the sender stamps with.
class Channel : public detail::PinnedObject<nros_safety_channel> {
  public:
    // Protects a message that has room for its header.
    Result<void> Send(MutableBytes message, Time now) noexcept {
        return detail::Code(nros_safety_channel_send(Native(), message.data(), message.size(),
                                                     nullptr, now.Nanoseconds()));
    }

    // The same for attachments. The other formats leave `attachment` alone.
    Result<void> Send(MutableBytes message, Attachment &attachment, Time now) noexcept {
        return detail::Code(nros_safety_channel_send(Native(), message.data(), message.size(),
                                                     attachment.data(), now.Nanoseconds()));
    }

    // Checks a message.
    Sample Receive(const Message &message, Time now, Time monotonic) noexcept {
        const nros_safety_message native = detail::ToNative(message);
        return detail::SampleAccess::Filled([&](nros_safety_sample *raw) {
            return nros_safety_channel_receive(Native(), &native, now.Nanoseconds(),
                                               monotonic.Nanoseconds(), raw);
        });
    }

    // Notes a cycle in which a message was due and none came.
    Sample NoNewData(Time monotonic) noexcept {
        return detail::SampleAccess::Filled([&](nros_safety_sample *raw) {
            return nros_safety_channel_receive(Native(), nullptr, 0, monotonic.Nanoseconds(), raw);
        });
    }

    // Looks at the watchdog. It tells of each silence at least once, even one that has ended.
    Result<Health> Poll(Time monotonic) noexcept {
        return detail::HealthFrom(nros_safety_channel_poll, Native(), monotonic.Nanoseconds());
    }

  protected:
    explicit Channel(const Supervision &supervision) noexcept
        : state_machine_(supervision.state_machine),
          supervision_{supervision.watchdog.Native(),
                       detail::IfWanted(supervision.run_state_machine, state_machine_)} {}
    ~Channel() = default;

    const nros_safety_supervision *KeptSupervision() const noexcept { return &supervision_; }

    template <typename Sender, typename SenderConfig, typename Receiver, typename ReceiverConfig,
              typename ChannelInit>
    void Open(ChannelInit init, Sender *sender, const SenderConfig &sending, Receiver *receiver,
              const ReceiverConfig &receiving, Time monotonic) noexcept {
        nros_safety_result result = detail::Init(sender, sending);
        if (result == NROS_SAFETY_OK) {
            result = detail::Init(receiver, receiving);
        }
        if (result == NROS_SAFETY_OK) {
            result = init(Native(), sender, receiver, &supervision_, monotonic.Nanoseconds());
        }
        Initialized(result);
    }

  private:
    StateMachineConfig state_machine_;
    nros_safety_supervision supervision_;
};

// In all three, the watchdog starts at `monotonic`.
class FrameChannel : public Channel {
  public:
    FrameChannel(const FrameConfig &config, const Supervision &supervision, Time monotonic) noexcept
        : Channel(supervision) {
        Open(nros_safety_frame_channel_init, &sender_, config, &receiver_, config, monotonic);
    }

  private:
    nros_safety_frame_sender sender_{};
    nros_safety_frame_receiver receiver_{};
};

class AttachmentChannel : public Channel {
  public:
    // It sends as `gid`, and accepts what `config` says.
    AttachmentChannel(const Gid &gid, const AttachmentConfig &config,
                      const Supervision &supervision, Time monotonic) noexcept
        : Channel(supervision) {
        Open(nros_safety_attachment_channel_init, &sender_, gid, &receiver_, config, monotonic);
    }

  private:
    nros_safety_attachment_sender sender_{};
    nros_safety_attachment_receiver receiver_{};
};

class AutosarChannel : public Channel {
  public:
    AutosarChannel(const AutosarConfig &config, const Supervision &supervision,
                   Time monotonic) noexcept
        : Channel(supervision), config_(config.Native()) {
        Initialized(nros_safety_autosar_channel_init(Native(), &config_, KeptSupervision(),
                                                     monotonic.Nanoseconds()));
    }

    using Channel::Receive;
    using Channel::Send;

    // A profile has no stamp, so these need no time for one.
    Result<void> Send(MutableBytes frame) noexcept { return Send(frame, Duration{}); }
    Sample Receive(KeptBytes frame, Time monotonic) noexcept {
        return Receive({frame, {}}, Duration{}, monotonic);
    }

  private:
    nros_safety_autosar_config config_;
};
} // namespace safety
} // namespace nros

#endif
