// A generated service through the C++ wrapper, as its own client and server.
#include "../cpp/tests.hpp"
#include "doors.h"
#include <set>
#include <stdexcept>
#include <thread>

using namespace nros::safety;
using namespace std::chrono_literals;

int main() {
    constexpr Service service(doors_service);
    CallSlot calls[4];
    ClientSlot clients[1];
    ServiceConfig config;
    config.calls = calls;
    config.clients = clients;
    std::array<std::uint8_t, 256> buffers[2] = {};
    Datagram requests(buffers[0]);
    Datagram responses(buffers[1]);
    FAILS(service.Poll(0s, [](const ServiceReport &) {}), kNotStarted);

    // Without a run, each start takes its sessions from the time.
    std::set<int> sessions;
    for (int start = 0; start < 5; start++) {
        WORKS(service.Start(config, 0s));
        WORKS(service.Call(DOORS_UNLOCK_ID, {}, 0s, requests));
        sessions.insert(requests.data()[10] << 8 | requests.data()[11]);
        requests.clear();
        std::this_thread::sleep_for(1ms);
    }
    CHECK(sessions.size() >= 3);

    WORKS(service.Start(config, 0s));
    const Buffer bytes = {1, 2, 3};
    const CallHandle refused = service.Call(DOORS_UNLOCK_ID, bytes, 0s, requests).Value();
    const CallHandle served = service.Call(DOORS_UNLOCK_ID, 1.5, 0s, requests, 1h).Value();
    FAILS(service.Call(DOORS_UNLOCK_ID, bytes, 0s, requests, -1s), kBadTimeoutNs);
    const auto serve_and_throw = [&](const ServiceReport &report) {
        Request request = report.GetRequest();
        const auto number = report.GetSample().As<double>();
        WORKS(number ? service.Respond(request, 2 * *number, responses)
                     : service.Refuse(request, responses));
        throw std::runtime_error("the log is full");
    };
    FAILS(service.Receive(requests, 1ms, serve_and_throw), kCallbackThrew);

    std::vector<ServiceReport> reports;
    const auto keep = [&](const ServiceReport &report) { reports.push_back(report); };
    WORKS(service.Receive(responses, 2ms, keep));
    WORKS(service.Poll(2s, keep));
    CHECK(reports.size() == 3 && reports[0].GetCall() == refused && reports[1].GetCall() == served);
    CHECK(reports[0].GetReturnCode() == NROS_SAFETY_RETURN_NOT_OK);
    CHECK(reports[1].GetSample().As<double>().Value() == 3.0);
    CHECK(reports[2].GetKind() == ReportKind::kChange && reports[2].GetId() == DOORS_POSITION_ID);
    CHECK(reports[2].GetHealth().liveness == Liveness::kNeverSpoke);
    CHECK(service.GetSnapshot(DOORS_UNLOCK_CHANNEL).Value().usable == 2);
    return check_summary();
}
