// on_event stops a thread whose callback calls the same subscriber. A fault here hangs.
#include "tests.hpp"
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

// One of the two calls that wait for each other.
class Call {
  public:
    template <typename Body> void Make(Body body) {
        thread_ = syscall(SYS_gettid);
        is_busy_ = body() == Errc::kBusy;
        has_returned_ = true;
    }

    void AwaitSleep() const {
        while (!has_returned_ && !IsAsleep()) {
            std::this_thread::yield();
        }
    }

    bool WasBusy() const { return has_returned_ && is_busy_; }

  private:
    bool IsAsleep() const {
        std::string line;
        std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread_) + "/stat"), line);
        return line.find(") S ") != std::string::npos;
    }

    std::atomic<long> thread_{0};
    std::atomic<bool> is_busy_{false};
    std::atomic<bool> has_returned_{false};
};

void Await(const std::atomic<bool> &flag) {
    while (!flag) {
        std::this_thread::yield();
    }
}

enum class Callback { kWrite, kOnFailure, kOnAlert };
enum class Ending { kStop, kStopWithin, kDestructor, kPublishersDestructor };

void OneCallIsRefused(Callback callback, Ending ending, bool stop_comes_first) {
    Call stop;
    Call inner;
    std::atomic<bool> in_callback{false};
    std::atomic<bool> in_event{false};
    std::function<ErrorCode()> end;
    SubscriberConfig config;
    config.on_event = [&](const Event &) {
        if (end && !in_event.exchange(true)) {
            if (!stop_comes_first) {
                inner.AwaitSleep();
            }
            stop.Make(end);
        }
    };
    Subscriber subscriber(FrameConfig(1, 2), config);
    const auto call_if = [&](Callback here) {
        if (here == callback && !in_callback.exchange(true)) {
            Await(in_event);
            if (stop_comes_first) {
                stop.AwaitSleep();
            }
            inner.Make([&] { return subscriber.ResetReceiver().Error(); });
        }
    };
    auto publisher = std::make_unique<Publisher<32>>(FrameConfig(1, 2), [&](const Message &) {
        call_if(Callback::kWrite);
        return -1;
    });
    auto worker = std::make_unique<Worker>(*publisher, 4, 4,
                                           [&](const Failure &) { call_if(Callback::kOnFailure); });
    auto monitor = std::make_unique<MonitorThread>(
        subscriber, RateConfig(1ms).Threshold(Status::kTransportError, 1),
        [&](const Alert &) { call_if(Callback::kOnAlert); });
    WORKS(worker->Enqueue(1));
    WORKS(worker->Start());
    WORKS(subscriber.NoteTransportError());
    Await(in_callback);

    end = [&]() -> ErrorCode {
        const bool is_monitor = callback == Callback::kOnAlert;
        switch (ending) {
        case Ending::kStop: return (is_monitor ? monitor->Stop() : worker->Stop()).Error();
        case Ending::kStopWithin: return worker->StopWithin(1h).Error();
        case Ending::kDestructor: is_monitor ? monitor.reset() : worker.reset(); break;
        case Ending::kPublishersDestructor: publisher.reset(); break;
        }
        return Errc::kOk;
    };
    WORKS(subscriber.NoteTransportError());
    if (monitor) {
        WORKS(monitor->Stop());
    }
    if (worker) {
        WORKS(worker->Stop());
        CHECK(worker->Stats()->failed == 1);
    }
    // The kernel refuses both if they close the circle in the same instant.
    CHECK(stop.WasBusy() || inner.WasBusy());
}

} // namespace

void TestCircles() {
    for (const bool stop_comes_first : {false, true}) {
        for (const Ending ending : {Ending::kStop, Ending::kDestructor}) {
            OneCallIsRefused(Callback::kWrite, ending, stop_comes_first);
            OneCallIsRefused(Callback::kOnFailure, ending, stop_comes_first);
            OneCallIsRefused(Callback::kOnAlert, ending, stop_comes_first);
        }
        OneCallIsRefused(Callback::kWrite, Ending::kStopWithin, stop_comes_first);
        OneCallIsRefused(Callback::kWrite, Ending::kPublishersDestructor, stop_comes_first);
    }
}
