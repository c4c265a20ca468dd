// What both adapters promise of a reader that is read too slowly. The messages are bare numbers, so
// nothing here rests on a sender's counter.
#ifndef SLOW_READERS_HPP
#define SLOW_READERS_HPP

#include "../cpp/tests.hpp"
#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <random>
#include <thread>

// Only so that a fault does not hang the test. A sound run takes a second or two.
inline bool IsOutOfTime() {
    static const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    return std::chrono::steady_clock::now() > end;
}

template <typename Condition> bool Eventually(Condition holds) {
    while (!holds()) {
        if (IsOutOfTime()) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
}

// A writer, and a reader of its topic.
struct Path {
    std::int32_t Write(std::uint32_t number) const {
        const nros_safety_message message = {reinterpret_cast<const std::uint8_t *>(&number),
                                             sizeof number, nullptr, 0};
        return out.write(out.context, &message);
    }

    std::int32_t Read(std::uint32_t &number) const {
        nros_safety_message message{};
        const std::int32_t outcome = in.read(in.context, &message);
        if (outcome == 1 && message.len == sizeof number) {
            memcpy(&number, message.data, sizeof number);
        }
        return outcome;
    }

    std::vector<std::uint32_t> ReadAll() const {
        std::vector<std::uint32_t> numbers;
        for (std::uint32_t number = 0; Read(number) == 1;) {
            numbers.push_back(number);
        }
        return numbers;
    }

    bool Awaits(std::uint32_t wanted) const {
        return Eventually([&] {
            const std::vector<std::uint32_t> numbers = ReadAll();
            return !numbers.empty() && numbers.back() == wanted;
        });
    }

    // Waits until both ends know of each other, and leaves nothing on its way.
    bool Connects() const {
        return Eventually([&] { return Write(0) == 0 && !ReadAll().empty(); }) && Write(1) == 0 &&
               Awaits(1);
    }

    nros_safety_transport out, in;
    std::function<std::uint64_t()> dropped;
    // What a read gives to report drops.
    std::int32_t report;
};

// Random bursts of writes and reads, beside a model of the queue.
inline void TheNewestWaitAndTheRestIsCounted(const Path &path, std::uint32_t depth) {
    std::minstd_rand random(depth);
    std::deque<std::uint32_t> waiting;
    std::uint32_t written = 0;
    std::uint64_t dropped = 0;
    std::uint64_t reported = 0;
    // Samples that have been read while drops were unreported, and since the last report.
    std::uint32_t overdue = 0;
    std::uint32_t since_report = depth;
    bool agrees = true;
    for (int round = 0; round < 500 && agrees; ++round) {
        for (auto writes = random() % (2 * depth + 2); writes > 0; --writes) {
            agrees = agrees && path.Write(++written) == 0;
            waiting.push_back(written);
        }
        for (; waiting.size() > depth; ++dropped) {
            waiting.pop_front();
        }
        agrees = agrees && (round % 3 != 0 || path.dropped() == dropped);
        for (auto reads = random() % (2 * depth + 2); reads > 0 && agrees; --reads) {
            const bool is_unreported = depth != 1 && reported != dropped;
            std::uint32_t number = 0;
            const std::int32_t outcome = path.Read(number);
            if (outcome == path.report) {
                agrees = is_unreported && (since_report >= depth || waiting.empty());
                reported = dropped;
                overdue = since_report = 0;
            } else if (waiting.empty()) {
                agrees = outcome == 0 && !is_unreported;
                since_report = depth;
            } else {
                overdue += is_unreported ? 1 : 0;
                agrees = outcome == 1 && number == waiting.front() && overdue <= depth;
                waiting.pop_front();
                ++since_report;
            }
        }
    }
    CHECK(agrees && dropped > 100 && path.dropped() == dropped);
}

// With the writer, the reader and an observer of the count on three threads.
inline void EverySampleIsReadOrCounted(const Path &path) {
    const std::uint32_t count = 20000;
    std::atomic<bool> is_done{false};
    std::thread observer([&] {
        while (!is_done) {
            path.dropped();
            std::this_thread::yield();
        }
    });
    std::thread writer([&] {
        for (std::uint32_t number = 1; number <= count; ++number) {
            path.Write(number);
        }
    });
    std::uint64_t read = 0;
    bool is_in_order = true;
    for (std::uint32_t last = 0, number = 0; last != count && !IsOutOfTime();) {
        if (path.Read(number) == 1) {
            is_in_order = is_in_order && number > last;
            last = number;
            ++read;
        }
    }
    writer.join();
    is_done = true;
    observer.join();
    std::uint32_t none = 0;
    std::int32_t outcome = path.report;
    while (outcome == path.report) {
        outcome = path.Read(none);
    }
    CHECK(is_in_order && outcome == 0 && read + path.dropped() == count);
}

// Both paths share a link. The log is written a hundred times for each brake command, and is read
// `reads` times.
inline void ASlowTopicStarvesNoOther(const Path &log, std::uint32_t depth, const Path &brake,
                                     int reads) {
    CHECK(log.Connects() && brake.Connects());
    const std::uint64_t dropped_before = log.dropped();
    std::uint32_t written = 0;
    std::uint32_t newest = 0;
    std::uint64_t read = 0;
    std::uint64_t reports = 0;
    const auto read_log = [&] {
        const std::int32_t outcome = log.Read(newest);
        read += outcome == 1 ? 1 : 0;
        reports += outcome == log.report ? 1 : 0;
        return outcome;
    };
    const auto is_counted = [&] {
        return log.dropped() - dropped_before + read + depth >= written;
    };

    bool all_came = true;
    for (std::uint32_t command = 2; command < 150 && all_came; ++command) {
        for (int line = 0; line < 100; ++line) {
            all_came = all_came && log.Write(++written) == 0;
        }
        all_came = all_came && brake.Write(command) == 0 && brake.Awaits(command) &&
                   Eventually(is_counted);
        for (int turn = 0; turn < reads; ++turn) {
            read_log();
        }
    }
    CHECK(all_came);
    // Nothing more is written, and still the loss shows.
    CHECK(Eventually([&] {
        while (read_log() == 1) {
        }
        return newest == written && read_log() == 0;
    }));
    CHECK(reports != 0 && log.dropped() - dropped_before + read == written);
}

#endif
