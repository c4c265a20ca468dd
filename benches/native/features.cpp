// The runtime and the queue, through C and through the C++ wrappers.
#include "cases.hpp"
#include <thread>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

// The last three have constant clocks.
enum class Watch { kNone, kSupervised, kConstantClocks, kBesideAThread, kSharedWithAThread };

// The C cases call the C API on the state inside these objects.
struct Objects {
    Objects(Messages messages, Watch watch)
        : subscriber(FrameConfig(0, 0), Config(watch != Watch::kNone)) {
        for (const MutableBytes bytes : messages) {
            Require(sender.Protect(bytes, 0s).HasValue());
        }
        nros_safety_publisher_config config{};
        config.transport.write = [](void *, const nros_safety_message *) { return 0; };
        config.buffer = buffer.data();
        config.buffer_len = buffer.size();
        nros_safety_frame_publisher_init(&c_publisher, c_sender.Native(), &config);
        if (watch >= Watch::kConstantClocks) {
            UseConstantClocks();
        }
        nros_safety_health health;
        const auto ask = [&] { nros_safety_subscriber_health(subscriber.Native(), &health); };
        if (watch == Watch::kBesideAThread) {
            std::thread([] {}).join();
        } else if (watch == Watch::kSharedWithAThread) {
            std::thread(ask).join();
            ask();
        }
    }

    void UseConstantClocks() {
        static const nros_safety_state_machine_config limits{};
        nros_safety_subscriber_config config{};
        config.clock.now_ns = config.clock.monotonic_ns = [](void *) -> std::int64_t { return 1; };
        config.transport.read = [](void *waiting, nros_safety_message *message) {
            message->data = static_cast<MutableBytes *>(waiting)->data();
            message->len = static_cast<MutableBytes *>(waiting)->size();
            return 1;
        };
        config.transport.context = &waiting;
        config.watchdog.timeout_ns = 1000;
        config.state_machine = &limits;
        Require(nros_safety_frame_subscriber_init(subscriber.Native(), receiver.Native(),
                                                  &config) == NROS_SAFETY_OK);
    }

    static SubscriberConfig Config(bool supervised) {
        SubscriberConfig config;
        config.watchdog = supervised ? 1000s : 0s;
        config.run_state_machine = supervised;
        return config;
    }

    FrameSender sender{{0, 0}};
    FrameSender c_sender{{0, 0}};
    FrameReceiver receiver{{0, 0}};
    Publisher<8192> publisher{FrameConfig(0, 0), [](const Message &) { return 0; }};
    Subscriber subscriber;
    MutableBytes waiting;
    Queue<4, 4096> queue;
    nros_safety_publisher c_publisher{};
    std::array<std::uint8_t, 8192> buffer{};
    std::array<char, 4096> text{};
};

// `call(objects, bytes)` says whether it went well.
template <typename Call> bool Case(const char *name, Call call, Watch watch = Watch::kNone) {
    return Register(name, [=](Messages messages) {
        auto kept = std::make_shared<Objects>(messages, watch);
        return Cycle(
            messages,
            [kept] { Require(kept->receiver.Reset() && kept->subscriber.ResetReceiver()); },
            [&objects = *kept, call](MutableBytes bytes) { Require(call(objects, bytes)); });
    });
}

const auto deliver_in_c = [](Objects &o, MutableBytes bytes) {
    const nros_safety_message message = {bytes.data(), bytes.size(), nullptr, 0};
    nros_safety_sample sample;
    nros_safety_subscriber_deliver(o.subscriber.Native(), &message, &sample);
    return sample.verdict.status == NROS_SAFETY_STATUS_OK;
};

const auto take_in_c = [](Objects &o, MutableBytes bytes) {
    o.waiting = bytes;
    nros_safety_sample sample;
    nros_safety_subscriber_take_validated(o.subscriber.Native(), &sample);
    return sample.verdict.status == NROS_SAFETY_STATUS_OK;
};

const auto deliver_in_cpp = [](Objects &o, MutableBytes bytes) {
    return o.subscriber.Deliver({bytes, {}}).GetStatus() == Status::kOk;
};

// As BURST in queue.rs.
constexpr std::size_t kBurst = 100000;

// Each step gets how many messages are left, and gives how many it moved.
template <typename Push, typename Pop> bool BetweenThreads(const char *name, Push push, Pop pop) {
    return Register(name, [=](Messages messages) -> Loop {
        return [=, queue = std::make_shared<Queue<1024, 64>>()](std::uint64_t calls) {
            const auto repeat = [=, native = queue->Native()](auto step) {
                for (std::size_t left = calls * kBurst; left > 0;) {
                    const std::size_t moved = step(native, messages[0], left);
                    left -= moved;
#ifdef __x86_64__
                    if (moved == 0) {
                        __builtin_ia32_pause();
                    }
#endif
                }
            };
            std::thread producer(repeat, push);
            repeat(pop);
            producer.join();
        };
    });
}

constexpr std::size_t kBatch = 32;

[[maybe_unused]] const bool registered[] = {
    Case("cpp protect frame",
         [](Objects &o, MutableBytes bytes) { return o.sender.Protect(bytes, 0s).HasValue(); }),
    Case("cpp validate frame",
         [](Objects &o, MutableBytes bytes) {
             return o.receiver.Validate(bytes, 0s).Payload().HasValue();
         }),
    Case("c publish",
         [](Objects &o, MutableBytes bytes) {
             return nros_safety_publisher_publish(&o.c_publisher, bytes.data(), bytes.size(),
                                                  nullptr) == NROS_SAFETY_OK;
         }),
    Case("cpp publish",
         [](Objects &o, MutableBytes bytes) { return o.publisher.Publish(bytes).HasValue(); }),
    Case("c subscribe", deliver_in_c),
    Case("cpp subscribe", deliver_in_cpp),
    Case("c supervise", deliver_in_c, Watch::kSupervised),
    Case("cpp supervise", deliver_in_cpp, Watch::kSupervised),
    Case("c constant", deliver_in_c, Watch::kConstantClocks),
    Case("cpp constant", deliver_in_cpp, Watch::kConstantClocks),
    Case("c take", take_in_c, Watch::kConstantClocks),
    Case("c constant beside", deliver_in_c, Watch::kBesideAThread),
    Case("c take beside", take_in_c, Watch::kBesideAThread),
    Case("c constant shared", deliver_in_c, Watch::kSharedWithAThread),
    Case("c take shared", take_in_c, Watch::kSharedWithAThread),
    Case("c queue",
         [](Objects &o, MutableBytes bytes) {
             std::size_t len = 0;
             nros_safety_queue_push(o.queue.Native(), bytes.data(), bytes.size());
             return nros_safety_queue_pop(o.queue.Native(), bytes.data(), bytes.size(), &len) ==
                    NROS_SAFETY_OK;
         }),
    Case("cpp queue",
         [](Objects &o, MutableBytes bytes) { return o.queue.Push(bytes) && o.queue.Pop(bytes); }),
    Case("c json",
         [](Objects &o, MutableBytes) {
             nros_safety_snapshot snapshot;
             nros_safety_subscriber_snapshot(o.subscriber.Native(), &snapshot);
             return nros_safety_snapshot_to_json(&snapshot, o.text.data(), o.text.size(),
                                                 nullptr) == NROS_SAFETY_OK;
         }),
    Case("cpp json",
         [](Objects &o, MutableBytes) {
             return ToJson(*o.subscriber.GetSnapshot(), o.text).HasValue();
         }),
    BetweenThreads(
        "c threads single",
        [](nros_safety_queue *queue, MutableBytes bytes, std::size_t) -> std::size_t {
            return nros_safety_queue_push(queue, bytes.data(), bytes.size()) == NROS_SAFETY_OK;
        },
        [](nros_safety_queue *queue, MutableBytes, std::size_t) -> std::size_t {
            std::uint8_t buffer[64];
            std::size_t len = 0;
            return nros_safety_queue_pop(queue, buffer, sizeof buffer, &len) == NROS_SAFETY_OK;
        }),
    BetweenThreads(
        "c threads batched",
        [](nros_safety_queue *queue, MutableBytes bytes, std::size_t left) {
            nros_safety_bytes batch[kBatch];
            std::fill_n(batch, kBatch, nros_safety_bytes{bytes.data(), bytes.size()});
            nros_safety_queue_push_batch(queue, batch, std::min(left, kBatch), &left);
            return left;
        },
        [](nros_safety_queue *queue, MutableBytes, std::size_t left) {
            std::uint8_t buffer[kBatch * 64];
            std::size_t lens[kBatch];
            nros_safety_queue_pop_batch(queue, buffer, 64, lens, kBatch, &left);
            return left;
        }),
};

} // namespace
