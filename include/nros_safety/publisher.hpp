// Stamps, protects and writes, in any format.
#ifndef NROS_SAFETY_PUBLISHER_HPP
#define NROS_SAFETY_PUBLISHER_HPP

#include <nros_safety/ending.hpp>
#include <nros_safety/time.hpp>
#include <nros_safety/transport.hpp>

namespace nros {
namespace safety {

using Receipt = nros_safety_receipt;

namespace detail {

inline auto PublisherInit(nros_safety_frame_sender * /*format*/) noexcept {
    return nros_safety_frame_publisher_init;
}
inline auto PublisherInit(nros_safety_attachment_sender * /*format*/) noexcept {
    return nros_safety_attachment_publisher_init;
}
inline auto PublisherInit(nros_safety_autosar_sender * /*format*/) noexcept {
    return nros_safety_autosar_publisher_init;
}

} // namespace detail

// Capacity is the longest message that Publish can build, header included. Attachments and
// PublishInPlace need none. The sender must outlive the publisher, which closes when it ends.
template <std::size_t Capacity = 0>
class Publisher : public detail::PinnedObject<nros_safety_publisher> {
  public:
    template <typename Sender>
    Publisher(Sender &sender, const Transport &transport, const Clocks &clocks = {})
        : transport_(transport), clocks_(clocks) {
        const nros_safety_publisher_config config = {transport_.Native(), clocks_.Native(),
                                                     buffer_.data(), Capacity};
        Initialized(detail::PublisherInit(sender.Native())(Native(), sender.Native(), &config));
    }

    // `write(const Message &)` gives 0, or an error.
    template <typename Sender, typename Write,
              typename = decltype(std::declval<Write &>()(Message{}))>
    Publisher(Sender &sender, Write write, const Clocks &clocks = {})
        : Publisher(sender, Writing(std::move(write)), clocks) {}

    Publisher(const Publisher &) = delete;
    Publisher &operator=(const Publisher &) = delete;

    ~Publisher() {
#ifdef NROS_SAFETY_HOSTED
        detail::RequireEnded(nros_safety_publisher_end(Native()), "Publisher");
#else
        nros_safety_publisher_close(Native(), nullptr);
#endif
    }

    Result<Receipt> Publish(Bytes payload) noexcept {
        return Send(nros_safety_publisher_publish, payload);
    }
    Result<Receipt> PublishInPlace(MutableBytes message) noexcept {
        return Send(nros_safety_publisher_publish_in_place, message);
    }

    Result<void> Close() noexcept {
        std::int32_t transport_error = 0;
        const nros_safety_result result = nros_safety_publisher_close(Native(), &transport_error);
        return detail::Code(result, transport_error);
    }

    std::uint32_t ExceptionCount() const noexcept { return transport_.Caught() + clocks_.Caught(); }

  private:
    template <typename Write> static Transport Writing(Write write) {
        Transport transport;
        transport.write = std::move(write);
        return transport;
    }

    template <typename Function, typename Buffer>
    Result<Receipt> Send(Function function, Buffer buffer) noexcept {
        return Result<Receipt>::From([&](Receipt &receipt) {
            const nros_safety_result result =
                function(Native(), buffer.data(), buffer.size(), &receipt);
            return detail::Code(result, receipt.transport_error);
        });
    }

    detail::GuardedTransport transport_;
    detail::GuardedClocks clocks_;
    std::array<std::uint8_t, Capacity> buffer_{};
};

} // namespace safety
} // namespace nros

#endif
