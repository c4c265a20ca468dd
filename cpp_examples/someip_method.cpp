// SOME/IP method calls under AUTOSAR profile 4m, whose answers come in the wrong order. The service
// is described by hand here. The folder someip has one from a channel file, in separate processes.
#include <array>
#include <cstdio>
#include <map>
#include <nros_safety.hpp>

namespace safety = nros::safety;

namespace {

constexpr std::uint32_t kTwice = 0x12340001;

// One method, and the state of one of its ends.
class Node {
  public:
    Node() {
        safety::AutosarConfig config(safety::kProfile04m, /*id=*/0x77);
        config.offset_bits = 64; // the profile's header follows SOME/IP's
        for (nros_safety_service_channel &channel : channels_) {
            channel.id = kTwice;
            channel.config = config.Native();
        }
        channels_[0].role = NROS_SAFETY_ROLE_REQUEST;
        channels_[1].role = NROS_SAFETY_ROLE_RESPONSE;
    }
    Node(const Node &) = delete;
    Node &operator=(const Node &) = delete;

    safety::Service Start(std::uint16_t client_id) {
        safety::ServiceConfig config;
        config.client_id = client_id;
        config.calls = calls_;
        config.clients = clients_;
        const safety::Service service(description_);
        service.Start(config, safety::MonotonicNow()).Value();
        return service;
    }

  private:
    nros_safety_service_channel channels_[2] = {};
    nros_safety_service_slot slots_[2] = {};
    nros_safety_service_state state_{};
    nros_safety_service description_{channels_, 2, slots_, nullptr, &state_};
    safety::CallSlot calls_[4] = {};
    safety::ClientSlot clients_[4] = {};
};

} // namespace

int main() {
    Node nodes[2];
    const safety::Service client = nodes[0].Start(0x42);
    const safety::Service server = nodes[1].Start(0);
    std::array<std::uint8_t, 256> buffers[2] = {};
    safety::Datagram requests(buffers[0]);
    safety::Datagram responses(buffers[1]);

    std::map<safety::CallHandle, int> asked;
    for (std::uint8_t number = 1; number <= 3; ++number) {
        const auto call =
            client.Call(kTwice, number, safety::MonotonicNow(), requests, std::chrono::minutes(1));
        asked[call.Value()] = number;
    }

    std::map<int, safety::Request, std::greater<>> waiting;
    const auto keep = [&](const safety::ServiceReport &report) {
        if (const auto number = report.GetSample().As<std::uint8_t>()) {
            waiting[*number] = report.GetRequest();
        }
    };
    server.Receive(requests, safety::MonotonicNow(), keep).Value();
    for (auto &entry : waiting) {
        server.Respond(entry.second, static_cast<std::uint8_t>(2 * entry.first), responses).Value();
    }

    int right = 0;
    const auto print = [&](const safety::ServiceReport &report) {
        if (const auto twice = report.GetSample().As<std::uint8_t>()) {
            std::printf("twice %d is %d\n", asked[report.GetCall()], *twice);
            right += *twice == 2 * asked[report.GetCall()] ? 1 : 0;
        }
    };
    client.Receive(responses, safety::MonotonicNow(), print).Value();
    return right == 3 ? 0 : 1;
}
