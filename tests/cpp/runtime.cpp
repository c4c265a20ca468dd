// Publisher, subscriber, monitors and worker.
#include "tests.hpp"
#include <future>
#include <vector>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

const std::uint8_t kBrake[] = {80};

void LambdasAreTransportsAndCallbacks() {
    std::vector<std::uint8_t> wire;
    std::int32_t waiting = 0;
    int events = 0;
    Duration now = 1s;
    Clocks clocks;
    clocks.now = clocks.monotonic = [&] { return now; };
    std::array<Event, 4> log{};

    SubscriberConfig config;
    config.topic = "brake";
    config.transport.read = [&](Message &message) {
        message.data = wire;
        return std::exchange(waiting, 0);
    };
    config.clocks = clocks;
    config.type_check = [](Bytes payload) { return !payload.empty(); };
    config.on_event = [&](const Event &) { ++events; };
    config.event_log = log;
    config.watchdog = {10ms, 2};
    config.state_machine.clear_to_invalid = 1;
    FrameSender sender({1, 2});
    FrameReceiver receiver({1, 2});
    Subscriber subscriber(receiver, config);
    Publisher<32> publisher(
        sender,
        [&](const Message &message) {
            wire.assign(message.data.begin(), message.data.end());
            waiting = 1;
            return 0;
        },
        clocks);
    RateMonitor rates(RateConfig(1ms).Threshold(Status::kSchemaViolation, 1),
                      *subscriber.GetSnapshot(), now);

    FAILS(subscriber.TakeValidated(), kNoMessage);
    for (std::uint64_t counter = 1; counter <= 4; ++counter) {
        CHECK(publisher.Publish(kBrake)->counter == counter);
        const Sample sample = *subscriber.TakeValidated();
        CHECK(sample.GetVerdict().timestamp_ns == 1000000000 &&
              sample.Payload().HasValue() == (counter == 4));
    }
    std::array<std::uint8_t, kFrameHeaderLen> header_alone{};
    WORKS(publisher.PublishInPlace(header_alone));
    CHECK(*subscriber.Dispatch(5, [&](const Sample &sample) {
        CHECK(sample.GetStatus() == Status::kSchemaViolation);
        CHECK(*subscriber.GetSMState() == SMState::kValid);
    }) == 1);
    waiting = -9;
    // A failed read is the window's second error.
    CHECK(subscriber.TakeValidated().Error().SupportData() == -9 &&
          *subscriber.GetSMState() == SMState::kInvalid);
    now += 11ms;
    CHECK(subscriber.GetHealth()->liveness == Liveness::kSilent &&
          subscriber.NoNewData().GetSMState() == SMState::kInvalid);
    WORKS(subscriber.NoteTransportError());
    WORKS(subscriber.ResetReceiver());

    const Snapshot snapshot = *subscriber.GetSnapshot();
    std::array<char, 4096> text{};
    CHECK(Count(snapshot, Status::kOk) == 4 && snapshot.events_dropped == 5 && events == 9);
    for (const Status change :
         {Status::kLivenessChanged, Status::kStateChanged, Status::kStateChanged}) {
        CHECK(Kind(*subscriber.NextEvent()) == change);
    }
    CHECK(Kind(*subscriber.NextEvent()) == Status::kSchemaViolation);
    const std::size_t len = *ToJson(snapshot, text);
    CHECK(len == strlen(text.data()) && ToPrometheus({&snapshot, 1}, text).HasValue() &&
          text[0] == '#');
    WORKS(rates.Poll(snapshot, now, [&](const Alert &alert) {
        events = Kind(alert) == Status::kSchemaViolation ? -1 : 0;
    }));
    CHECK(events == -1);
}

void ACTransportServesAndThePublisherClosesIt() {
    int closes = 0;
    nros_safety_transport native{};
    native.write = [](void *, const nros_safety_message *message) {
        return static_cast<std::int32_t>(message->attachment_len);
    };
    native.close = [](void *count) { return ++*static_cast<int *>(count); };
    native.context = &closes;
    AttachmentSender sender(Gid{});
    {
        Publisher<> publisher(sender, native);
        CHECK(publisher.Publish(kBrake).Error().SupportData() == NROS_SAFETY_ATTACHMENT_LEN);
    }
    CHECK(closes == 1 && Publisher<>(sender, native).Close().Error().SupportData() == 2 &&
          closes == 2);
}

void ThreadsEndWithTheirObjects() {
    const AutosarConfig channel(kProfile07);
    AutosarSender sender(channel);
    AutosarReceiver receiver(channel);
    Subscriber subscriber(receiver);
    std::promise<Status> alerted;
    MonitorThread monitor(subscriber, RateConfig(1ms).Threshold(Status::kWrongSequence, 1),
                          [&](const Alert &alert) { alerted.set_value(Kind(alert)); });
    int writes = 0;
    Publisher<32> publisher(sender, [&](const Message &message) {
        return ++writes == 2 ? -4 : subscriber.Deliver(message).GetVerdict().crc_valid - 1;
    });
    std::int32_t reported = 0;
    {
        Worker worker(publisher, 8, 1, [&](const Failure &failure) {
            reported = failure.error.SupportData() * failure.payload[0];
        });
        FAILS(publisher.Publish(kBrake), kInUse);
        WORKS(worker.Enqueue(kBrake));
        CHECK(*worker.StopWithin(60s) == 0 && worker.Stats()->delivered == 1);
        WORKS(worker.Stop());
        WORKS(worker.Start());
        WORKS(worker.Enqueue(kBrake));
        WORKS(worker.Enqueue(kBrake));
    }
    CHECK(writes == 3 && reported == -4 * 80 &&
          alerted.get_future().get() == Status::kWrongSequence);
    WORKS(monitor.Stop());
    WORKS(publisher.Publish(kBrake));
    CHECK(Now() > MonotonicNow());
}

} // namespace

void TestRuntime() {
    LambdasAreTransportsAndCallbacks();
    ACTransportServesAndThePublisherClosesIt();
    ThreadsEndWithTheirObjects();
}
