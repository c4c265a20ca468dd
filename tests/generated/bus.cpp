// A generated bus through the C++ wrapper.
#include "../cpp/tests.hpp"
#include "car.h"
#include <stdexcept>
#include <string>
#include <vector>

int main() {
    using namespace nros::safety;
    constexpr Bus bus(car);
    std::array<std::uint8_t, CAR_BRAKE_LEN> frame{};
    const auto early = bus.Receive(CAR_BRAKE_ID, frame, 0);
    CHECK(!early.IsUsable() && early.Error() == Errc::kNotStarted);
    FAILS(bus.GetSample(early, frame).Payload(), kNotStarted);

    WORKS(bus.Start(0));
    for (std::uint32_t cycle = 1; cycle <= 4; cycle++) {
        WORKS(bus.Protect(CAR_BRAKE_ID, frame));
        const auto outcome = bus.Receive(CAR_BRAKE_ID, frame, 10 * cycle);
        CHECK(outcome.GetStatus() == Status::kOk && outcome.GetChannel() == CAR_BRAKE_CHANNEL);
        CHECK(outcome.IsUsable() == (cycle == 4) && outcome.IsUsable(0) == (cycle == 4));
        CHECK(!outcome.IsUsable(1) && bus.GetSample(outcome, frame).IsUsable() == (cycle == 4));
    }
    const auto repeat = bus.Receive(CAR_BRAKE_ID, frame, 41);
    CHECK(repeat.GetSMState() == SMState::kValid && !repeat.IsUsable());
    CHECK(bus.GetSample(repeat, frame).Explain().data() ==
          std::string("duplicate: counter 3 came again"));
    CHECK(bus.GetCounts(CAR_BRAKE_CHANNEL).Value().out_of_sequence == 1);
    CHECK(bus.GetHealth(CAR_BRAKE_CHANNEL, 42).Value().state == SMState::kValid);
    FAILS(bus.Protect(0x7ff, frame), kUnknownId);

    std::vector<BusChange> changes;
    const auto note_and_throw = [&](const BusChange &change) {
        changes.push_back(change);
        throw std::runtime_error("the log is full");
    };
    FAILS(bus.Poll(2000, note_and_throw), kCallbackThrew);
    CHECK(changes.size() == 3 && changes[0].health.liveness == Liveness::kSilent);
    CHECK(changes[2].id == CAR_RIGHT_ID && changes[2].health.liveness == Liveness::kNeverSpoke);
    WORKS(bus.Poll(3000, note_and_throw));

    WORKS(bus.Suspend(3000));
    CHECK(bus.Receive(CAR_BRAKE_ID, frame, 3000).GetStatus() == Status::kSuspended);
    WORKS(bus.Resume(9000));
    CHECK(bus.GetHealth(CAR_BRAKE_CHANNEL, 9500).Value().liveness == Liveness::kWaiting);
    return check_summary();
}
