// A generated service that sends itself an event, or calls itself, through C and through C++.
#include "cases.hpp"
#include "served.h"

using namespace nros::safety;

namespace {

constexpr Service kService(served_service);
constexpr Duration kNow{};
std::uint8_t there[1500];
std::uint8_t back[1500];

template <typename Pass> bool Add(const char *name, Pass pass) {
    return Register(name, [=](Messages messages) {
        static CallSlot calls[8];
        static ClientSlot clients[8];
        ServiceConfig config;
        config.calls = calls;
        config.clients = clients;
        Require(kService.Start(config, kNow).HasValue());
        return Cycle(messages, [=](Bytes payload) { Require(pass(payload) == Status::kOk); });
    });
}

Status TakeInC(nros_safety_datagram datagram, nros_safety_service_report &report) {
    const std::uint8_t *data = datagram.data;
    nros_safety_service_receive(&served_service, &data, &datagram.len, 0, &report);
    return static_cast<Status>(report.sample.verdict.status);
}

const auto event_in_c = [](Bytes payload) {
    nros_safety_datagram event = {there, sizeof there, 0};
    nros_safety_service_report report;
    nros_safety_service_notify(&served_service, SERVED_EVENT_ID, payload.data(), payload.size(),
                               &event);
    return TakeInC(event, report);
};

const auto call_in_c = [](Bytes payload) {
    nros_safety_datagram request = {there, sizeof there, 0};
    nros_safety_datagram response = {back, sizeof back, 0};
    nros_safety_service_report report;
    std::uint64_t call = 0;
    nros_safety_service_call(&served_service, SERVED_ASK_ID, payload.data(), payload.size(), 0, 0,
                             &request, &call);
    TakeInC(request, report);
    nros_safety_service_respond(&served_service, &report.request, 0, report.sample.payload,
                                report.sample.payload_len, &response);
    return TakeInC(response, report);
};

Status TakeInCpp(const Datagram &datagram) {
    Status status = Status::kNotChecked;
    const auto note = [&](const ServiceReport &report) { status = report.GetSample().GetStatus(); };
    Require(kService.Receive(datagram, kNow, note).HasValue());
    return status;
}

const auto event_in_cpp = [](Bytes payload) {
    Datagram event(there);
    Require(kService.Notify(SERVED_EVENT_ID, payload, event).HasValue());
    return TakeInCpp(event);
};

const auto call_in_cpp = [](Bytes payload) {
    Datagram request(there);
    Datagram response(back);
    const auto echo = [&](const ServiceReport &report) {
        Request asked = report.GetRequest();
        Require(kService.Respond(asked, *report.GetSample().Payload(), response).HasValue());
    };
    Require(kService.Call(SERVED_ASK_ID, payload, kNow, request).HasValue() &&
            kService.Receive(request, kNow, echo).HasValue());
    return TakeInCpp(response);
};

const bool registered = Add("c service event", event_in_c) && Add("c service call", call_in_c) &&
                        Add("c++ service event", event_in_cpp) &&
                        Add("c++ service call", call_in_cpp);

} // namespace
