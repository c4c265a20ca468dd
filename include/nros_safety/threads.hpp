// The worker and the monitor thread, for hosted systems.
#ifndef NROS_SAFETY_THREADS_HPP
#define NROS_SAFETY_THREADS_HPP

#include <nros_safety/publisher.hpp>
#include <nros_safety/subscriber.hpp>

namespace nros {
namespace safety {

using WorkerStats = nros_safety_worker_stats;

// An accepted message that was not delivered.
struct Failure {
    ErrorCode error;
    Bytes payload;
    Receipt receipt;
};

// Takes messages from many threads. Its publisher is the worker's until either of them ends.
// When it ends it delivers what is queued, unless the last stop ran out of time.
class Worker : public detail::PinnedObject<nros_safety_worker> {
  public:
    template <std::size_t Capacity>
    Worker(Publisher<Capacity> &publisher, std::size_t depth, std::size_t max_len,
           const Callable<void(const Failure &)> &on_failure)
        : on_failure_(on_failure) {
        const nros_safety_worker_config config = {depth, max_len, on_failure_ ? OnFailure : nullptr,
                                                  this};
        Initialized(nros_safety_worker_init(Native(), publisher.Native(), &config));
    }

    Worker(const Worker &) = delete;
    Worker &operator=(const Worker &) = delete;
    ~Worker() { nros_safety_end(Native()); }

    Result<void> Start() noexcept { return detail::Code(nros_safety_worker_start(Native())); }
    Result<void> Stop() noexcept { return detail::Code(nros_safety_worker_stop(Native())); }

    // Gives how many messages remain. A limit that has passed already does not wait.
    Result<std::uint64_t> StopWithin(Duration limit) noexcept {
        const std::uint64_t limit_ns = limit.count() < 0 ? 0 : detail::Nanoseconds(limit);
        return detail::Output<std::uint64_t>(nros_safety_worker_stop_within, Native(), limit_ns);
    }

    // Ends the worker now. Where the destructor would wait for a stuck write, this gives
    // Errc::kBusy after a stop that ran out of time and one more second.
    Result<void> Destroy() noexcept { return detail::Code(nros_safety_worker_destroy(Native())); }

    Result<void> Enqueue(Bytes payload) noexcept {
        return detail::Code(nros_safety_worker_enqueue(Native(), payload.data(), payload.size()));
    }

    // Queues the bytes of a plain value, for Sample::As.
    template <typename T, typename = detail::IfValue<T>>
    Result<void> Enqueue(const T &value) noexcept {
        return Enqueue(detail::BytesOf(value));
    }

    Result<WorkerStats> Stats() const noexcept {
        return detail::Output<WorkerStats>(nros_safety_worker_get_stats, Native());
    }
    std::uint32_t ExceptionCount() const noexcept { return firewall_.Caught(); }

  private:
    static void OnFailure(void *context, const nros_safety_failure *raw) noexcept {
        auto &self = *static_cast<Worker *>(context);
        const ErrorCode error = detail::Code(raw->result, raw->receipt.transport_error);
        self.firewall_.Run([&] {
            self.on_failure_({error, {raw->payload, raw->payload_len}, raw->receipt});
        });
    }

    Callable<void(const Failure &)> on_failure_;
    detail::Firewall firewall_;
};

// Runs from its construction until Stop or its end. A subscriber that ends is watched no more.
class MonitorThread : public detail::PinnedObject<nros_safety_monitor_thread> {
  public:
    MonitorThread(const AnySubscriber &subscriber, const RateConfig &config,
                  const Callable<void(const Alert &)> &on_alert)
        : on_alert_(on_alert) {
        Initialized(nros_safety_monitor_thread_init(Native(), subscriber.Native(), &config.Native(),
                                                    on_alert_ ? OnAlert : nullptr, this));
    }

    MonitorThread(const MonitorThread &) = delete;
    MonitorThread &operator=(const MonitorThread &) = delete;
    ~MonitorThread() { nros_safety_end(Native()); }

    // Watches one more subscriber, with thresholds of its own. An alert names its topic.
    Result<void> Watch(const AnySubscriber &subscriber, const RateConfig &config) noexcept {
        return detail::Code(
            nros_safety_monitor_thread_watch(Native(), subscriber.Native(), &config.Native()));
    }

    Result<void> Stop() noexcept { return detail::Code(nros_safety_monitor_thread_stop(Native())); }
    std::uint32_t ExceptionCount() const noexcept { return firewall_.Caught(); }

  private:
    static void OnAlert(void *context, const Alert *alert) noexcept {
        auto &self = *static_cast<MonitorThread *>(context);
        self.firewall_.Run([&] { self.on_alert_(*alert); });
    }

    Callable<void(const Alert &)> on_alert_;
    detail::Firewall firewall_;
};

} // namespace safety
} // namespace nros

#endif
