// The deterministic queue, for one producer and one consumer.
#ifndef NROS_SAFETY_QUEUE_HPP
#define NROS_SAFETY_QUEUE_HPP

#include <array>
#include <nros_safety/result.hpp>
#include <nros_safety/span.hpp>

namespace nros {
namespace safety {

using QueueStats = nros_safety_queue_stats;

// Holds exactly Depth messages (0 means 64) of up to MaxLen bytes.
template <std::size_t Depth, std::size_t MaxLen>
class Queue : public detail::PinnedObject<nros_safety_queue> {
    static_assert(Depth <= std::size_t{1} << 30 && MaxLen <= NROS_SAFETY_MAX_MESSAGE_LEN,
                  "too large");

  public:
    // Up to Most messages that were popped together.
    template <std::size_t Most> class Batch {
      public:
        std::size_t size() const noexcept { return count_; }
        Bytes operator[](std::size_t index) const noexcept {
            return {bytes_.data() + index * MaxLen, lens_[index]};
        }

      private:
        friend Queue;
        std::array<std::uint8_t, Most * MaxLen> bytes_{};
        std::array<std::size_t, Most> lens_{};
        std::size_t count_ = 0;
    };

    Queue() noexcept {
        Initialized(
            nros_safety_queue_init(Native(), storage_.data(), sizeof storage_, Depth, MaxLen));
    }

    Result<void> Push(Bytes message) noexcept {
        return detail::Code(nros_safety_queue_push(Native(), message.data(), message.size()));
    }

    // Pushes in order until one is refused, and gives how many went in.
    template <typename Messages>
    NROS_SAFETY_NODISCARD std::size_t PushBatch(const Messages &messages) noexcept {
        nros_safety_bytes chunk[32];
        std::size_t total = 0;
        std::size_t count = 0;
        const auto flush = [&] {
            std::size_t pushed = 0;
            const nros_safety_result result =
                nros_safety_queue_push_batch(Native(), chunk, std::exchange(count, 0), &pushed);
            total += pushed;
            return result == NROS_SAFETY_OK;
        };
        for (const Bytes message : messages) {
            chunk[count++] = {message.data(), message.size()};
            if (count == sizeof chunk / sizeof *chunk && !flush()) {
                return total;
            }
        }
        if (count > 0) {
            flush();
        }
        return total;
    }

    // Room to write in place. Nothing is queued before Commit.
    Result<MutableBytes> Reserve(std::size_t len = MaxLen) noexcept {
        return Result<MutableBytes>::From([&](MutableBytes &room) {
            std::uint8_t *data = nullptr;
            const ErrorCode code = detail::Code(nros_safety_queue_reserve(Native(), len, &data));
            room = {data, len};
            return code;
        });
    }

    Result<void> Commit(std::size_t len) noexcept {
        return detail::Code(nros_safety_queue_commit(Native(), len));
    }

    // The part of `buffer` that the message fills. If it does not fit, it stays queued.
    Result<MutableBytes> Pop(MutableBytes buffer) noexcept {
        return Result<MutableBytes>::From([&](MutableBytes &message) {
            std::size_t len = 0;
            const ErrorCode code =
                detail::Code(nros_safety_queue_pop(Native(), buffer.data(), buffer.size(), &len));
            message = buffer.first(len);
            return code;
        });
    }

    template <std::size_t Most> Result<void> PopBatch(Batch<Most> &batch) noexcept {
        return detail::Code(nros_safety_queue_pop_batch(Native(), batch.bytes_.data(), MaxLen,
                                                        batch.lens_.data(), Most, &batch.count_));
    }

    // The oldest message in place, until Release.
    Result<Bytes> Peek() noexcept {
        return Result<Bytes>::From([&](Bytes &message) {
            const std::uint8_t *data = nullptr;
            std::size_t len = 0;
            const ErrorCode code = detail::Code(nros_safety_queue_peek(Native(), &data, &len));
            message = {data, len};
            return code;
        });
    }

    Result<void> Release() noexcept { return detail::Code(nros_safety_queue_release(Native())); }

    QueueStats Stats() const noexcept {
        return detail::Output<QueueStats>(nros_safety_queue_get_stats, Native()).ValueOr({});
    }

  private:
    std::array<std::uint64_t, NROS_SAFETY_QUEUE_WORDS(Depth, MaxLen)> storage_{};
};

} // namespace safety
} // namespace nros

#endif
