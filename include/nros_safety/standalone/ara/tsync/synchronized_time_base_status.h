// ara::tsync::UserData, for projects without a vendor's stack. Only the CMake target
// nros_safety::ara puts this on the include path. nros::safety::UserData converts to and from it.
#ifndef NROS_SAFETY_ARA_TSYNC_SYNCHRONIZED_TIME_BASE_STATUS_H
#define NROS_SAFETY_ARA_TSYNC_SYNCHRONIZED_TIME_BASE_STATUS_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace ara {
namespace tsync {

constexpr std::size_t kMaxUserDataSize = 3;

struct UserData {
    static constexpr std::size_t kMaxUserDataSize = tsync::kMaxUserDataSize;

    // How many bytes count.
    std::size_t size;
    std::array<std::uint8_t, kMaxUserDataSize> data;
};

} // namespace tsync
} // namespace ara

#endif
