// What a sample gives out: values, leading data, SOME/IP payloads and sentences.
#include "tests.hpp"
#include <functional>
#include <string>

using namespace nros::safety;
using namespace std::chrono_literals;

namespace {

struct Brake {
    std::uint32_t wheel;
    float pressure;
};

template <typename T, typename = void> struct IsValue : std::false_type {};
template <typename T> struct IsValue<T, decltype(void(Sample().As<T>()))> : std::true_type {};
template <typename T, typename = void> struct IsPublished : std::false_type {};
template <typename T>
struct IsPublished<T, decltype(void(std::declval<Publisher<> &>().Publish(std::declval<T &>())))>
    : std::true_type {};

static_assert(IsValue<Brake>::value, "a value");
static_assert(IsValue<double>::value, "a value");
static_assert(IsValue<Status>::value, "a value");
static_assert(!IsValue<Bytes>::value, "no value");
static_assert(!IsValue<Buffer>::value, "no value");
static_assert(!IsValue<bool>::value, "no value");
static_assert(IsPublished<Brake>::value, "a payload");
static_assert(IsPublished<Buffer>::value, "a payload");
static_assert(!IsPublished<Brake *>::value, "an address");
static_assert(!IsPublished<const char[3]>::value, "a literal's NUL would count");
static_assert(!IsPublished<Span<Brake>>::value, "an address and a length");
static_assert(!IsPublished<std::vector<Brake>>::value, "a container");
static_assert(!IsPublished<std::array<float, 2>>::value, "a container");
static_assert(!IsPublished<std::initializer_list<int>>::value, "an address and a length");
static_assert(!IsPublished<Buffer::iterator>::value, "an address");
static_assert(!IsPublished<std::reference_wrapper<Brake>>::value, "an address");
static_assert(!IsPublished<Result<Brake>>::value, "it may hold an error");
static_assert(!IsPublished<Message>::value, "addresses");
static_assert(!IsPublished<Sample>::value, "addresses");

bool Says(const Sample &sample, const char *words) {
    return strstr(sample.Explain().data(), words) != nullptr;
}

void ValuesComeBackAsTheyWent() {
    Buffer wire;
    const FrameConfig config(1, 2);
    Publisher<32> publisher(config, WriteTo(wire));
    Subscriber subscriber(config);
    WORKS(publisher.Publish(Brake{3, 0.5F}));
    const Sample sample = subscriber.Deliver({wire, {}});
    CHECK(sample.As<Brake>()->wheel == 3 && sample.As<Brake>()->pressure == 0.5F);
    FAILS(sample.As<std::uint32_t>(), kWrongLength);
    FAILS(subscriber.Deliver({wire, {}}).As<Brake>(), kNotUsable);

    // A span is trivially copyable too, and still stands for its elements.
    const std::string text = "abc";
    WORKS(publisher.Publish(Bytes(text)));
    CHECK(wire.size() == kFrameHeaderLen + 3);
    FAILS(subscriber.Deliver({wire, {}}).As<Brake>(), kWrongLength);

    Worker worker(publisher, 2, sizeof(Brake), [](const Failure &) {});
    WORKS(worker.Enqueue(Brake{4, 1}));
    WORKS(worker.Stop());
    CHECK(subscriber.Deliver({wire, {}}).As<Brake>()->wheel == 4);
}

void DataOnBothSidesOfTheHeaderIsReleasedTogether() {
    AutosarConfig config(kProfile04, 1);
    config.offset_bits = 16;
    Buffer frame(2 + 12 + 3);
    frame.front() = 5;
    frame.back() = 6;
    WORKS(AutosarSender(config).Protect(frame));
    Sample sample = AutosarReceiver(config).Validate(frame);
    CHECK(sample.Leading()->size() == 2 && sample.Leading().Value()[0] == 5);
    CHECK(sample.Payload()->size() == 3 && sample.Payload().Value()[2] == 6);
    CHECK(Subscriber(config).Deliver({frame, {}}).Leading()->size() == 2);

    CHECK(!Says(sample, "withheld") && StateMachine().Step(sample) == SMState::kInit);
    FAILS(sample.Leading(), kNotUsable);
    FAILS(sample.Payload(), kNotUsable);
    CHECK(Says(sample, "withheld"));
    CHECK(IsUsable(sample.GetVerdict()) &&
          strncmp(Explain(sample.GetVerdict()).data(), "ok", 2) == 0);
}

void ARefusedCallExplainsItself() {
    AutosarReceiver receiver{AutosarConfig(nullptr)};
    const Sample sample = receiver.Validate({});
    CHECK(Says(sample, "not_initialized") &&
          Says(sample, ErrorCode(Errc::kNotInitialized).Message()));
    FAILS(sample.As<Brake>(), kNotInitialized);
    CHECK(Says(Subscriber(AutosarConfig(nullptr)).Deliver({}), "not_initialized"));
}

void WholeSomeipMessagesPass(SomeipCoverage coverage) {
    AutosarConfig config(kProfile04, 1);
    config.offset_bits = coverage == SomeipCoverage::kFromRequestId ? 64 : 0;
    AutosarReceiver by_call(config);
    config.someip = true;
    config.someip_coverage = coverage;
    Buffer wire;
    Publisher<64> publisher(config, WriteTo(wire));
    Subscriber subscriber(config);

    // A notification: SOME/IP's 16 bytes, the profile's 12, and one of payload.
    Buffer message = {0x12, 0x34, 0x80, 1, 0, 0, 0, 21, 0, 0, 0, 1, 1, 1, 2, 0};
    message.resize(29);
    message.back() = 80;
    WORKS(publisher.PublishInPlace(message));
    CHECK(subscriber.Deliver({wire, {}}).As<std::uint8_t>().ValueOr(0) == 80);
    CHECK(by_call.ValidateSomeip(wire, coverage).IsValid());
}

} // namespace

void TestPayloads() {
    ValuesComeBackAsTheyWent();
    DataOnBothSidesOfTheHeaderIsReleasedTogether();
    ARefusedCallExplainsItself();
    WholeSomeipMessagesPass(SomeipCoverage::kFromRequestId);
    WholeSomeipMessagesPass(SomeipCoverage::kFromPayload);
}
