// someip_server [PORT]: serves brakes.toml until its input ends, and prints each request.
#include "brakes.h"
#include "udp.hpp"
#include <set>

using namespace nros::safety;

namespace {

constexpr Service kService(brakes_service);
constexpr std::uint8_t kTooMuchPressure = 0x20;

std::uint8_t pressure = 0;

void Serve(const ServiceReport &report, Datagram &out) {
    Request request = report.GetRequest();
    const Sample sample = report.GetSample();
    const auto argument = sample.As<std::uint8_t>();
    if (report.GetKind() != ReportKind::kRequest || !argument) {
        std::printf("refused: %s\n", sample.Explain().data());
        if (request.wants_answer) {
            (void)kService.Refuse(request, out);
        }
        return;
    }

    // An answer that does not fit into the datagram is lost, and its call times out.
    if (report.GetId() == BRAKES_SQUARE_ID) {
        std::printf("client %u: square %d\n", request.source_id, *argument);
        const std::uint16_t square = htons(static_cast<std::uint16_t>(*argument * *argument));
        (void)kService.Respond(request, square, out);
    } else if (*argument <= 100) {
        std::printf("client %u: press %d\n", request.source_id, *argument);
        pressure = *argument;
        (void)kService.Respond(request, pressure, out);
    } else {
        (void)kService.Refuse(request, out, kTooMuchPressure);
    }
}

} // namespace

int main(int argc, char **argv) {
    static ClientSlot clients[16];
    ServiceConfig config;
    config.clients = clients;
    kService.Start(config, MonotonicNow()).Value();

    const Udp udp(argc > 1 ? Number(argv[1]) : 30509);
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::printf("listening on %u\n", udp.GetPort());

    // Without service discovery, whoever has called is subscribed.
    std::set<Port> subscribers;
    std::array<std::uint8_t, kMaxDatagram> buffer{};
    Packet packet;
    std::string line;
    Duration next_event = MonotonicNow();
    while (!udp.Wait(STDIN_FILENO, 5) || ReadLine(STDIN_FILENO, line)) {
        Datagram out(buffer);
        if (const Port from = udp.Receive(packet)) {
            const auto serve = [&](const ServiceReport &report) { Serve(report, out); };
            kService.Receive(packet, MonotonicNow(), serve).Value();
            udp.Send(out, from);
            subscribers.insert(from);
        }
        if (MonotonicNow() >= next_event) {
            next_event = MonotonicNow() + std::chrono::milliseconds(20);
            out.clear();
            kService.Notify(BRAKES_PRESSURE_ID, pressure, out).Value();
            for (const Port subscriber : subscribers) {
                udp.Send(out, subscriber);
            }
        }
    }

    std::array<char, 4096> json{};
    ToJson(kService.GetSnapshot(BRAKES_SQUARE_CHANNEL).Value(), json).Value();
    std::puts(json.data());
}
