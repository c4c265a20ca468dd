// Whatever the user's code throws is caught and reported. One that got through would abort.
#include "tests.hpp"

#ifdef __cpp_exceptions
#include <stdexcept>
#include <thread>
#include <vector>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

template <typename R> struct Throws {
    template <typename... Arguments> R operator()(Arguments &&.../*ignored*/) const {
        throw std::runtime_error("from the user");
    }
};

void InThePublisher() {
    FrameSender sender({1, 2});
    Transport transport;
    transport.write = Throws<std::int32_t>();
    transport.close = Throws<std::int32_t>();
    Publisher<32> publisher(sender, transport);
    const ErrorCode error = publisher.Publish({}).Error();
    CHECK(error == Errc::kTransportFailed && error.SupportData() == kTransportThrew);
    {
        Worker worker(publisher, 2, 0, Throws<void>());
        WORKS(worker.Enqueue({}));
        WORKS(worker.Enqueue({}));
        WORKS(worker.Stop());
        CHECK(worker.Stats()->failed == 2 && worker.ExceptionCount() == 2);
    }
    CHECK(publisher.Close().Error().SupportData() == kTransportThrew &&
          publisher.ExceptionCount() == 4);

    Publisher<32> timeless(FrameConfig(1, 2), [](const Message &) { return 0; },
                           {Throws<Time>(), {}});
    FAILS(timeless.Publish({}), kClockFailed);
}

void InTheSubscriber() {
    FrameHeader frame{};
    WORKS(FrameSender({1, 2}).Protect(frame, 0s));
    FrameReceiver receiver({1, 2});
    SubscriberConfig config;
    config.transport.read = Throws<std::int32_t>();
    config.type_check = Throws<bool>();
    config.on_event = Throws<void>();
    Subscriber subscriber(FrameConfig(1, 2), config);
    const RateConfig rates = RateConfig(1ms).Threshold(Status::kSchemaViolation, 1);
    RateMonitor polled(rates, *subscriber.GetSnapshot(), 0s);
    const MonitorThread thread(subscriber, rates, Throws<void>());

    CHECK(subscriber.TakeValidated().Error().SupportData() == kTransportThrew);
    CHECK(subscriber.Deliver({frame, {}}).GetStatus() == Status::kSchemaViolation &&
          subscriber.ExceptionCount() == 4);
    FAILS(polled.Poll(*subscriber.GetSnapshot(), 1s, Throws<void>()), kCallbackThrew);
    while (thread.ExceptionCount() == 0) {
        std::this_thread::yield();
    }

    config = {};
    config.transport.read = [&](Message &message) {
        message.data = frame;
        return 1;
    };
    FAILS(Subscriber(receiver, config).Dispatch(2, Throws<void>()), kCallbackThrew);

    // A clock that throws once costs one message, and the receiver's state is none the worse.
    int reads = 0;
    config.clocks.now = [&] { return ++reads == 1 ? Throws<Time>()() : Time(0s); };
    std::vector<Status> seen;
    WORKS(receiver.Reset());
    WORKS(Subscriber(receiver, config).Dispatch(3, [&](const Sample &sample) {
        seen.push_back(sample.GetStatus());
    }));
    CHECK(seen == (std::vector<Status>{Status::kNotChecked, Status::kOk, Status::kDuplicate}));
}

} // namespace

void TestExceptions() {
    InThePublisher();
    InTheSubscriber();
}
#endif
