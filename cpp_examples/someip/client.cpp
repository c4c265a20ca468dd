// someip_client [PORT [CLIENT_ID [RUN]]]: makes a call for each line of its input, and prints how
// it ends. A line is "square 12" or "press 40", and may go on with a timeout in milliseconds.
#include "brakes.h"
#include "udp.hpp"
#include <map>
#include <sstream>

using namespace nros::safety;

namespace {

constexpr Service kService(brakes_service);

class Client {
  public:
    explicit Client(Port server) : server_(server) {}

    void Run() {
        Packet packet;
        std::string line;
        const auto tell = [this](const ServiceReport &report) { Tell(report); };
        for (int input = STDIN_FILENO; input >= 0 || !questions_.empty();) {
            if (udp_.Wait(input, 5)) {
                if (ReadLine(input, line)) {
                    Ask(line);
                } else {
                    input = -1;
                }
            }
            while (udp_.Receive(packet) != 0) {
                kService.Receive(packet, MonotonicNow(), tell).Value();
            }
            kService.Poll(MonotonicNow(), tell).Value();
        }
    }

  private:
    void Ask(const std::string &line) {
        std::istringstream words(line);
        std::string method;
        unsigned argument = 0;
        if (!(words >> method >> argument) || argument > 255 ||
            (method != "square" && method != "press")) {
            std::puts("say square or press, and a number up to 255");
            return;
        }
        unsigned timeout_ms = 0;
        words >> timeout_ms;

        std::array<std::uint8_t, kMaxDatagram> buffer{};
        Datagram out(buffer);
        const auto call = kService.Call(method == "square" ? BRAKES_SQUARE_ID : BRAKES_PRESS_ID,
                                        static_cast<std::uint8_t>(argument), MonotonicNow(), out,
                                        std::chrono::milliseconds(timeout_ms));
        if (!call) {
            std::printf("cannot call: %s\n", call.Error().Message());
            return;
        }
        questions_[*call] = method + " " + std::to_string(argument);
        udp_.Send(out, server_);
    }

    void Tell(const ServiceReport &report) {
        const Sample sample = report.GetSample();
        const auto payload = sample.Payload();
        int number = payload ? 0 : -1;
        for (const std::uint8_t byte : payload.ValueOr({}).first(2)) {
            number = number * 256 + byte;
        }

        if (report.GetCall() != 0) {
            const char *question = questions_[report.GetCall()].c_str();
            if (payload) {
                std::printf("%s gives %d\n", question, number);
            } else {
                std::printf("%s failed: %s\n", question, sample.Explain().data());
            }
            questions_.erase(report.GetCall());
        } else if (report.GetKind() == ReportKind::kChange) {
            const Health health = report.GetHealth();
            std::printf("events: %s, %s\n", Name(health.liveness), Name(health.state));
        } else if (report.GetKind() != ReportKind::kEvent) {
            std::printf("ignored: %s\n", sample.Explain().data());
        } else if (payload && std::exchange(pressure_, number) != number) {
            std::printf("events: the pressure is %d\n", number);
        }
    }

    Udp udp_;
    Port server_;
    std::map<CallHandle, std::string> questions_;
    int pressure_ = -1;
};

} // namespace

int main(int argc, char **argv) {
    static CallSlot calls[8];
    ServiceConfig config;
    config.client_id = argc > 2 ? Number(argv[2]) : 1;
    config.run = argc > 3 ? Number(argv[3]) : 0;
    config.calls = calls;
    kService.Start(config, MonotonicNow()).Value();

    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    Client(argc > 1 ? Number(argv[1]) : 30509).Run();
}
