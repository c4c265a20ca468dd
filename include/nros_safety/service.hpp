// SOME/IP's events and methods by message ID, for a client, a server or both.
#ifndef NROS_SAFETY_SERVICE_HPP
#define NROS_SAFETY_SERVICE_HPP

#include <nros_safety/metrics.hpp>
#include <nros_safety/supervision.hpp>

namespace nros {
namespace safety {

// Names one call. No other call of the service has the same, and none has 0.
using CallHandle = std::uint64_t;
// What a server needs to answer a request. It may be kept, to answer later and in any order.
using Request = nros_safety_service_request;
// Room for one call in flight, and for one client of one method.
using CallSlot = nros_safety_call;
using ClientSlot = nros_safety_client;

// The fields are those of nros_safety_service_config.
struct ServiceConfig {
    std::uint16_t client_id = 0;
    std::uint32_t run = 0;
    Duration longest_delay{};
    KeptSpan<CallSlot> calls;
    KeptSpan<ClientSlot> clients;
};

namespace detail {

// A payload as bytes, or as a value. It lasts for the call that it is an argument of.
class Payload : public Bytes {
  public:
    constexpr Payload() noexcept = default;
    constexpr Payload(const std::uint8_t *data, std::size_t size) noexcept : Bytes(data, size) {}

    template <typename From,
              typename = std::enable_if_t<std::is_convertible<const From &, Bytes>::value>>
    Payload(const From &bytes) noexcept : Bytes(bytes) {}

    template <typename T, typename = IfValue<T>, typename = void>
    Payload(const T &value) noexcept : Bytes(BytesOf(value)) {}
};

} // namespace detail

// Messages on their way out, in a buffer of yours. A refused message leaves it as long as it was.
class Datagram {
  public:
    explicit Datagram(KeptSpan<std::uint8_t> buffer) noexcept
        : raw_{buffer.data(), buffer.size(), 0} {}

    const std::uint8_t *data() const noexcept { return raw_.data; }
    std::size_t size() const noexcept { return raw_.len; }
    bool empty() const noexcept { return raw_.len == 0; }
    void clear() noexcept { raw_.len = 0; }
    nros_safety_datagram *Native() noexcept { return &raw_; }

  private:
    nros_safety_datagram raw_;
};

// What a service says of a message, a call or a channel. Act only on the payload of its sample.
class ServiceReport {
  public:
    explicit ServiceReport(const nros_safety_service_report &raw) noexcept : raw_(raw) {}

    ReportKind GetKind() const noexcept { return static_cast<ReportKind>(raw_.kind); }
    std::uint32_t GetId() const noexcept { return raw_.id; }
    // The channel's place in the service, or NROS_SAFETY_BUS_NO_CHANNEL.
    std::uint16_t GetChannel() const noexcept { return raw_.channel; }
    Health GetHealth() const noexcept {
        return {static_cast<Liveness>(raw_.health.liveness),
                static_cast<SMState>(raw_.health.state)};
    }
    // The message and its verdict. Its Explain() gives a sentence, whatever the kind.
    Sample GetSample() const noexcept { return Sample(raw_.sample); }

    // The call that has ended with an answer, an error reply or a timeout. Otherwise 0.
    CallHandle GetCall() const noexcept { return raw_.call; }
    std::uint8_t GetReturnCode() const noexcept { return raw_.return_code; }
    // An error reply's payload. It is empty unless a CRC has vouched for the reply.
    Bytes GetErrorPayload() const noexcept { return {raw_.error_payload, raw_.error_payload_len}; }

    // Of a request, even of a damaged or an unknown one: what is needed to answer it.
    Request GetRequest() const noexcept { return raw_.request; }
    const nros_safety_service_report &Native() const noexcept { return raw_; }

  private:
    nros_safety_service_report raw_;
};

// The calls of a generated service. Its state is static, so every Service made from it is the same
// one, and may be copied. Times are from one monotonic clock. A payload is bytes or a plain value.
class Service {
  public:
    constexpr explicit Service(const nros_safety_service &generated) noexcept
        : service_(&generated) {}

    Result<void> Start(const ServiceConfig &config, Time now) const noexcept {
        const nros_safety_service_config native = {
            config.client_id,     config.run,          detail::Nanoseconds(config.longest_delay),
            config.calls.data(),  config.calls.size(), config.clients.data(),
            config.clients.size()};
        return detail::Code(nros_safety_service_start(service_, &native, now.Nanoseconds()));
    }

    Result<void> Notify(std::uint32_t id, detail::Payload payload, Datagram &to) const noexcept {
        return detail::Code(
            nros_safety_service_notify(service_, id, payload.data(), payload.size(), to.Native()));
    }

    // Without a timeout, the call has that of the method's responses.
    Result<CallHandle> Call(std::uint32_t id, detail::Payload payload, Time now, Datagram &to,
                            Duration timeout = {}) const noexcept {
        return detail::Output<CallHandle>(nros_safety_service_call, service_, id, payload.data(),
                                          payload.size(), detail::Nanoseconds(timeout),
                                          now.Nanoseconds(), to.Native());
    }

    // Answers a usable request, once.
    Result<void> Respond(Request &request, detail::Payload payload, Datagram &to) const noexcept {
        return Reply(request, 0, payload, to);
    }

    // Answers any request with an error, once. Without a code it is the request's own error_code,
    // or E_NOT_OK if nothing is wrong with the request.
    Result<void> Refuse(Request &request, Datagram &to, std::uint8_t return_code = 0,
                        detail::Payload payload = {}) const noexcept {
        const std::uint8_t code = return_code != 0 ? return_code : request.error_code;
        return Reply(request, code != 0 ? code : std::uint8_t{NROS_SAFETY_RETURN_NOT_OK}, payload,
                     to);
    }

    // Calls `on_report(const ServiceReport &)` for each message of the datagram. It may make any
    // call on the service. If it throws, the other messages are still reported, and the result is
    // Errc::kCallbackThrew.
    template <typename OnReport>
    Result<void> Receive(Bytes datagram, Time now, OnReport on_report) const noexcept {
        const std::uint8_t *data = datagram.data();
        std::size_t len = datagram.size();
        return Each(on_report, NROS_SAFETY_NO_MESSAGE, [&](nros_safety_service_report *raw) {
            return nros_safety_service_receive(service_, &data, &len, now.Nanoseconds(), raw);
        });
    }

    // The same for each call that has timed out, and each change of a channel's health.
    template <typename OnReport> Result<void> Poll(Time now, OnReport on_report) const noexcept {
        return Each(on_report, NROS_SAFETY_NO_EVENT, [&](nros_safety_service_report *raw) {
            return nros_safety_service_poll(service_, now.Nanoseconds(), raw);
        });
    }

    Result<Snapshot> GetSnapshot(std::uint16_t channel) const noexcept {
        return detail::Output<Snapshot>(nros_safety_service_snapshot, service_, channel);
    }

  private:
    Result<void> Reply(Request &request, std::uint8_t code, Bytes payload,
                       Datagram &to) const noexcept {
        return detail::Code(nros_safety_service_respond(service_, &request, code, payload.data(),
                                                        payload.size(), to.Native()));
    }

    // `next` writes a whole report on every path, and gives `end` when none is left.
    template <typename OnReport, typename Next>
    static ErrorCode Each(OnReport &on_report, nros_safety_result end, Next next) noexcept {
        auto report = [&](const nros_safety_service_report &raw) { on_report(ServiceReport(raw)); };
        detail::Firewall firewall;
        detail::Visitor<nros_safety_service_report, decltype(report)> visitor(firewall, report);
        nros_safety_service_report raw;
        nros_safety_result result = next(&raw);
        for (; result == NROS_SAFETY_OK; result = next(&raw)) {
            visitor.Call(&visitor, &raw);
        }
        return visitor.Outcome(detail::Code(result == end ? NROS_SAFETY_OK : result));
    }

    const nros_safety_service *service_;
};

} // namespace safety
} // namespace nros

#endif
