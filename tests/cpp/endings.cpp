// Objects that end out of order, or from their own callbacks. Most faults here need a sanitizer.
#include "tests.hpp"
#include <future>
#include <memory>
#include <string>
#include <thread>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

const FrameHeader kDamaged{{1}};

FrameConfig Frames() { return {1, 2}; }
RateConfig AnyCrcFailure() { return RateConfig(1ms).Threshold(Status::kCrcFailure, 1); }
std::int32_t Refuse(const Message & /*message*/) { return -1; }

// Ends an object from a callback, which then throws if it is told to.
class Ender {
  public:
    explicit Ender(bool throws) : throws_(throws) {}

    template <typename T> void End(std::unique_ptr<T> &object) {
        const bool throws = throws_;
        if (object) {
            object.reset();
            ended_ = true;
        }
#ifdef __cpp_exceptions
        if (throws) {
            throw std::exception();
        }
#else
        static_cast<void>(throws);
#endif
    }

    bool HasEnded() const { return ended_; }
    void Wait() const {
        while (!ended_) {
            std::this_thread::yield();
        }
    }

  private:
    bool throws_;
    std::atomic<bool> ended_{false};
};

enum class From { kRead, kOnEvent, kOnSample };

void ASubscriberEnds(From from, bool throws) {
    Ender ender(throws);
    std::unique_ptr<Subscriber> subscriber;
    int reads = 0;
    const auto end_if = [&](From here) {
        if (here == from) {
            ender.End(subscriber);
        }
    };
    SubscriberConfig config;
    config.transport.read = [&](Message &message) {
        ++reads;
        message.data = kDamaged;
        end_if(From::kRead);
        return 1;
    };
    config.on_event = [&](const Event &) { end_if(From::kOnEvent); };
    FrameReceiver receiver(Frames());
    subscriber = std::make_unique<Subscriber>(receiver, config);
    static_cast<void>(subscriber->Dispatch(5, [&](const Sample &) { end_if(From::kOnSample); }));
    CHECK(ender.HasEnded() && reads == 1);

    if (from != From::kOnSample) {
        subscriber = std::make_unique<Subscriber>(receiver, config);
        static_cast<void>(subscriber->TakeValidated());
        CHECK(!subscriber);
    }
    if (from == From::kOnEvent) {
        subscriber = std::make_unique<Subscriber>(receiver, config);
        CHECK(subscriber->Deliver({kDamaged, {}}).GetStatus() == Status::kCrcFailure &&
              !subscriber);
    }
    WORKS(Subscriber(receiver).InitResult());
}

void AnEventOutlastsItsSubscriber() {
    std::unique_ptr<Subscriber> subscriber;
    std::string topic;
    SubscriberConfig config;
    config.topic = "brake";
    config.on_event = [&](const Event &event) {
        subscriber.reset();
        topic = event.topic;
    };
    subscriber = std::make_unique<Subscriber>(Frames(), config);
    CHECK(!subscriber->Deliver({kDamaged, {}}).IsUsable() && topic == "brake");
}

void APublisherEndsFromItsWrite(bool throws) {
    Ender ender(throws);
    std::unique_ptr<Publisher<32>> publisher;
    int closes = 0;
    Transport transport;
    transport.write = [&](const Message &) {
        ender.End(publisher);
        return 0;
    };
    transport.close = [&] { return closes++; };
    publisher = std::make_unique<Publisher<32>>(Frames(), transport);
    static_cast<void>(publisher->Publish({}));
    CHECK(ender.HasEnded() && closes == 1);
}

void AFailureEnds(bool the_publisher, bool throws) {
    Ender ender(throws);
    int failures = 0;
    auto publisher = std::make_unique<Publisher<32>>(Frames(), Refuse);
    std::unique_ptr<Worker> worker;
    std::promise<void> started;
    const std::future<void> has_started = started.get_future();
    worker = std::make_unique<Worker>(*publisher, 4, 0, [&](const Failure &) {
        has_started.wait();
        ++failures;
        the_publisher ? ender.End(publisher) : ender.End(worker);
    });
    WORKS(worker->Enqueue({}));
    WORKS(worker->Enqueue({}));
    WORKS(worker->Start());
    started.set_value();
    ender.Wait();
    CHECK(failures == 2);
    if (the_publisher) {
        FAILS(worker->Enqueue({}), kStopped);
    } else {
        FAILS(publisher->Publish({}), kTransportFailed);
    }
}

void AnAlertEnds(bool the_subscriber, bool throws) {
    Ender ender(throws);
    auto subscriber = std::make_unique<Subscriber>(Frames());
    std::unique_ptr<MonitorThread> monitor;
    std::promise<void> delivered;
    const std::future<void> was_delivered = delivered.get_future();
    monitor = std::make_unique<MonitorThread>(*subscriber, AnyCrcFailure(), [&](const Alert &) {
        was_delivered.wait();
        the_subscriber ? ender.End(subscriber) : ender.End(monitor);
    });
    CHECK(!subscriber->Deliver({kDamaged, {}}).IsUsable());
    delivered.set_value();
    ender.Wait();
}

void ARateMonitorEndsFromItsPoll(bool throws) {
    Ender ender(throws);
    Subscriber subscriber(Frames());
    auto monitor = std::make_unique<RateMonitor>(
        AnyCrcFailure().Threshold(Status::kHeaderTooShort, 1), *subscriber.GetSnapshot(), 0s);
    CHECK(!subscriber.Deliver({kDamaged, {}}).IsUsable() && !subscriber.Deliver({}).IsUsable());
    int alerts = 0;
    static_cast<void>(monitor->Poll(*subscriber.GetSnapshot(), 1s, [&](const Alert &) {
        ++alerts;
        ender.End(monitor);
    }));
    CHECK(alerts == 2 && !monitor);
}

void APublisherEndsBeforeItsWorker() {
    Buffer wire;
    auto publisher = std::make_unique<Publisher<32>>(Frames(), WriteTo(wire));
    Worker worker(*publisher, 4, 0, [](const Failure &) {});
    WORKS(worker.Enqueue({}));
    publisher.reset();
    CHECK(wire.size() == kFrameHeaderLen);
    WORKS(worker.Start());
    FAILS(worker.Enqueue({}), kStopped);
}

void DestroyDoesNotWaitForAStuckWrite() {
    std::promise<void> writing;
    std::promise<void> freed;
    const std::future<void> is_writing = writing.get_future();
    const std::future<void> is_freed = freed.get_future();
    Publisher<32> publisher(Frames(), [&](const Message &) {
        writing.set_value();
        is_freed.wait();
        return 0;
    });
    Worker worker(publisher, 1, 0, [](const Failure &) {});
    WORKS(worker.Enqueue({}));
    WORKS(worker.Start());
    is_writing.wait();
    CHECK(*worker.StopWithin(0s) == 1);
    FAILS(worker.Destroy(), kBusy);
    freed.set_value();
}

void ASubscriberEndsBeforeItsMonitor() {
    auto first = std::make_unique<Subscriber>(Frames());
    SubscriberConfig config;
    config.topic = "second";
    Subscriber second(Frames(), config);
    std::promise<std::string> topic;
    MonitorThread monitor(*first, AnyCrcFailure(),
                          [&](const Alert &alert) { topic.set_value(alert.topic); });
    WORKS(monitor.Watch(second, AnyCrcFailure()));
    first.reset();
    CHECK(!second.Deliver({kDamaged, {}}).IsUsable() && topic.get_future().get() == "second");
    WORKS(monitor.Stop());
    FAILS(monitor.Watch(second, AnyCrcFailure()), kStopped);
}

// The calls are the watchdog's start, a message's two times, and an event's.
void ASubscriberEndsFromItsClock(int call, bool throws) {
    Ender ender(throws);
    std::unique_ptr<Subscriber> subscriber;
    int calls = 0;
    SubscriberConfig config;
    config.clocks.now = config.clocks.monotonic = [&] {
        if (calls++ == call && subscriber) {
            ender.End(subscriber);
        }
        return 0s;
    };
    config.watchdog = 1s;
    config.on_event = [&](const Event &) { CHECK(subscriber != nullptr); };
    subscriber = std::make_unique<Subscriber>(Frames(), config);
    if (call == 0) {
        calls = 0;
        FAILS(subscriber->GetHealth(), kClosed);
    } else {
        CHECK(!subscriber->Deliver({kDamaged, {}}).IsUsable());
    }
    CHECK(ender.HasEnded() && calls == call + 1);
}

template <typename Sender, typename Format>
void ASubscriberEndsFromItsTypeCheck(const Format &format, bool throws) {
    Ender ender(throws);
    std::unique_ptr<Subscriber> subscriber;
    SubscriberConfig config;
    config.type_check = [&](Bytes) {
        ender.End(subscriber);
        return true;
    };
    subscriber = std::make_unique<Subscriber>(format, config);
    Sender sender(format);
    Publisher<32> publisher(sender, [&](const Message &message) {
        FAILS(subscriber->Deliver(message).Payload(), kClosed);
        return 0;
    });
    WORKS(publisher.Publish(1));
    CHECK(ender.HasEnded());
}

Clocks Ending(const Callable<void()> &end) {
    Clocks clocks;
    clocks.now = [kept = std::make_shared<Callable<void()>>(end)] {
        (*kept)();
        return 0s;
    };
    return clocks;
}

void APublisherEndsFromItsClock(bool throws) {
    Ender ender(throws);
    std::unique_ptr<Publisher<32>> publisher;
    publisher =
        std::make_unique<Publisher<32>>(Frames(), Refuse, Ending([&] { ender.End(publisher); }));
    FAILS(publisher->Publish({}), kClosed);
    CHECK(ender.HasEnded());
}

void APublisherEndsFromItsClose(bool throws) {
    Ender ender(throws);
    std::unique_ptr<Publisher<32>> publisher;
    int closes = 0;
    Transport transport;
    transport.write = Refuse;
    transport.close = [&] {
        ++closes;
        ender.End(publisher);
        return 0;
    };
    publisher = std::make_unique<Publisher<32>>(Frames(), transport);
    static_cast<void>(publisher->Close());
    CHECK(ender.HasEnded() && closes == 1);
}

// A publisher and its worker, with three messages queued.
struct Pair {
    Pair(const Callable<std::int32_t(const Message &)> &write,
         const Callable<void(const Failure &)> &on_failure) {
        Transport transport;
        transport.write = write;
        publisher = std::make_unique<Publisher<32>>(Frames(), transport);
        worker = std::make_unique<Worker>(*publisher, 4, 0, on_failure);
        for (int index = 0; index < 3; ++index) {
            WORKS(worker->Enqueue({}));
        }
    }

    void End(bool the_publisher) { the_publisher ? publisher.reset() : worker.reset(); }

    std::unique_ptr<Publisher<32>> publisher;
    std::unique_ptr<Worker> worker;
};

void AWorkersWriteEnds(bool the_publisher, bool throws) {
    Ender ender(throws);
    int abandoned = 0;
    Pair pair(
        [&](const Message &) {
            the_publisher ? ender.End(pair.publisher) : ender.End(pair.worker);
            return -1;
        },
        [&](const Failure &failure) { abandoned += failure.error == Errc::kAbandoned ? 1 : 100; });
    WORKS(pair.worker->Start());
    ender.Wait();
    CHECK(abandoned == 2);
}

void AWorkersClockEnds(bool the_publisher, bool throws) {
    Ender ender(throws);
    std::unique_ptr<Publisher<32>> publisher;
    std::unique_ptr<Worker> worker;
    const auto end = [&] { the_publisher ? ender.End(publisher) : ender.End(worker); };
    publisher = std::make_unique<Publisher<32>>(Frames(), Refuse, Ending(end));
    worker = std::make_unique<Worker>(*publisher, 4, 0, [](const Failure &) {});
    FAILS(worker->Enqueue({}), kClosed);
    CHECK(ender.HasEnded());
}

// The callback runs again inside the first reset, and goes on using its captures after both.
void AFailureEndsBoth(bool publisher_first) {
    int failures = 0;
    std::atomic<int> returns{0};
    Pair pair(Refuse, [&](const Failure &) {
        ++failures;
        pair.End(publisher_first);
        pair.End(!publisher_first);
        ++returns;
    });
    WORKS(pair.worker->Start());
    while (returns < 3) {
        std::this_thread::yield();
    }
    CHECK(failures == 3 && !pair.worker && !pair.publisher);
}

void AFailureEndsOneWhileTheOtherIsEnding(bool the_publisher) {
    int failures = 0;
    Pair pair(Refuse, [&](const Failure &) {
        ++failures;
        pair.End(the_publisher);
    });
    pair.End(!the_publisher);
    CHECK(failures == 3 && !pair.worker && !pair.publisher);
}

void AFailureEndsTheWorkerThatIsBeingStopped() {
    Pair pair(Refuse, [&](const Failure &) { pair.worker.reset(); });
    WORKS(pair.worker->Stop());
    CHECK(!pair.worker);
}

} // namespace

void TestEndings() {
    AFailureEndsBoth(false);
    AFailureEndsBoth(true);
    AFailureEndsOneWhileTheOtherIsEnding(false);
    AFailureEndsOneWhileTheOtherIsEnding(true);
    AFailureEndsTheWorkerThatIsBeingStopped();
    APublisherEndsBeforeItsWorker();
    DestroyDoesNotWaitForAStuckWrite();
    ASubscriberEndsBeforeItsMonitor();
    AnEventOutlastsItsSubscriber();
    for (const bool throws : {false, true}) {
        for (const From from : {From::kRead, From::kOnEvent, From::kOnSample}) {
            ASubscriberEnds(from, throws);
        }
        for (int call = 0; call < 4; ++call) {
            ASubscriberEndsFromItsClock(call, throws);
        }
        ASubscriberEndsFromItsTypeCheck<FrameSender>(Frames(), throws);
        ASubscriberEndsFromItsTypeCheck<AutosarSender>(AutosarConfig(kProfile04, 1), throws);
        APublisherEndsFromItsWrite(throws);
        APublisherEndsFromItsClock(throws);
        APublisherEndsFromItsClose(throws);
        ARateMonitorEndsFromItsPoll(throws);
        for (const bool what_it_serves : {false, true}) {
            AFailureEnds(what_it_serves, throws);
            AWorkersWriteEnds(what_it_serves, throws);
            AWorkersClockEnds(what_it_serves, throws);
            AnAlertEnds(what_it_serves, throws);
        }
    }
}
