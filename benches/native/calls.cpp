// Protect and validate through the C API, for each format.
#include "cases.hpp"
#include <vector>

using nros::safety::MutableBytes;

namespace {

constexpr std::int64_t kNow = 1767225600000000000;
constexpr std::uint64_t kMaxAge = 1000000;

struct Frame {
    explicit Frame(Messages /*any*/) {
        nros_safety_frame_config config{};
        config.max_age_ns = kMaxAge;
        nros_safety_frame_sender_init(&tx, &config);
        nros_safety_frame_receiver_init(&rx, &config);
    }
    nros_safety_result Protect(const MutableBytes &bytes) {
        return nros_safety_frame_protect(&tx, bytes.data(), bytes.size(), kNow);
    }
    void Validate(const MutableBytes &bytes, nros_safety_verdict *verdict) {
        nros_safety_frame_validate(&rx, bytes.data(), bytes.size(), kNow, verdict);
    }
    void Rewind() { nros_safety_frame_receiver_reset(&rx); }

    nros_safety_frame_sender tx{};
    nros_safety_frame_receiver rx{};
};

struct Attachment {
    explicit Attachment(Messages messages) : first(messages.data()), sides(messages.size()) {
        nros_safety_attachment_config config{};
        config.max_age_ns = kMaxAge;
        nros_safety_attachment_sender_init(&tx, nros::safety::Gid{{1}}.data());
        nros_safety_attachment_receiver_init(&rx, &config);
    }
    std::uint8_t *Side(const MutableBytes &bytes) {
        return sides[static_cast<std::size_t>(&bytes - first)].data();
    }
    nros_safety_result Protect(const MutableBytes &bytes) {
        return nros_safety_attachment_protect(&tx, bytes.data(), bytes.size(), kNow, Side(bytes));
    }
    void Validate(const MutableBytes &bytes, nros_safety_verdict *verdict) {
        nros_safety_attachment_validate(&rx, bytes.data(), bytes.size(), Side(bytes),
                                        NROS_SAFETY_ATTACHMENT_LEN, kNow, verdict);
    }
    void Rewind() { nros_safety_attachment_receiver_reset(&rx); }

    const MutableBytes *first;
    std::vector<nros::safety::Attachment> sides;
    nros_safety_attachment_sender tx{};
    nros_safety_attachment_receiver rx{};
};

template <nros::safety::Profile Which, bool FixedLength = false> struct Autosar {
    explicit Autosar(Messages messages) {
        nros_safety_autosar_config config{};
        config.profile = Which;
        config.max_len = FixedLength ? messages[0].size() : 0;
        nros_safety_autosar_sender_init(&tx, &config);
        nros_safety_autosar_sender_set_counter(&tx, 0);
        nros_safety_autosar_receiver_init(&rx, &config);
    }
    nros_safety_result Protect(const MutableBytes &bytes) {
        return nros_safety_autosar_protect(&tx, bytes.data(), bytes.size());
    }
    void Validate(const MutableBytes &bytes, nros_safety_verdict *verdict) {
        nros_safety_autosar_validate(&rx, bytes.data(), bytes.size(), verdict);
    }
    void Rewind() { nros_safety_autosar_receiver_set_counter(&rx, 0); }

    nros_safety_autosar_sender tx{};
    nros_safety_autosar_receiver rx{};
};

template <typename Format> Loop Validating(Messages messages, nros_safety_status status) {
    auto format = std::make_shared<Format>(messages);
    for (const MutableBytes &bytes : messages) {
        Require(format->Protect(bytes) == NROS_SAFETY_OK);
        bytes[bytes.size() - 1] ^= status == NROS_SAFETY_STATUS_OK ? 0 : 1;
    }
    return Cycle(
        messages, [format] { format->Rewind(); },
        [&ends = *format, status](const MutableBytes &bytes) {
            nros_safety_verdict verdict;
            ends.Validate(bytes, &verdict);
            Require(verdict.status == status);
        });
}

template <typename Format> bool RegisterFormat(const std::string &name) {
    Register("c validate " + name,
             [](Messages messages) { return Validating<Format>(messages, NROS_SAFETY_STATUS_OK); });
    Register("c refuse " + name, [](Messages messages) {
        return Validating<Format>(messages, NROS_SAFETY_STATUS_CRC_FAILURE);
    });
    return Register("c protect " + name, [](Messages messages) {
        return Cycle(messages, [format = Format(messages)](const MutableBytes &bytes) mutable {
            Require(format.Protect(bytes) == NROS_SAFETY_OK);
        });
    });
}

[[maybe_unused]] const bool registered[] = {
    RegisterFormat<Frame>("frame"),
    RegisterFormat<Attachment>("attachment"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_01, true>>("profile 1"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_02, true>>("profile 2"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_04>>("profile 4"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_05, true>>("profile 5"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_06>>("profile 6"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_07>>("profile 7"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_08>>("profile 8"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_11, true>>("profile 11"),
    RegisterFormat<Autosar<NROS_SAFETY_PROFILE_22, true>>("profile 22"),
};

} // namespace
