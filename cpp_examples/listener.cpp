// Takes brake commands under supervision, until the talker falls silent. Usage: cpp_listener [port]
#include "loopback.hpp"

namespace safety = nros::safety;

int main(int argc, char **argv) {
    Loopback udp(argc, argv);
    const unsigned port = udp.Listen();
    if (port == 0) {
        std::perror("cannot listen");
        return 1;
    }

    safety::SubscriberConfig config;
    config.topic = "brake";
    config.transport.read = [&](safety::Message &message) { return udp.Read(message); };
    config.type_check = [](safety::Bytes payload) {
        return payload.size() == 1 && payload[0] <= 100;
    };
    config.on_event = [](const safety::Event &event) {
        std::printf("%s: %s\n", event.topic, event.text);
    };
    config.watchdog = std::chrono::seconds(1);
    config.run_state_machine = true;
    safety::Subscriber subscriber(BrakeChannel(), config);
    subscriber.InitResult().Value();
    std::printf("listening on port %u\n", port);
    std::fflush(stdout);

    while (subscriber.GetHealth()->liveness != safety::Liveness::kSilent) {
        const auto sample = subscriber.TakeValidated();
        if (sample && sample->IsUsable()) {
            std::printf("brake at %d%%\n", *sample->As<std::uint8_t>());
        } else if (sample) {
            std::printf("not used: %s, channel %s\n", Name(sample->GetStatus()),
                        Name(sample->GetSMState()));
        }
    }

    std::array<char, 4096> json{};
    safety::ToJson(subscriber.GetSnapshot().Value(), json).Value();
    std::printf("the talker is silent, channel %s\n%s\n", Name(*subscriber.GetSMState()),
                json.data());
    return 0;
}
