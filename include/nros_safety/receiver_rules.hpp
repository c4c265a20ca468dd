// What the receivers of frames and of attachments have in common.
#ifndef NROS_SAFETY_RECEIVER_RULES_HPP
#define NROS_SAFETY_RECEIVER_RULES_HPP

#include <nros_safety/span.hpp>
#include <nros_safety/time.hpp>

namespace nros {
namespace safety {

// One sender's slot. Lend a receiver an array of these to follow several.
using Source = nros_safety_source;

// The senders to accept. One that was assigned and is empty is refused, not taken for none at all.
template <typename Id> class AllowList {
  public:
    AllowList &operator=(KeptSpan<const Id> ids) noexcept {
        ids_ = ids;
        assigned_ = true;
        return *this;
    }

    const Id *data() const noexcept { return assigned_ && ids_.empty() ? &nobody_ : ids_.data(); }
    std::size_t size() const noexcept { return ids_.size(); }

  private:
    Span<const Id> ids_;
    Id nobody_{};
    bool assigned_ = false;
};

// The fields are those of nros_safety_frame_config.
struct ReceiverRules {
    Duration max_age{};
    Duration max_skew{};
    std::size_t min_payload_len = 0;
    std::size_t max_payload_len = 0;
    Duration slot_silence{};
    KeptSpan<Source> sources;
};

namespace detail {

template <typename Config> Config WithRules(const ReceiverRules &rules) noexcept {
    Config config{};
    config.max_age_ns = Nanoseconds(rules.max_age);
    config.max_skew_ns = Nanoseconds(rules.max_skew);
    config.min_payload_len = rules.min_payload_len;
    config.max_payload_len = rules.max_payload_len;
    config.slot_silence_ns = Nanoseconds(rules.slot_silence);
    config.sources = rules.sources.data();
    config.source_capacity = rules.sources.size();
    return config;
}

} // namespace detail

} // namespace safety
} // namespace nros

#endif
