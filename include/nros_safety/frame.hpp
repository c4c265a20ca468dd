// go-DDS's frame: an 18-byte header before the payload.
#ifndef NROS_SAFETY_FRAME_HPP
#define NROS_SAFETY_FRAME_HPP

#include <nros_safety/lending.hpp>
#include <nros_safety/receiver_rules.hpp>
#include <nros_safety/sample.hpp>

namespace nros {
namespace safety {

constexpr std::size_t kFrameHeaderLen = NROS_SAFETY_FRAME_HEADER_LEN;

using FrameHeader = std::array<std::uint8_t, kFrameHeaderLen>;

struct FrameConfig : ReceiverRules {
    FrameConfig(std::uint16_t data, std::uint16_t source) noexcept
        : data_id(data), source_id(source) {}

    nros_safety_frame_config Native() const noexcept {
        auto config = detail::WithRules<nros_safety_frame_config>(*this);
        config.data_id = data_id;
        config.source_id = source_id;
        config.any_source = any_source ? 1 : 0;
        config.allow_list = allow_list.data();
        config.allow_list_len = allow_list.size();
        return config;
    }

    std::uint16_t data_id;
    std::uint16_t source_id;
    bool any_source = false;
    AllowList<std::uint16_t> allow_list;
};

namespace detail {

inline nros_safety_result Init(nros_safety_frame_sender *sender,
                               const FrameConfig &config) noexcept {
    const auto native = config.Native();
    return nros_safety_frame_sender_init(sender, &native);
}

inline nros_safety_result Init(nros_safety_frame_receiver *receiver,
                               const FrameConfig &config) noexcept {
    const auto native = config.Native();
    return nros_safety_frame_receiver_init(receiver, &native);
}

// Only their types are used: they say which state a config makes.
nros_safety_frame_sender SenderStateFor(const FrameConfig &config);
nros_safety_frame_receiver ReceiverStateFor(const FrameConfig &config);

} // namespace detail

class FrameSender : public detail::Lender<nros_safety_frame_sender> {
  public:
    explicit FrameSender(const FrameConfig &config) noexcept {
        Initialized(detail::Init(Native(), config));
    }

    // Fills the first 18 bytes of `frame`.
    Result<void> Protect(MutableBytes frame, Time now) noexcept {
        return detail::Code(
            nros_safety_frame_protect(Native(), frame.data(), frame.size(), now.Nanoseconds()));
    }

    Result<void> Protect(FrameHeader &header, Bytes payload, Time now) noexcept {
        return detail::Code(nros_safety_frame_protect_parts(Native(), header.data(), payload.data(),
                                                            payload.size(), now.Nanoseconds()));
    }

    Result<void> SetCounter(std::uint32_t counter) noexcept {
        return detail::Code(nros_safety_frame_sender_set_counter(Native(), counter));
    }
};

class FrameReceiver : public detail::Lender<nros_safety_frame_receiver> {
  public:
    explicit FrameReceiver(const FrameConfig &config) noexcept {
        Initialized(detail::Init(Native(), config));
    }

    Sample Validate(KeptBytes frame, Time now) noexcept {
        return detail::SampleAccess::Checked({frame, {}}, [&](Verdict *verdict) {
            return nros_safety_frame_validate(Native(), frame.data(), frame.size(),
                                              now.Nanoseconds(), verdict);
        });
    }

    Sample Validate(const FrameHeader &header, KeptBytes payload, Time now) noexcept {
        return detail::SampleAccess::Checked({payload, {}}, [&](Verdict *verdict) {
            return nros_safety_frame_validate_parts(Native(), header.data(), payload.data(),
                                                    payload.size(), now.Nanoseconds(), verdict);
        });
    }

    Result<void> Reset() noexcept {
        return detail::Code(nros_safety_frame_receiver_reset(Native()));
    }
};

inline std::uint32_t FrameHammingDistance(std::size_t payload_len) noexcept {
    return nros_safety_frame_hamming_distance(payload_len);
}

} // namespace safety
} // namespace nros

#endif
