// Topics of the user's own types, and peers whose type or QoS does not match.
#include "cyclonedds_topics.hpp"
#include "types.h"

using namespace nros::safety;

namespace {

using Type = nros_safety_cyclonedds_type;
const Type framed = NROS_SAFETY_CYCLONEDDS_TYPE(types_Framed, e2e);
const Type attached = NROS_SAFETY_CYCLONEDDS_TYPE(types_Attached, e2e);
const Type profiled = NROS_SAFETY_CYCLONEDDS_TYPE(types_Profiled, e2e);
const Type speed = NROS_SAFETY_CYCLONEDDS_TYPE(types_ProtectedSpeed, e2e);
const Type wheel = NROS_SAFETY_CYCLONEDDS_TYPE(types_Wheel, e2e);

Buffer Encode(const Type &type, const void *value) {
    std::size_t len = 0;
    CHECK(nros_safety_cyclonedds_encode(&type, value, nullptr, 0, &len) ==
          DDS_RETCODE_NOT_ENOUGH_SPACE);
    Buffer payload(len);
    CHECK(nros_safety_cyclonedds_encode(&type, value, payload.data(), len, &len) == 0);
    return payload;
}

dds_entity_t TopicOf(dds_entity_t participant, const dds_topic_descriptor_t &type,
                     const char *name) {
    return dds_create_topic(participant, &type, name, nullptr, nullptr);
}

SubscriberConfig Reading(Topic &topic) {
    SubscriberConfig config;
    config.transport = topic.Ends().in;
    return config;
}

// A relay that knows only the IDL type passes the samples on, and changes a member of every third.
template <typename Value, typename Sender, typename Receiver>
void ValuesAreProtected(dds_entity_t participant, const Type &type, Sender sender,
                        Receiver receiver) {
    const std::string near = "near" + std::to_string(type.header_len);
    const std::string far = "far" + std::to_string(type.header_len);
    Topic topic;
    CHECK(nros_safety_cyclonedds_typed_writer_open(&topic.writer, participant, near.c_str(), &type,
                                                   nullptr) == 0);
    CHECK(nros_safety_cyclonedds_typed_reader_open(&topic.reader, participant, far.c_str(), &type,
                                                   nullptr) == 0);
    const dds_entity_t from = dds_create_reader(
        participant, TopicOf(participant, *type.descriptor, near.c_str()), nullptr, nullptr);
    const dds_entity_t to = dds_create_writer(
        participant, TopicOf(participant, *type.descriptor, far.c_str()), nullptr, nullptr);
    Publisher<8192> publisher(sender, topic.Ends().out);
    Subscriber subscriber(receiver, Reading(topic));

    std::minstd_rand random(1);
    for (int round = 0; round < 30; ++round) {
        std::string name(random() % 4000 + 1, 'n');
        types_Point path[] = {{1, 0.5}, {2, -1}, {3, 1e9}, {4, static_cast<double>(random())}};
        Value value{};
        value.stamp = static_cast<std::int64_t>(random());
        value.name = &name.front();
        value.path = {4, static_cast<std::uint32_t>(random() % 5), path, false};
        value.gear = types_DRIVE;
        value.reason._d = 1 + round % 2;
        value.reason._u.text = &name.front();
        memset(value.e2e, round, sizeof value.e2e);
        WORKS(publisher.Publish(Encode(type, &value)));

        void *loan = nullptr;
        dds_sample_info_t info;
        CHECK(dds_take(from, &loan, &info, 1, 1) == 1);
        Value &relayed = *static_cast<Value *>(loan);
        CHECK(relayed.stamp == value.stamp && relayed.name == name);
        const bool is_damaged = round % 3 == 2;
        relayed.is_on = is_damaged;
        CHECK(dds_write(to, loan) == 0 && dds_return_loan(from, &loan, 1) == 0);

        const Sample sample = *subscriber.TakeValidated();
        const Bytes payload = sample.Payload().HasValue() ? *sample.Payload() : Bytes();
        Value got{};
        CHECK(nros_safety_cyclonedds_decode(&type, payload.data(), payload.size(), &got) ==
              (is_damaged ? DDS_RETCODE_NO_DATA : 0));
        CHECK(is_damaged || (got.name == name && got.path._length == value.path._length &&
                             Encode(type, &got) == Encode(type, &value)));
        dds_sample_free(&got, type.descriptor, DDS_FREE_CONTENTS);
    }
    CHECK(Count(*subscriber.GetSnapshot(), Status::kCrcFailure) == 10);
    CHECK(publisher.Publish(std::string("no value")).Error().SupportData() ==
          DDS_RETCODE_BAD_PARAMETER);
    dds_delete(from);
    dds_delete(to);
}

void PayloadsAreLittleEndianXcdr2() {
    types_ProtectedSpeed value = {0x01020304, {9}};
    Buffer payload = {22, 0, 0, 0, 4, 3, 2, 1};
    payload.resize(26);
    CHECK(Encode(speed, &value) == payload);
    payload.push_back(0);
    for (std::size_t len = 0; len <= payload.size(); ++len) {
        value.value = 7;
        const bool is_decoded =
            nros_safety_cyclonedds_decode(&speed, payload.data(), len, &value) == 0;
        CHECK(is_decoded == (len == 26) && value.value == (is_decoded ? 0x01020304 : 7));
    }

    types_Point path[5] = {};
    types_Framed too_long{};
    too_long.path = {5, 5, path, false};
    std::size_t len = 0;
    CHECK(nros_safety_cyclonedds_encode(&framed, &too_long, nullptr, 0, &len) ==
          DDS_RETCODE_BAD_PARAMETER);
}

// The program has the topic already, with a QoS, and peers that know nothing of the header.
void AnExistingTopicGetsAHeader(dds_entity_t participant) {
    const dds_entity_t old_topic =
        dds_create_topic(participant, &types_Speed_desc, "speed", KeepLast(5).get(), nullptr);
    const dds_entity_t old_reader = dds_create_reader(participant, old_topic, nullptr, nullptr);
    const dds_entity_t old_writer = dds_create_writer(participant, old_topic, nullptr, nullptr);
    Topic topic;
    const Type outside = {speed.descriptor, speed.descriptor->m_size - 17, 18};
    CHECK(nros_safety_cyclonedds_typed_writer_open(&topic.writer, participant, "speed", &outside,
                                                   nullptr) == DDS_RETCODE_BAD_PARAMETER);
    CHECK(nros_safety_cyclonedds_typed_writer_open(&topic.writer, participant, "speed", &speed,
                                                   nullptr) == 0);
    CHECK(nros_safety_cyclonedds_typed_reader_open(&topic.reader, participant, "speed", &speed,
                                                   nullptr) == 0);
    FrameSender sender({1, 2});
    FrameReceiver receiver({1, 2});
    Publisher<64> publisher(sender, topic.Ends().out);
    Subscriber subscriber(receiver, Reading(topic));

    const types_ProtectedSpeed value = {88, {}};
    WORKS(publisher.Publish(Encode(speed, &value)));
    types_Speed old{};
    void *place = &old;
    dds_sample_info_t info;
    CHECK(dds_take(old_reader, &place, &info, 1, 1) == 1 && old.value == 88);
    CHECK(subscriber.TakeValidated()->IsValid());
    CHECK(dds_write(old_writer, &old) == 0 && !subscriber.TakeValidated()->Payload().HasValue());

    AttachmentSender other_format(Gid{});
    Publisher<> misfit(other_format, topic.Ends().out);
    CHECK(misfit.Publish(Encode(speed, &value)).Error().SupportData() == DDS_RETCODE_UNSUPPORTED);
}

void DropsOfAllInstancesAreCounted(dds_entity_t participant) {
    Topic topic;
    CHECK(nros_safety_cyclonedds_typed_reader_open(&topic.reader, participant, "wheels", &wheel,
                                                   KeepLast(2).get()) == 0);
    const dds_entity_t writer = dds_create_writer(
        participant, TopicOf(participant, types_Wheel_desc, "wheels"), nullptr, nullptr);
    for (std::int32_t index = 0; index < 12; ++index) {
        const types_Wheel value = {index % 4, {}};
        dds_write(writer, &value);
    }
    CHECK(topic.Ends().ReadAll().size() == 8 && topic.Ends().dropped() == 4);
}

std::string Mismatch(const nros_safety_cyclonedds_endpoint &endpoint) {
    char text[256];
    return nros_safety_cyclonedds_explain_mismatch(&endpoint, text, sizeof text) ? text : "none";
}

void AnotherTypeIsReported(dds_entity_t ours, dds_entity_t theirs, const char *name,
                           const dds_topic_descriptor_t &type, const std::string &shown) {
    const dds_entity_t their_topic = TopicOf(theirs, type, name);
    const dds_entity_t their_writer = dds_create_writer(theirs, their_topic, nullptr, nullptr);
    Topic reading(0, ours, name, nullptr, nullptr);
    std::uint32_t number = 0;
    CHECK(
        Eventually([&] { return reading.Ends().Read(number) == DDS_RETCODE_INCONSISTENT_POLICY; }));
    CHECK(reading.Ends().Read(number) == 0);
    CHECK(Mismatch(reading.reader) ==
          "a writer of " + shown + " on \"" + name +
              "\" does not match this reader of nros_safety::Octets: its type differs");
    dds_delete(their_writer);
    CHECK(Eventually([&] { return Mismatch(reading.reader) == "none"; }));
    nros_safety_cyclonedds_close(&reading.reader);

    Topic writing(ours, 0, name, nullptr, nullptr);
    dds_create_reader(theirs, their_topic, nullptr, nullptr);
    CHECK(Eventually([&] { return writing.Ends().Write(1) == DDS_RETCODE_INCONSISTENT_POLICY; }));
    // A stray reader must not stop the writes to a sound one.
    CHECK(nros_safety_cyclonedds_reader_open(&writing.reader, ours, name, nullptr) == 0);
    CHECK(writing.Ends().Write(2) == 0 && writing.Ends().Awaits(2) &&
          Mismatch(writing.writer) != "none");
}

void AnotherQosIsReportedButNotAnotherPartition(dds_entity_t participant) {
    const Qos apart = KeepLast(1);
    dds_qset_partition1(apart.get(), "apart");
    dds_create_writer(dds_create_publisher(participant, apart.get(), nullptr),
                      TopicOf(participant, types_Wheel_desc, "qos"), nullptr, nullptr);
    Topic sound(participant, participant, "qos", nullptr, nullptr);
    std::uint32_t number = 0;
    CHECK(sound.Ends().Read(number) == 0 && Mismatch(sound.reader) == "none");

    const Qos careless = KeepLast(1);
    dds_qset_reliability(careless.get(), DDS_RELIABILITY_BEST_EFFORT, 0);
    Topic best_effort(participant, 0, "qos", careless.get(), nullptr);
    CHECK(sound.Ends().Read(number) == DDS_RETCODE_INCONSISTENT_POLICY);
    CHECK(Mismatch(sound.reader).find("its reliability differs") != std::string::npos);
    CHECK(best_effort.Ends().Write(1) == DDS_RETCODE_INCONSISTENT_POLICY);
}

} // namespace

int main() {
    const dds_entity_t ours = RemoteParticipant(45);
    AutosarConfig channel(kProfile07);
    channel.max_delta_counter = 2;
    ValuesAreProtected<types_Framed>(ours, framed, FrameSender({1, 2}), FrameReceiver({1, 2}));
    ValuesAreProtected<types_Attached>(ours, attached, AttachmentSender(Gid{}),
                                       AttachmentReceiver());
    ValuesAreProtected<types_Profiled>(ours, profiled, AutosarSender(channel),
                                       AutosarReceiver(channel));
    PayloadsAreLittleEndianXcdr2();
    AnExistingTopicGetsAHeader(ours);
    DropsOfAllInstancesAreCounted(ours);
    AnotherQosIsReportedButNotAnotherPartition(ours);

    const dds_entity_t theirs = RemoteParticipant(46);
    AnotherTypeIsReported(ours, theirs, "described", types_Speed_desc, "types::Speed");
    AnotherTypeIsReported(ours, theirs, "keyed", types_Wheel_desc, "types::Wheel");
    // As from a stack that sends no type information.
    const dds_topic_descriptor_t &known = types_Speed_desc;
    const dds_topic_descriptor_t undescribed = {known.m_size,
                                                known.m_align,
                                                known.m_flagset & ~DDS_TOPIC_XTYPES_METADATA,
                                                0,
                                                "old\x1b[2J",
                                                nullptr,
                                                known.m_nops,
                                                known.m_ops,
                                                "",
                                                {},
                                                {},
                                                0};
    AnotherTypeIsReported(ours, theirs, "undescribed", undescribed, "old?[2J");
    dds_delete(DDS_CYCLONEDDS_HANDLE);
    return check_summary();
}
