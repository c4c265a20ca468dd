// A SOME/IP method call and its response, under AUTOSAR profile 4m.
#include <array>
#include <cstdio>
#include <nros_safety.hpp>

namespace safety = nros::safety;

namespace {

constexpr std::uint32_t kClient = 0x42;
constexpr std::uint8_t kRequest = 0x00;
constexpr std::uint8_t kResponse = 0x80;

// SOME/IP's 16 bytes, the profile's 16, and one byte of payload.
using Message = std::array<std::uint8_t, 33>;

Message Build(std::uint8_t type, std::uint8_t payload) {
    Message message = {
        {0x12, 0x34, 0x00, 0x01, 0, 0, 0, sizeof message - 8, 0, kClient, 0, 1, 1, 1, type, 0}};
    message.back() = payload;
    return message;
}

safety::AutosarConfig Channel(safety::MessageType type) {
    safety::AutosarConfig config(safety::kProfile04m, 0x12340001);
    config.offset_bits = 64; // the profile's header follows SOME/IP's
    config.method = {kClient, type};
    return config;
}

} // namespace

int main() {
    safety::AutosarSender client_out(Channel(safety::MessageType::kRequest));
    safety::AutosarReceiver server_in(Channel(safety::MessageType::kRequest));
    safety::AutosarSender server_out(Channel(safety::MessageType::kResponse));
    safety::AutosarReceiver client_in(Channel(safety::MessageType::kResponse));

    int answered = 0;
    for (std::uint8_t argument = 1; argument <= 3; ++argument) {
        Message request = Build(kRequest, argument);
        client_out.ProtectSomeip(request).Value();

        const safety::Sample asked = server_in.ValidateSomeip(request);
        if (!asked.IsUsable()) {
            std::printf("the server refused: %s\n", asked.Explain().data());
            continue;
        }
        Message response =
            Build(kResponse, static_cast<std::uint8_t>(2 * asked.Payload().Value()[0]));
        server_out.RespondTo(asked).Value();
        server_out.ProtectSomeip(response).Value();

        const safety::Sample answer = client_in.ValidateSomeip(response);
        if (answer.GetProfileCheckStatus() == safety::ProfileCheckStatus::kOk) {
            std::printf("twice %d is %d\n", argument, answer.Payload().Value()[0]);
            ++answered;
        }
    }
    return answered == 3 ? 0 : 1;
}
