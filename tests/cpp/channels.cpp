// The channel, in each format.
#include "tests.hpp"
#include <memory>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

static_assert(!std::is_move_constructible<AutosarChannel>::value, "it points into itself");
static_assert(!std::is_move_assignable<FrameChannel>::value, "it points into itself");

// The descriptions are freed before the channel is used.
template <typename Kind, typename... Configs>
std::unique_ptr<Kind> Supervised(const Configs &...configs) {
    const auto supervision = std::make_unique<Supervision>();
    supervision->watchdog = 50ms;
    supervision->run_state_machine = true;
    return std::make_unique<Kind>(*std::make_unique<Configs>(configs)..., *supervision, 0ms);
}

void IsTrustedUntilASilence(Channel &channel, bool has_attachment) {
    WORKS(channel.InitResult());
    CHECK(channel.Poll(0ms)->liveness == Liveness::kWaiting);
    for (int index = 1; index <= 4; ++index) {
        const Duration now = index * 10ms;
        Buffer message(24, 7);
        Attachment attachment{};
        WORKS(has_attachment ? channel.Send(message, attachment, now) : channel.Send(message, now));
        const Sample sample = channel.Receive(
            {message, Bytes(attachment).first(has_attachment ? attachment.size() : 0)}, now, now);
        CHECK(sample.GetStatus() == Status::kOk && sample.IsUsable() == (index == 4));
    }
    CHECK(channel.NoNewData(50ms).GetStatus() == Status::kNoNewData);
    CHECK(channel.Poll(90ms)->state == SMState::kValid);
    const Health health = *channel.Poll(91ms);
    CHECK(health.liveness == Liveness::kSilent && health.state == SMState::kInvalid);
}

void AProfileNeedsNoStamp() {
    AutosarChannel channel(AutosarConfig(kProfile04), {}, 0s);
    Buffer frame(13, 7);
    WORKS(channel.Send(frame));
    CHECK(channel.Receive(frame, 0s).As<std::uint8_t>().ValueOr(0) == 7);
    CHECK(channel.Receive(frame, 0s).GetStatus() == Status::kDuplicate);
    CHECK(channel.Poll(1h)->liveness == Liveness::kUnwatched);
}

void MisuseIsNamed() {
    FrameConfig config(1, 2);
    config.max_age = -1s;
    FrameChannel broken(config, {}, 0s);
    FAILS(broken.InitResult(), kBadMaxAgeNs);
    FAILS(broken.Receive({}, 0s, 0s).Payload(), kNotInitialized);
    FAILS(broken.Poll(0s), kNotInitialized);
    FAILS(AutosarChannel(AutosarConfig(kProfile05), {}, 0s).InitResult(), kBadMaxLen);
    FAILS(AttachmentChannel(Gid{}, {}, {}, 0s).Send({}, 0s), kNullPointer);
}

} // namespace

void TestChannels() {
    IsTrustedUntilASilence(*Supervised<FrameChannel>(FrameConfig(1, 2)), false);
    IsTrustedUntilASilence(*Supervised<AttachmentChannel>(Gid{{1}}, AttachmentConfig()), true);
    IsTrustedUntilASilence(*Supervised<AutosarChannel>(AutosarConfig(kProfile04, 1)), false);
    AProfileNeedsNoStamp();
    MisuseIsNamed();
}
