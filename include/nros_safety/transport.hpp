// A transport made of lambdas, or one from the C API such as an adapter's.
#ifndef NROS_SAFETY_TRANSPORT_HPP
#define NROS_SAFETY_TRANSPORT_HPP

#include <nros_safety/callable.hpp>
#include <nros_safety/firewall.hpp>
#include <nros_safety/sample.hpp>

namespace nros {
namespace safety {

// The functions give what those of nros_safety_transport do.
struct Transport {
    Transport() = default;

    Transport(const nros_safety_transport &native) {
        if (native.write != nullptr) {
            write = [native](const Message &message) {
                const nros_safety_message raw = detail::ToNative(message);
                return native.write(native.context, &raw);
            };
        }
        if (native.read != nullptr) {
            read = [native](Message &message) {
                nros_safety_message raw{};
                const std::int32_t outcome = native.read(native.context, &raw);
                message = detail::FromNative(raw);
                return outcome;
            };
        }
        if (native.close != nullptr) {
            close = [native] { return native.close(native.context); };
        }
    }

    // 0, or an error.
    Callable<std::int32_t(const Message &)> write;
    // 1 with a message whose bytes last until the next read, 0 for none, or an error.
    Callable<std::int32_t(Message &)> read;
    // Optional: 0, or an error.
    Callable<std::int32_t()> close;
};

namespace detail {

class GuardedTransport {
  public:
    explicit GuardedTransport(const Transport &transport) : transport_(transport) {}

    nros_safety_transport Native() noexcept {
        return {transport_.write ? Write : nullptr, transport_.read ? Read : nullptr,
                transport_.close ? Close : nullptr, this};
    }

    std::uint32_t Caught() const noexcept { return firewall_.Caught(); }

  private:
    template <typename Call> static std::int32_t Guarded(void *context, Call &&call) noexcept {
        auto &self = *static_cast<GuardedTransport *>(context);
        return self.firewall_.Run(kTransportThrew, [&] { return call(self.transport_); });
    }

    static std::int32_t Write(void *context, const nros_safety_message *raw) noexcept {
        return Guarded(context,
                       [&](Transport &transport) { return transport.write(FromNative(*raw)); });
    }

    static std::int32_t Read(void *context, nros_safety_message *raw) noexcept {
        Message message;
        const std::int32_t outcome =
            Guarded(context, [&](Transport &transport) { return transport.read(message); });
        *raw = ToNative(message);
        return outcome;
    }

    static std::int32_t Close(void *context) noexcept {
        return Guarded(context, [](Transport &transport) { return transport.close(); });
    }

    Transport transport_;
    Firewall firewall_;
};

} // namespace detail

} // namespace safety
} // namespace nros

#endif
