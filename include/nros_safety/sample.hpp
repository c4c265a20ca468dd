// A message together with its verdict.
#ifndef NROS_SAFETY_SAMPLE_HPP
#define NROS_SAFETY_SAMPLE_HPP

#include <array>
#include <cstring>
#include <initializer_list>
#include <nros_safety/result.hpp>
#include <nros_safety/value.hpp>

namespace nros {
namespace safety {

using Verdict = nros_safety_verdict;

// A message as a transport carries it.
struct Message {
    KeptBytes data;
    KeptBytes attachment;
};

inline const char *Name(Status value) noexcept {
    return nros_safety_status_name(static_cast<std::uint32_t>(value));
}
inline const char *Name(AutosarStatus value) noexcept {
    return nros_safety_autosar_status_name(static_cast<std::uint32_t>(value));
}
inline const char *Name(ProfileCheckStatus value) noexcept {
    return nros_safety_check_status_name(static_cast<std::uint32_t>(value));
}
inline const char *Name(SMState value) noexcept {
    return nros_safety_channel_state_name(static_cast<std::uint32_t>(value));
}
inline const char *Name(Liveness value) noexcept {
    return nros_safety_liveness_name(static_cast<std::uint32_t>(value));
}

namespace detail {

inline nros_safety_message ToNative(const Message &message) noexcept {
    return {message.data.data(), message.data.size(), message.attachment.data(),
            message.attachment.size()};
}

inline Message FromNative(const nros_safety_message &message) noexcept {
    return {{message.data, message.len}, {message.attachment, message.attachment_len}};
}

struct SampleAccess;

} // namespace detail

// It points into the bytes that were checked, and lasts no longer than they do. It has no
// conversion to bool, so that "the call worked" cannot be mistaken for "the message is good".
class NROS_SAFETY_NODISCARD Sample {
  public:
    using Sentence = std::array<char, NROS_SAFETY_SENTENCE_CAPACITY>;

    Sample() noexcept : raw_{} {}
    explicit Sample(const nros_safety_sample &raw) noexcept : raw_(raw) {}

    // Whether the verdict is usable and the state machine, if any, is valid.
    bool IsUsable() const noexcept { return raw_.payload != nullptr; }
    // Whether, besides, nothing was lost before this message.
    bool IsValid() const noexcept {
        return IsUsable() && nros_safety_verdict_is_valid(&raw_.verdict);
    }

    // The payload, if the sample is usable. Otherwise Errc::kNotUsable, or why the call was
    // refused.
    Result<Bytes> Payload() const noexcept { return Released({raw_.payload, raw_.payload_len}); }

    // Like Payload, as a copy of the value that was published. Another size is Errc::kWrongLength.
    template <typename T, typename = detail::IfValue<T>> Result<T> As() const noexcept {
        return Result<T>::From([&](T &value) -> ErrorCode {
            if (!IsUsable()) {
                return Payload().Error();
            }
            if (raw_.payload_len != sizeof value) {
                return Errc::kWrongLength;
            }
            std::memcpy(&reinterpret_cast<std::uint8_t &>(value), raw_.payload, sizeof value);
            return Errc::kOk;
        });
    }

    // Like Payload: the data before a profile's header, if there is data on both sides of it.
    Result<Bytes> Leading() const noexcept { return Released({raw_.leading, raw_.leading_len}); }

    Status GetStatus() const noexcept { return static_cast<Status>(raw_.verdict.status); }
    AutosarStatus GetAutosarStatus() const noexcept {
        return static_cast<AutosarStatus>(raw_.verdict.autosar_status);
    }
    ProfileCheckStatus GetProfileCheckStatus() const noexcept {
        return static_cast<ProfileCheckStatus>(raw_.verdict.check_status);
    }
    SMState GetSMState() const noexcept { return static_cast<SMState>(raw_.state); }
    const Verdict &GetVerdict() const noexcept { return raw_.verdict; }

    // The bytes as they came, whatever the verdict. For logging, never for acting on.
    Message UncheckedMessage() const noexcept { return detail::FromNative(raw_.message); }

    // The verdict, why the payload is withheld, or why the call was refused. It ends in a NUL.
    Sentence Explain() const noexcept {
        Sentence sentence{};
        if (error_ == Errc::kOk) {
            nros_safety_sample_explain(&raw_, sentence.data(), sentence.size(), nullptr);
            return sentence;
        }
        const ErrorCode error(error_);
        std::size_t len = 0;
        for (const char *part :
             {"the call was refused with ", error.Name(), ": ", error.Message()}) {
            while (*part != '\0' && len + 1 < sentence.size()) {
                sentence[len++] = *part++;
            }
        }
        return sentence;
    }

  private:
    friend detail::SampleAccess;
    struct Unwritten {};

    // `call` writes the whole sample on every path, so clearing it first would only cost time.
    template <typename Call> Sample(Unwritten /*tag*/, Call &call) noexcept {
        error_ = static_cast<Errc>(call(&raw_));
    }

    // `validate` writes the verdict on every path.
    template <typename Validate> Sample(const Message &message, Validate &&validate) noexcept {
        error_ = static_cast<Errc>(validate(&raw_.verdict));
        raw_.message = detail::ToNative(message);
        raw_.transport_error = 0;
        raw_.state = NROS_SAFETY_CHANNEL_DISABLED;
        nros_safety_sample_release(&raw_);
    }

    Result<Bytes> Released(Bytes part) const noexcept {
        return Result<Bytes>::From([&](Bytes &bytes) -> ErrorCode {
            bytes = part;
            return IsUsable() ? Errc::kOk : error_ == Errc::kOk ? Errc::kNotUsable : error_;
        });
    }

    nros_safety_sample raw_;
    Errc error_ = Errc::kOk;
};

// For a verdict that was kept without its sample. It knows nothing of the state machine.
inline bool IsUsable(const Verdict &verdict) noexcept {
    return nros_safety_verdict_is_usable(&verdict);
}

inline Sample::Sentence Explain(const Verdict &verdict) noexcept {
    Sample::Sentence sentence{};
    nros_safety_verdict_explain(&verdict, sentence.data(), sentence.size(), nullptr);
    return sentence;
}

namespace detail {

struct SampleAccess {
    template <typename Validate>
    static Sample Checked(const Message &message, Validate &&validate) noexcept {
        return {message, validate};
    }

    // `call` writes the whole sample on every path. If it fails, the sample has no payload.
    template <typename Call> static ErrorCode Fill(Sample &sample, Call &&call) noexcept {
        sample.error_ = static_cast<Errc>(call(&sample.raw_));
        return {sample.error_, sample.raw_.transport_error};
    }

    template <typename Call> static Sample Filled(Call &&call) noexcept {
        return {Sample::Unwritten{}, call};
    }

    static nros_safety_sample &Raw(Sample &sample) noexcept { return sample.raw_; }
};

} // namespace detail

} // namespace safety
} // namespace nros

#endif
