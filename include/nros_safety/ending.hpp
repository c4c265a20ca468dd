// What a destructor does when its object cannot end.
#ifndef NROS_SAFETY_ENDING_HPP
#define NROS_SAFETY_ENDING_HPP

#include <nros_safety.h>

#ifdef NROS_SAFETY_HOSTED
#include <cstdio>
#include <cstdlib>
#endif

namespace nros {
namespace safety {
namespace detail {

#ifdef NROS_SAFETY_HOSTED
// A destructor cannot refuse, and going on would leave the library working in freed memory.
inline void RequireEnded(nros_safety_result result, const char *object) noexcept {
    if (result == NROS_SAFETY_BUSY) {
        std::fprintf(stderr,
                     "nros-safety: a %s was destroyed from a callback that still needs it\n",
                     object);
        std::abort();
    }
}
#endif

} // namespace detail
} // namespace safety
} // namespace nros

#endif
