// A generated bus that protects a frame and receives it, through C and through the C++ wrapper.
#include "cases.hpp"
#include "timed.h"

using namespace nros::safety;

namespace {

constexpr std::uint32_t kIds[] = TIMED_CHANNEL_IDS;

// Goes round `count` channels, from the place `first` on.
template <typename Pass>
bool Add(const char *name, std::size_t first, std::size_t count, Pass pass) {
    return Register(name, [=](Messages messages) {
        Require(nros_safety_bus_start(&timed, 0) == NROS_SAFETY_OK);
        return Cycle(messages,
                     [=, place = std::size_t{0}, now_ms = 0U](MutableBytes frame) mutable {
                         const Status status = pass(kIds[first + place], frame, now_ms);
                         Require(status == Status::kOk || now_ms == 0);
                         if (++place == count) {
                             place = 0;
                             now_ms += 10;
                         }
                     });
    });
}

const auto in_c = [](std::uint32_t id, MutableBytes frame, std::uint32_t now_ms) {
    nros_safety_bus_outcome outcome;
    nros_safety_bus_protect(&timed, id, frame.data(), frame.size());
    nros_safety_bus_receive(&timed, id, frame.data(), frame.size(), now_ms, &outcome);
    return static_cast<Status>(outcome.status);
};

const auto in_cpp = [](std::uint32_t id, MutableBytes frame, std::uint32_t now_ms) {
    constexpr Bus bus(timed);
    Require(bus.Protect(id, frame).HasValue());
    return bus.Receive(id, frame, now_ms).GetStatus();
};

const bool registered = Add("c bus classic", 0, 40, in_c) &&
                        Add("c++ bus classic", 0, 40, in_cpp) &&
                        Add("c bus long", TIMED_LONG_CHANNEL, 1, in_c) &&
                        Add("c++ bus long", TIMED_LONG_CHANNEL, 1, in_cpp) &&
                        Add("c bus custom", TIMED_CUSTOM_CHANNEL, 1, in_c) &&
                        Add("c++ bus custom", TIMED_CUSTOM_CHANNEL, 1, in_cpp);

} // namespace
