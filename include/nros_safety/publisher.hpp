// Stamps, protects and writes, in any format.
#ifndef NROS_SAFETY_PUBLISHER_HPP
#define NROS_SAFETY_PUBLISHER_HPP

#include <nros_safety/attachment.hpp>
#include <nros_safety/autosar.hpp>
#include <nros_safety/frame.hpp>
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
// PublishInPlace need none. The publisher closes when it ends.
template <std::size_t Capacity = 0>
class Publisher : public detail::PinnedObject<nros_safety_publisher> {
  public:
    // Makes its own sender from a FrameConfig, a Gid or an AutosarConfig.
    template <typename Format,
              typename State = decltype(detail::SenderStateFor(std::declval<const Format &>()))>
    Publisher(const Format &format, const Transport &transport, const Clocks &clocks = {})
        : transport_(transport), clocks_(clocks) {
        auto *const state = sender_.template Room<State>();
        const nros_safety_result result = detail::Init(state, format);
        Initialized(result == NROS_SAFETY_OK ? Start(state) : result);
    }

    // Takes the sender's state over until it ends. The sender may be moved or destroyed meanwhile.
    template <typename State>
    Publisher(detail::Lender<State> &sender, const Transport &transport, const Clocks &clocks = {})
        : transport_(transport), clocks_(clocks) {
        Initialized(sender_.Borrow(sender, [this](State *state) { return this->Start(state); }));
    }

    // Either of the two, with a `write(const Message &)` that gives 0, or an error.
    template <typename From, typename Write,
              typename = decltype(std::declval<Write &>()(Message{}))>
    Publisher(From &&from, Write write, const Clocks &clocks = {})
        : Publisher(std::forward<From>(from), Writing(std::move(write)), clocks) {}

    Publisher(const Publisher &) = delete;
    Publisher &operator=(const Publisher &) = delete;

    ~Publisher() {
#ifdef NROS_SAFETY_HOSTED
        nros_safety_end(Native());
#else
        nros_safety_publisher_close(Native(), nullptr);
#endif
    }

    Result<Receipt> Publish(Bytes payload) noexcept {
        return Send(nros_safety_publisher_publish, payload);
    }
    // Sends the bytes of a plain value, for Sample::As.
    template <typename T, typename = detail::IfValue<T>>
    Result<Receipt> Publish(const T &value) noexcept {
        return Publish(detail::BytesOf(value));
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

    template <typename State> nros_safety_result Start(State *sender) noexcept {
        const nros_safety_publisher_config config = {transport_.Native(), clocks_.Native(),
                                                     buffer_.data(), Capacity};
        return detail::PublisherInit(sender)(Native(), sender, &config);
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
    detail::Borrower<nros_safety_frame_sender, nros_safety_attachment_sender,
                     nros_safety_autosar_sender>
        sender_;
    std::array<std::uint8_t, Capacity> buffer_{};
};

} // namespace safety
} // namespace nros

#endif
