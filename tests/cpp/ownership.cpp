// Who holds the state of a sender or a receiver, as objects are moved and erased.
#include "tests.hpp"
#include <map>
#include <memory>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

static_assert(!std::is_move_constructible<Subscriber>::value, "the library points into it");
static_assert(!std::is_move_assignable<Publisher<>>::value, "the library points into it");
static_assert(!std::is_move_constructible<Worker>::value, "its thread points into it");
static_assert(!std::is_move_constructible<MonitorThread>::value, "its thread points into it");
static_assert(std::is_nothrow_move_constructible<FrameReceiver>::value, "it goes in a vector");
static_assert(!std::is_copy_constructible<FrameReceiver>::value, "a copy would accept repeats");

AutosarConfig Profile4(std::uint32_t data_id) { return AutosarConfig(kProfile04, data_id); }

Buffer FirstFrameOf(std::uint32_t data_id) {
    Buffer frame(16);
    WORKS(AutosarSender(Profile4(data_id)).Protect(frame));
    return frame;
}

Status DeliverFirstFrame(Subscriber &subscriber, std::uint32_t data_id) {
    const Buffer frame = FirstFrameOf(data_id);
    return subscriber.Deliver({frame, {}}).GetStatus();
}

void ReceiversGrowAndShiftInAVector() {
    std::vector<AutosarReceiver> receivers;
    std::map<std::uint32_t, std::unique_ptr<Subscriber>> subscribers;
    for (std::uint32_t id = 0; id < 12; ++id) {
        receivers.emplace_back(Profile4(id));
        subscribers[id] = std::make_unique<Subscriber>(receivers.back());
    }
    subscribers.erase(0);
    receivers.erase(receivers.begin());
    for (std::uint32_t id = 1; id < 12; ++id) {
        CHECK(DeliverFirstFrame(*subscribers[id], id + 1) == Status::kWrongDataId);
        CHECK(DeliverFirstFrame(*subscribers[id], id) == Status::kOk);
    }

    // Each gets its own state back, with what its subscriber has seen.
    subscribers.clear();
    for (std::uint32_t id = 1; id < 12; ++id) {
        const Buffer frame = FirstFrameOf(id);
        CHECK(receivers[id - 1].Validate(frame).GetStatus() == Status::kDuplicate);
    }
}

void SendersShiftInAVector() {
    Buffer wire;
    std::vector<AutosarSender> senders;
    std::map<std::uint32_t, std::unique_ptr<Publisher<32>>> publishers;
    for (std::uint32_t id = 0; id < 3; ++id) {
        senders.emplace_back(Profile4(id));
        publishers[id] = std::make_unique<Publisher<32>>(senders.back(), WriteTo(wire));
    }
    senders.erase(senders.begin());
    for (std::uint32_t id = 0; id < 3; ++id) {
        WORKS(publishers[id]->Publish({}));
        CHECK(AutosarReceiver(Profile4(id)).Validate(wire).IsValid());
    }
    WORKS(senders[0].SetCounter(9));
    CHECK(publishers[1]->Publish({})->counter == 9 && publishers[2]->Publish({})->counter == 1);

    publishers.clear();
    CHECK(Publisher<32>(senders[0], WriteTo(wire)).Publish({})->counter == 10);
}

void ALentReceiverIsAProxy() {
    AutosarReceiver first(Profile4(1));
    AutosarReceiver second(Profile4(2));
    Subscriber subscriber(first);
    CHECK(DeliverFirstFrame(subscriber, 1) == Status::kOk);
    std::swap(first, second);
    WORKS(first.Reset());
    CHECK(DeliverFirstFrame(subscriber, 1) == Status::kDuplicate);
    WORKS(second.Reset());
    CHECK(DeliverFirstFrame(subscriber, 1) == Status::kOk);

    second = AutosarReceiver(Profile4(3));
    WORKS(second.Reset());
    CHECK(DeliverFirstFrame(subscriber, 1) == Status::kDuplicate);
    Subscriber next(second);
    CHECK(DeliverFirstFrame(next, 3) == Status::kOk);
}

void ASubscriberOutlivesItsReceiver() {
    auto receiver = std::make_unique<AttachmentReceiver>();
    Subscriber subscriber(*receiver);
    receiver.reset();
    const Attachment attachment = *AttachmentSender(Gid{{1}}).Protect({}, Now());
    CHECK(subscriber.Deliver({{}, attachment}).IsValid());
}

void StateIsLentOnce() {
    AutosarReceiver receiver(Profile4(1));
    SubscriberConfig refused;
    refused.watchdog = -1s;
    const Subscriber failed(receiver, refused);
    FAILS(failed.InitResult(), kBadTimeoutNs);
    Subscriber subscriber(receiver);
    FAILS(Subscriber(receiver).InitResult(), kInUse);
    CHECK(DeliverFirstFrame(subscriber, 1) == Status::kOk);

    Buffer wire;
    FrameSender sender({1, 2});
    Publisher<32> publisher(sender, WriteTo(wire));
    Publisher<32> second(sender, WriteTo(wire));
    FAILS(second.InitResult(), kInUse);
    FAILS(second.Publish({}), kNotInitialized);
    WORKS(publisher.Publish({}));
}

template <typename Sending, typename Receiving>
void AConfigIsEnough(const Sending &sending, const Receiving &receiving) {
    std::map<int, Subscriber> subscribers;
    subscribers.emplace(7, receiving);
    Publisher<32> publisher(sending, [&](const Message &message) {
        return subscribers.at(7).Deliver(message).IsValid() ? 0 : -1;
    });
    WORKS(publisher.Publish({}));
    WORKS(publisher.Publish({}));
}

void ARefusedConfigNamesItsField() {
    Buffer wire;
    FrameConfig frames(1, 2);
    frames.max_age = -1s;
    FAILS(Subscriber(frames).InitResult(), kBadMaxAgeNs);
    Publisher<32> publisher(AutosarConfig(kProfile06, 0x10000), WriteTo(wire));
    FAILS(publisher.InitResult(), kBadDataId);
    FAILS(publisher.Publish({}), kNotInitialized);
    FAILS(Publisher<>(Gid{}, Transport()).InitResult(), kBadTransport);
}

template <typename Small, typename Format> void RoomForOneFormatIsEnough(const Format &format) {
    static_assert(sizeof(Small) < sizeof(Subscriber) / 3, "it has no room for other formats");
    Small subscriber(format);
    AnySubscriber &any = subscriber;
    Publisher<32> publisher(
        format, [&](const Message &message) { return any.Deliver(message).IsValid() ? 0 : 1; });
    WORKS(publisher.Publish(1));
}

template <typename Sending, typename Receiving>
void ATypeCheckSeesOnlyWhatIsIntact(const Sending &sending, const Receiving &receiving) {
    int checks = 0;
    SubscriberConfig config;
    config.type_check = [&](Bytes) { return ++checks > 0; };
    Subscriber subscriber(receiving, config);
    Publisher<32> publisher(sending, [&](const Message &message) {
        Buffer damaged(message.data.begin(), message.data.end());
        damaged.back() ^= 1U;
        CHECK(subscriber.Deliver({damaged, message.attachment}).GetStatus() == Status::kCrcFailure);
        return subscriber.Deliver(message).IsValid() ? 0 : 1;
    });
    // Enough for the channel to become calm, after which it takes a shorter path.
    for (int sent = 1; sent <= 40; ++sent) {
        WORKS(publisher.Publish(sent));
        CHECK(checks == sent);
    }
}

// In profile 1 each cycle without a good frame allows a larger jump, so a check must count once.
void ATypeCheckLeavesTheAllowedJumpAlone() {
    AutosarConfig format(kProfile01, 1);
    format.max_len = 8;
    SubscriberConfig config;
    config.type_check = [](Bytes) { return true; };
    AutosarSubscriber subscriber(format, config);
    AutosarSender sender(format);
    Buffer frame(8);
    const auto deliver = [&](std::uint32_t counter) {
        WORKS(sender.SetCounter(counter));
        WORKS(sender.Protect(frame));
        return subscriber.Deliver({frame, {}}).GetStatus();
    };
    CHECK(deliver(0) == Status::kInitial && deliver(1) == Status::kOk);
    CHECK(deliver(3) == Status::kWrongSequence);
}

} // namespace

void TestOwnership() {
    RoomForOneFormatIsEnough<FrameSubscriber>(FrameConfig(1, 2));
    RoomForOneFormatIsEnough<AutosarSubscriber>(Profile4(1));
    ATypeCheckSeesOnlyWhatIsIntact(FrameConfig(1, 2), FrameConfig(1, 2));
    ATypeCheckSeesOnlyWhatIsIntact(Gid{{1}}, AttachmentConfig());
    ATypeCheckLeavesTheAllowedJumpAlone();
    ReceiversGrowAndShiftInAVector();
    SendersShiftInAVector();
    ALentReceiverIsAProxy();
    ASubscriberOutlivesItsReceiver();
    StateIsLentOnce();
    AConfigIsEnough(FrameConfig(1, 2), FrameConfig(1, 2));
    AConfigIsEnough(Gid{{1}}, AttachmentConfig());
    AConfigIsEnough(Profile4(1), Profile4(1));
    ARefusedConfigNamesItsField();
}
