// Objects that end out of order, or from their own callbacks. Most faults here need a sanitizer.
#include "tests.hpp"
#include <csignal>
#include <future>
#include <memory>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

const FrameHeader kDamaged{{1}};

FrameConfig Frames() { return {1, 2}; }
RateConfig AnyCrcFailure() { return RateConfig(1ms).Threshold(Status::kCrcFailure, 1); }
std::int32_t Refuse(const Message & /*message*/) { return -1; }

// A callback's captures end with its object, so the callbacks here do all their work in this call.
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
        FAILS(worker->Enqueue({}), kNotInitialized);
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
    FAILS(worker.Start(), kNotInitialized);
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

// Whether `body`, in a child process, aborts and says `words` on stderr.
template <typename Body> bool AbortsSaying(const char *words, Body body) {
    int ends[2] = {};
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    if (child == 0) {
        const rlimit no_core_file{};
        setrlimit(RLIMIT_CORE, &no_core_file);
        dup2(ends[1], STDERR_FILENO);
        body();
        _exit(0);
    }
    close(ends[1]);
    int status = 0;
    waitpid(child, &status, 0);
    std::array<char, 256> said{};
    const bool has_spoken = read(ends[0], said.data(), said.size() - 1) > 0;
    close(ends[0]);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT && has_spoken &&
           strstr(said.data(), words) != nullptr;
}

void WhatCannotEndStopsTheProgram() {
    CHECK(AbortsSaying("a Subscriber was destroyed", [] {
        std::unique_ptr<Subscriber> subscriber;
        SubscriberConfig config;
        config.type_check = [&](Bytes) {
            subscriber.reset();
            return true;
        };
        subscriber = std::make_unique<Subscriber>(Frames(), config);
        FrameHeader frame{};
        FrameSender(Frames()).Protect(frame, Now()).Value();
        static_cast<void>(subscriber->Deliver({frame, {}}));
    }));
    CHECK(AbortsSaying("a Publisher was destroyed", [] {
        std::unique_ptr<Publisher<32>> publisher;
        Clocks clocks;
        clocks.now = [&] {
            publisher.reset();
            return 0s;
        };
        publisher = std::make_unique<Publisher<32>>(Frames(), Refuse, clocks);
        static_cast<void>(publisher->Publish({}));
    }));
    CHECK(AbortsSaying("a Worker was destroyed", [] {
        std::unique_ptr<Worker> worker;
        Publisher<32> publisher(Frames(), [&](const Message &) {
            worker.reset();
            return 0;
        });
        worker = std::make_unique<Worker>(publisher, 1, 0, [](const Failure &) {});
        worker->Start().Value();
        static_cast<void>(worker->Enqueue({}));
        std::this_thread::sleep_for(30s);
    }));
}

} // namespace

void TestEndings() {
    // First, because a thread that ends itself may still hold a lock that a child would inherit.
    WhatCannotEndStopsTheProgram();
    APublisherEndsBeforeItsWorker();
    DestroyDoesNotWaitForAStuckWrite();
    ASubscriberEndsBeforeItsMonitor();
    for (const bool throws : {false, true}) {
        for (const From from : {From::kRead, From::kOnEvent, From::kOnSample}) {
            ASubscriberEnds(from, throws);
        }
        APublisherEndsFromItsWrite(throws);
        ARateMonitorEndsFromItsPoll(throws);
        for (const bool what_it_serves : {false, true}) {
            AFailureEnds(what_it_serves, throws);
            AnAlertEnds(what_it_serves, throws);
        }
    }
}
