// The AUTOSAR E2E profiles.
#ifndef NROS_SAFETY_AUTOSAR_HPP
#define NROS_SAFETY_AUTOSAR_HPP

#include <cstring>
#include <nros_safety/lending.hpp>
#include <nros_safety/sample.hpp>
#include <nros_safety/user_data.hpp>

namespace nros {
namespace safety {

using Profile = const nros_safety_profile *;

namespace detail {

// An unoptimized build keeps every pointer constant, and with it every profile's code and table.
template <Profile Which> struct ProfileConstant {
    constexpr operator Profile() const noexcept { return Which; }
};

} // namespace detail

constexpr detail::ProfileConstant<&nros_safety_profile_01> kProfile01{};
constexpr detail::ProfileConstant<&nros_safety_profile_02> kProfile02{};
constexpr detail::ProfileConstant<&nros_safety_profile_04> kProfile04{};
constexpr detail::ProfileConstant<&nros_safety_profile_04m> kProfile04m{};
constexpr detail::ProfileConstant<&nros_safety_profile_05> kProfile05{};
constexpr detail::ProfileConstant<&nros_safety_profile_06> kProfile06{};
constexpr detail::ProfileConstant<&nros_safety_profile_07> kProfile07{};
constexpr detail::ProfileConstant<&nros_safety_profile_07m> kProfile07m{};
constexpr detail::ProfileConstant<&nros_safety_profile_08> kProfile08{};
constexpr detail::ProfileConstant<&nros_safety_profile_08m> kProfile08m{};
constexpr detail::ProfileConstant<&nros_safety_profile_11> kProfile11{};
constexpr detail::ProfileConstant<&nros_safety_profile_22> kProfile22{};
constexpr detail::ProfileConstant<&nros_safety_profile_44> kProfile44{};
constexpr detail::ProfileConstant<&nros_safety_profile_44m> kProfile44m{};
constexpr detail::ProfileConstant<&nros_safety_profile_vsomeip_05> kProfileVsomeip05{};
constexpr detail::ProfileConstant<&nros_safety_profile_vsomeip_crc32> kProfileVsomeipCrc32{};

// What the method word of profiles 4m, 7m, 8m and 44m says.
struct Method {
    std::uint32_t source_id = 0;
    MessageType type = MessageType::kRequest;
    MessageResult result = MessageResult::kOk;
};

// The fields are those of nros_safety_autosar_config.
struct AutosarConfig {
    explicit AutosarConfig(Profile which, std::uint32_t id = 0) noexcept
        : profile(which), data_id(id) {}

    nros_safety_autosar_config Native() const noexcept {
        nros_safety_autosar_config config{};
        config.profile = profile;
        config.data_id = data_id;
        std::memcpy(config.data_id_list, data_id_list.data(), data_id_list.size());
        config.data_id_mode = static_cast<nros_safety_data_id_mode>(data_id_mode);
        config.offset_bits = offset_bits;
        config.crc_offset_bits = crc_offset_bits;
        config.counter_offset_bits = counter_offset_bits;
        config.data_id_nibble_offset_bits = data_id_nibble_offset_bits;
        config.min_len = min_len;
        config.max_len = max_len;
        config.max_delta_counter = max_delta_counter;
        config.sync_counter_init = sync_counter_init;
        config.max_no_new_or_repeated_data = max_no_new_or_repeated_data;
        config.before_release_4_2 = before_release_4_2 ? 1 : 0;
        config.invert_crc = invert_crc ? 1 : 0;
        config.standard_receiver = standard_receiver ? 1 : 0;
        config.someip = someip ? 1 : 0;
        config.someip_coverage = static_cast<nros_safety_someip_coverage>(someip_coverage);
        config.source_id = method.source_id;
        config.message_type = static_cast<nros_safety_message_type>(method.type);
        config.message_result = static_cast<nros_safety_message_result>(method.result);
        return config;
    }

    Profile profile;
    std::uint32_t data_id;
    DataIdList data_id_list{};
    DataIdMode data_id_mode = DataIdMode::kBoth;
    std::uint32_t offset_bits = 0;
    std::uint32_t crc_offset_bits = 0;
    std::uint32_t counter_offset_bits = 0;
    std::uint32_t data_id_nibble_offset_bits = 0;
    std::size_t min_len = 0;
    std::size_t max_len = 0;
    std::uint32_t max_delta_counter = 0;
    std::uint8_t sync_counter_init = 0;
    std::uint8_t max_no_new_or_repeated_data = 0;
    bool before_release_4_2 = false;
    bool invert_crc = false;
    bool standard_receiver = false;
    Method method;
    bool someip = false;
    SomeipCoverage someip_coverage = SomeipCoverage::kFromRequestId;
};

namespace detail {

template <typename Function, typename State>
ErrorCode SetMethod(Function function, State *state, const Method &method) noexcept {
    return Code(function(state, method.source_id,
                         static_cast<nros_safety_message_type>(method.type),
                         static_cast<nros_safety_message_result>(method.result)));
}

inline nros_safety_result Init(nros_safety_autosar_sender *sender,
                               const AutosarConfig &config) noexcept {
    const auto native = config.Native();
    return nros_safety_autosar_sender_init(sender, &native);
}

inline nros_safety_result Init(nros_safety_autosar_receiver *receiver,
                               const AutosarConfig &config) noexcept {
    const auto native = config.Native();
    return nros_safety_autosar_receiver_init(receiver, &native);
}

// Only their types are used: they say which state a config makes.
nros_safety_autosar_sender SenderStateFor(const AutosarConfig &config);
nros_safety_autosar_receiver ReceiverStateFor(const AutosarConfig &config);

} // namespace detail

class AutosarSender : public detail::Lender<nros_safety_autosar_sender> {
  public:
    explicit AutosarSender(const AutosarConfig &config) noexcept {
        Initialized(detail::Init(Native(), config));
    }

    Result<void> Protect(MutableBytes frame) noexcept {
        return detail::Code(nros_safety_autosar_protect(Native(), frame.data(), frame.size()));
    }

    Result<void> ProtectSomeip(MutableBytes message,
                               SomeipCoverage coverage = SomeipCoverage::kFromRequestId) noexcept {
        return detail::Code(
            nros_safety_autosar_protect_someip(Native(), message.data(), message.size(),
                                               static_cast<nros_safety_someip_coverage>(coverage)));
    }

    Result<void> SetCounter(std::uint32_t counter) noexcept {
        return detail::Code(nros_safety_autosar_sender_set_counter(Native(), counter));
    }

    Result<void> SetMethod(const Method &method) noexcept {
        return detail::SetMethod(nros_safety_autosar_sender_set_method, Native(), method);
    }

    // Makes the next frame the response to `request`, with its counter and source ID.
    Result<void> RespondTo(const Sample &request,
                           MessageResult result = MessageResult::kOk) noexcept {
        return detail::Code(nros_safety_autosar_sender_respond_to(
            Native(), &request.GetVerdict(), static_cast<nros_safety_message_result>(result)));
    }
};

class AutosarReceiver : public detail::Lender<nros_safety_autosar_receiver> {
  public:
    explicit AutosarReceiver(const AutosarConfig &config) noexcept {
        Initialized(detail::Init(Native(), config));
    }

    Sample Validate(KeptBytes frame) noexcept {
        return detail::SampleAccess::Checked({frame, {}}, [&](Verdict *verdict) {
            return nros_safety_autosar_validate(Native(), frame.data(), frame.size(), verdict);
        });
    }

    Sample ValidateSomeip(KeptBytes message,
                          SomeipCoverage coverage = SomeipCoverage::kFromRequestId) noexcept {
        return detail::SampleAccess::Checked({message, {}}, [&](Verdict *verdict) {
            return nros_safety_autosar_validate_someip(
                Native(), message.data(), message.size(),
                static_cast<nros_safety_someip_coverage>(coverage), verdict);
        });
    }

    Sample NoNewData() noexcept {
        return detail::SampleAccess::Checked({}, [&](Verdict *verdict) {
            return nros_safety_autosar_no_new_data(Native(), verdict);
        });
    }

    Result<void> SetCounter(std::uint32_t counter) noexcept {
        return detail::Code(nros_safety_autosar_receiver_set_counter(Native(), counter));
    }

    Result<void> SetMethod(const Method &method) noexcept {
        return detail::SetMethod(nros_safety_autosar_receiver_set_method, Native(), method);
    }

    Result<void> Reset() noexcept {
        return detail::Code(nros_safety_autosar_receiver_reset(Native()));
    }
};

inline std::uint32_t AutosarHammingDistance(Profile profile, std::size_t frame_len) noexcept {
    return nros_safety_autosar_hamming_distance(profile, frame_len);
}

} // namespace safety
} // namespace nros

#endif
