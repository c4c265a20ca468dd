// Faults of a network, as a subscriber sees them.
#include "tests.hpp"

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

SubscriberConfig ConfigAt(const Duration &now) {
    SubscriberConfig config;
    config.clocks = ClocksAt(now);
    return config;
}

template <typename Config> void AStuckGatewaysLoopIsRefused(const Config &config) {
    Duration now = 1s;
    Buffer wire;
    Publisher<32> publisher(config, WriteTo(wire), ClocksAt(now));
    Subscriber subscriber(config, ConfigAt(now));
    std::vector<Buffer> sent;
    for (std::uint32_t value = 0; value < 20; ++value, now += 10ms) {
        WORKS(publisher.Publish(value));
        CHECK(subscriber.Deliver({wire, {}}).IsValid());
        sent.push_back(wire);
    }

    // The gateway sends its last eight messages again and again, at their usual pace.
    int released = 0;
    for (std::size_t index = 0; index < 80; ++index, now += 10ms) {
        released += subscriber.Deliver({sent[12 + index % 8], {}}).IsUsable() ? 1 : 0;
    }
    CHECK(released == 0);
}

void ARebootedSenderIsUsableAfterFourMessages() {
    const FrameConfig config(1, 2);
    Duration now = 1s;
    Subscriber subscriber(config, ConfigAt(now));
    Buffer wire;
    const auto boot = [&](Duration uptime, int messages) {
        Publisher<32> publisher(config, WriteTo(wire), ClocksAt(uptime));
        int refused = 0;
        for (int index = 0; index < messages; ++index, now += 10ms, uptime += 10ms) {
            WORKS(publisher.Publish(index));
            if (!subscriber.Deliver({wire, {}}).IsUsable()) {
                CHECK(refused++ == index);
            }
        }
        return refused;
    };
    CHECK(boot(200ms, 100) == 0);
    now += 500ms;
    CHECK(boot(203ms, 20) == 4);
}

template <typename Config> void APayloadThatWaitedIsNotReleased(const Config &config) {
    Duration now = 1s;
    Buffer wire;
    Publisher<32> publisher(config, WriteTo(wire), ClocksAt(now));
    SubscriberConfig watched = ConfigAt(now);
    watched.watchdog = 50ms;
    std::int32_t waiting = 0;
    watched.transport.read = [&](Message &message) {
        message.data = wire;
        return std::exchange(waiting, 0);
    };
    Subscriber called(config, watched);
    Subscriber polled(config, watched);

    for (const Duration wait : {0ms, 0ms, 10ms, 51ms}) {
        now += 10ms;
        FAILS(polled.TakeValidated(), kNoMessage);
        WORKS(publisher.Publish(wait.count()));
        waiting = 1;
        const Duration arrived = std::exchange(now, now + wait);
        for (const Sample &sample :
             {called.Deliver({wire, {}}, arrived), *polled.TakeValidated()}) {
            CHECK(sample.GetStatus() == (wait > 50ms ? Status::kWaitedTooLong : Status::kOk));
            CHECK(sample.IsUsable() == (wait <= 50ms));
        }
    }
}

enum class Slow { kTypeCheck, kOnEvent };

template <typename Config> void ACallbackOutlastsTheWatchdog(const Config &config, Slow slow) {
    Duration now = 1s;
    Duration stall = 0s;
    Buffer wire;
    Publisher<32> publisher(config, WriteTo(wire), ClocksAt(now));
    SubscriberConfig watched = ConfigAt(now);
    watched.watchdog = 50ms;
    const auto stall_if = [&](Slow here) { now += here == slow ? std::exchange(stall, 0s) : 0s; };
    watched.on_event = [&](const Event &) { stall_if(Slow::kOnEvent); };
    watched.type_check = [&](Bytes) {
        stall_if(Slow::kTypeCheck);
        return true;
    };
    Subscriber subscriber(config, watched);

    for (const Duration length : {0ms, 0ms, 10ms, 0ms, 51ms}) {
        now += 10ms;
        // The first of the two is lost, which raises an event.
        WORKS(publisher.Publish(1));
        WORKS(publisher.Publish(2));
        stall = length;
        const Sample sample = subscriber.Deliver({wire, {}});
        CHECK(sample.IsUsable() == (length <= 50ms));
        CHECK((sample.GetStatus() == Status::kWaitedTooLong) == (length > 50ms));
    }
    CHECK(subscriber.GetSnapshot()->health.liveness == NROS_SAFETY_LIVENESS_SILENT);
}

} // namespace

void TestFaults() {
    AStuckGatewaysLoopIsRefused(FrameConfig(1, 2));
    AStuckGatewaysLoopIsRefused(AutosarConfig(kProfile04, 1));
    ARebootedSenderIsUsableAfterFourMessages();
    APayloadThatWaitedIsNotReleased(FrameConfig(1, 2));
    APayloadThatWaitedIsNotReleased(AutosarConfig(kProfile04, 1));
    AutosarConfig lossy(kProfile04, 1);
    lossy.max_delta_counter = 3;
    for (const Slow slow : {Slow::kTypeCheck, Slow::kOnEvent}) {
        ACallbackOutlastsTheWatchdog(FrameConfig(1, 2), slow);
        ACallbackOutlastsTheWatchdog(lossy, slow);
    }
}
