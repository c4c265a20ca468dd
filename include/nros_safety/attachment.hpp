// nano-ros's zenoh attachment: 37 bytes beside an unchanged payload.
#ifndef NROS_SAFETY_ATTACHMENT_HPP
#define NROS_SAFETY_ATTACHMENT_HPP

#include <nros_safety/lending.hpp>
#include <nros_safety/receiver_rules.hpp>
#include <nros_safety/sample.hpp>

namespace nros {
namespace safety {

using Attachment = std::array<std::uint8_t, NROS_SAFETY_ATTACHMENT_LEN>;
using Gid = std::array<std::uint8_t, NROS_SAFETY_GID_LEN>;

static_assert(sizeof(Gid) == NROS_SAFETY_GID_LEN, "an allow-list is GIDs without padding");

struct AttachmentConfig : ReceiverRules {
    bool accept_unprotected = false;
    AllowList<Gid> allow_list;
};

namespace detail {

inline nros_safety_result Init(nros_safety_attachment_sender *sender, const Gid &gid) noexcept {
    return nros_safety_attachment_sender_init(sender, gid.data());
}

inline nros_safety_result Init(nros_safety_attachment_receiver *receiver,
                               const AttachmentConfig &config) noexcept {
    auto native = WithRules<nros_safety_attachment_config>(config);
    native.accept_unprotected = config.accept_unprotected ? 1 : 0;
    native.allow_list = reinterpret_cast<const std::uint8_t *>(config.allow_list.data());
    native.allow_list_len = config.allow_list.size();
    return nros_safety_attachment_receiver_init(receiver, &native);
}

// Only their types are used: they say which state a config makes.
nros_safety_attachment_sender SenderStateFor(const Gid &gid);
nros_safety_attachment_receiver ReceiverStateFor(const AttachmentConfig &config);

} // namespace detail

class AttachmentSender : public detail::Lender<nros_safety_attachment_sender> {
  public:
    explicit AttachmentSender(const Gid &gid) noexcept { Initialized(detail::Init(Native(), gid)); }

    Result<Attachment> Protect(Bytes payload, Time now) noexcept {
        return Result<Attachment>::From([&](Attachment &attachment) {
            return detail::Code(nros_safety_attachment_protect(
                Native(), payload.data(), payload.size(), now.Nanoseconds(), attachment.data()));
        });
    }

    Result<void> SetCounter(std::int64_t sequence) noexcept {
        return detail::Code(nros_safety_attachment_sender_set_counter(Native(), sequence));
    }
};

class AttachmentReceiver : public detail::Lender<nros_safety_attachment_receiver> {
  public:
    explicit AttachmentReceiver(const AttachmentConfig &config = {}) noexcept {
        Initialized(detail::Init(Native(), config));
    }

    Sample Validate(KeptBytes payload, KeptBytes attachment, Time now) noexcept {
        return detail::SampleAccess::Checked({payload, attachment}, [&](Verdict *verdict) {
            return nros_safety_attachment_validate(Native(), payload.data(), payload.size(),
                                                   attachment.data(), attachment.size(),
                                                   now.Nanoseconds(), verdict);
        });
    }

    Result<void> Reset() noexcept {
        return detail::Code(nros_safety_attachment_receiver_reset(Native()));
    }
};

inline std::uint32_t AttachmentHammingDistance(std::size_t payload_len) noexcept {
    return nros_safety_attachment_hamming_distance(payload_len);
}

} // namespace safety
} // namespace nros

#endif
