// Sends twenty brake commands to the listener. Usage: cpp_talker [port]
#include "loopback.hpp"
#include <thread>

namespace safety = nros::safety;

int main(int argc, char **argv) {
    Loopback udp(argc, argv);
    safety::Publisher<kMaxFrame> publisher(
        BrakeChannel(), [&](const safety::Message &message) { return udp.Write(message); });

    for (std::uint8_t pressure = 0; pressure < 20; ++pressure) {
        const auto sent = publisher.Publish(pressure);
        if (!sent) {
            std::printf("%s (%d)\n", sent.Error().Message(), sent.Error().SupportData());
            return 1;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return 0;
}
