// Senders, receivers, and the supervision that works without a subscriber.
#include "tests.hpp"
#include <vector>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

static_assert(!std::is_copy_constructible<FrameSender>::value, "a copy would repeat counters");
static_assert(!std::is_copy_assignable<AttachmentSender>::value, "a copy would repeat counters");
static_assert(!std::is_copy_constructible<AutosarSender>::value, "a copy would repeat counters");
static_assert(!std::is_convertible<std::vector<std::uint8_t>, KeptBytes>::value, "it would dangle");
static_assert(!std::is_convertible<const FrameHeader, KeptBytes>::value, "it would dangle");
static_assert(!std::is_convertible<std::array<Source, 2>, KeptSpan<Source>>::value,
              "it would dangle");
static_assert(!std::is_constructible<bool, Sample>::value, "a sample is no bool");

void Frames() {
    const std::uint16_t allowed[] = {2, 3};
    std::array<Source, 2> sources{};
    FrameConfig config(1, 2);
    config.max_age = 5ms;
    config.allow_list = allowed;
    config.sources = sources;
    FrameSender first(config);
    FrameReceiver receiver(config);
    std::array<std::uint8_t, kFrameHeaderLen + 2> frame{};
    frame.back() = 7;
    WORKS(first.Protect(frame, 1s));

    const Sample stale = receiver.Validate(frame, 1006ms);
    CHECK(stale.GetStatus() == Status::kStaleSample &&
          stale.GetProfileCheckStatus() == ProfileCheckStatus::kError);
    CHECK(strstr(stale.Explain().data(), "6000000 ns old") != nullptr &&
          stale.UncheckedMessage().data.size() == frame.size());
    FAILS(stale.Payload(), kNotUsable);
    const Sample good = receiver.Validate(frame, std::chrono::system_clock::time_point(1005ms));
    CHECK(good.IsValid() && good.Payload().Value()[1] == 7 &&
          good.GetSMState() == SMState::kStateMDisabled);

    FrameSender moved(std::move(first));
    FrameHeader header{};
    // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
    FAILS(first.Protect(frame, 1s), kNotInitialized);
    WORKS(moved.SetCounter(4));
    WORKS(moved.Protect(header, {}, 1s));
    const Sample empty = receiver.Validate(header, {}, 1s);
    CHECK(empty.IsUsable() && !empty.IsValid() && empty.Payload()->empty() &&
          empty.GetVerdict().gap == 2);
    WORKS(receiver.Reset());
    CHECK(receiver.Validate(frame, 1s).IsValid() && FrameHammingDistance(1) == 4);

    config.max_age = -1ms;
    FrameReceiver broken(config);
    FAILS(broken.InitResult(), kBadMaxAgeNs);
    FAILS(broken.Validate(frame, 1s).Payload(), kNotInitialized);
}

void Attachments() {
    const std::array<Gid, 1> allowed = {{{{1}}}};
    const std::uint8_t payload[] = {1, 2, 3};
    AttachmentConfig config;
    config.accept_unprotected = true;
    config.allow_list = allowed;
    config.max_payload_len = 2;
    AttachmentReceiver receiver(config);
    AttachmentSender sender(allowed[0]);
    WORKS(sender.SetCounter(5));
    const Attachment side = sender.Protect(payload, 0s).Value();
    CHECK(receiver.Validate(payload, side, 0s).GetStatus() == Status::kSchemaViolation);
    const Attachment strangers = *AttachmentSender(Gid{{2}}).Protect(payload, 0s);
    CHECK(receiver.Validate(payload, strangers, 0s).GetStatus() == Status::kWrongSource);
    const Sample unprotected = receiver.Validate({}, Bytes(side).first(33), 0s);
    CHECK(unprotected.IsValid() && unprotected.GetVerdict().counter == 5 &&
          unprotected.GetVerdict().crc_valid == -1);
    WORKS(receiver.Reset());
    CHECK(AttachmentHammingDistance(1) == 6);

    const std::vector<Gid> nobody;
    config.allow_list = nobody;
    FAILS(AttachmentReceiver(config).InitResult(), kBadAllowList);
}

void AutosarUnderSupervision() {
    AutosarConfig config(kProfile22);
    config.data_id_list = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}};
    config.max_len = 8;
    AutosarSender sender(config);
    AutosarReceiver receiver(config);
    StateMachine machine;
    Watchdog watchdog(10ms, 0ms);
    WORKS(receiver.SetCounter(1));
    FAILS(sender.SetMethod({}), kNotAMethodProfile);
    FAILS(receiver.SetMethod({}), kNotAMethodProfile);
    FAILS(sender.SetCounter(16), kBadCounter);

    for (int index = 0; index < 4; ++index) {
        std::array<std::uint8_t, 8> frame{};
        WORKS(sender.Protect(frame));
        Sample sample = receiver.Validate(frame);
        CHECK(sample.GetAutosarStatus() == AutosarStatus::kOk && (index > 0 || frame[0] == 0x1b));
        CHECK(machine.Step(sample) == (index < 3 ? SMState::kInit : SMState::kValid) &&
              sample.IsUsable() == (index == 3));
        WORKS(watchdog.Feed(sample, 5ms));
    }
    CHECK(watchdog.Check(15ms) == Liveness::kAlive &&
          strcmp(Name(watchdog.Check(16ms)), "silent") == 0);
    CHECK(receiver.NoNewData().GetProfileCheckStatus() == ProfileCheckStatus::kNoNewData);
    WORKS(machine.Invalidate());
    CHECK(machine.GetSMState() == SMState::kInvalid);
    WORKS(machine.Reset());
    WORKS(receiver.Reset());
    CHECK(machine.GetSMState() == SMState::kNoData && AutosarHammingDistance(kProfile22, 64) == 2);
    CHECK(*TickClock(1000, UINT32_MAX).TimeAt(1) == 2ms);
}

} // namespace

void TestFormats() {
    Frames();
    Attachments();
    AutosarUnderSupervision();
}
