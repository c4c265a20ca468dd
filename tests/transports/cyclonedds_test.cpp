// The Cyclone DDS adapter from C++, in one process on loopback.
#include "cyclonedds_topics.hpp"

using namespace nros::safety;

namespace {

void AWriteThatReachedSomebodyDoesNotFail(dds_entity_t participant, const dds_qos_t *writing) {
    Topic before(participant, participant, "partly", writing, nullptr);
    Topic stuck(0, participant, "partly", nullptr, KeepAll(1).get());
    Topic after(0, participant, "partly", nullptr, nullptr);
    CHECK(before.Ends().Write(1) == 0 && before.Ends().Write(2) == 0);
    CHECK(nros_safety_cyclonedds_dropped(&before.writer) == 1);
    CHECK(before.Ends().ReadAll().size() + after.Ends().ReadAll().size() == 3);
    CHECK(stuck.Ends().ReadAll() == std::vector<std::uint32_t>{1});
}

void AnUnreadReaderHoldsUpNoOther(dds_entity_t participant) {
    Topic read(participant, participant, "shared", nullptr, nullptr);
    Topic unread(0, participant, "shared", nullptr, nullptr);
    bool all_came = true;
    for (std::uint32_t number = 0; number < 1030 && all_came; ++number) {
        all_came = read.Ends().Write(number) == 0 && read.Ends().Awaits(number);
    }
    CHECK(all_came && unread.Ends().dropped() == 6);
}

struct Listening {
    static void OnData(dds_entity_t, void *context) {
        auto &self = *static_cast<Listening *>(context);
        const nros_safety_transport in = self.topic.Ends().in;
        const dds_entity_t entity = self.topic.reader.entity;
        nros_safety_message message{};
        if (in.read(in.context, &message) != 1) {
            return;
        }
        self.is_inside = true;
        // Cyclone refuses the handle once the close has begun.
        Eventually([&] { return dds_get_parent(entity) < 0; });
        self.had_bytes = message.len == 4 && memcmp(message.data, "ZZZZ", 4) == 0;
        self.last_read = in.read(in.context, &message);
    }

    Topic topic;
    std::atomic<bool> is_inside{false}, had_bytes{false};
    std::atomic<std::int32_t> last_read{1};
};

void ACloseWaitsForTheListener(dds_entity_t participant) {
    Listening listening{{participant, participant, "closing", nullptr, nullptr}};
    dds_listener_t *listener = dds_create_listener(&listening);
    dds_lset_data_available(listener, Listening::OnData);
    CHECK(dds_set_listener(listening.topic.reader.entity, listener) == 0);
    dds_delete_listener(listener);
    std::thread writing([&] { listening.topic.Ends().Write(0x5a5a5a5a); });
    CHECK(Eventually([&] { return listening.is_inside.load(); }));
    CHECK(nros_safety_cyclonedds_close(&listening.topic.reader) == 0);
    writing.join();
    CHECK(listening.had_bytes && listening.last_read == 0);
}

void AWaitsetSeesData(dds_entity_t participant) {
    Topic topic(participant, participant, "awaited", nullptr, nullptr);
    const dds_entity_t waitset = dds_create_waitset(participant);
    dds_waitset_attach(waitset, dds_create_readcondition(topic.reader.entity, DDS_ANY_STATE), 0);
    CHECK(dds_waitset_wait(waitset, nullptr, 0, 0) == 0 && topic.Ends().Write(1) == 0 &&
          dds_waitset_wait(waitset, nullptr, 0, 0) == 1);
    dds_delete(waitset);
}

} // namespace

int main() {
    const dds_entity_t domain = LoopbackDomain(43);
    const dds_entity_t participant = dds_create_participant(43, nullptr, nullptr);
    for (const std::int32_t depth : {1, 2, 7}) {
        TheNewestWaitAndTheRestIsCounted(
            Topic(participant, participant, "slow", nullptr, KeepLast(depth).get()).Ends(),
            static_cast<std::uint32_t>(depth));
    }
    EverySampleIsReadOrCounted(
        Topic(participant, participant, "slow", nullptr, KeepLast(3).get()).Ends());
    AnUnreadReaderHoldsUpNoOther(participant);
    AWriteThatReachedSomebodyDoesNotFail(participant, nullptr);
    AWriteThatReachedSomebodyDoesNotFail(participant, KeepAll(DDS_LENGTH_UNLIMITED).get());
    ACloseWaitsForTheListener(participant);
    AWaitsetSeesData(participant);

    nros_safety_cyclonedds_endpoint writer;
    nros_safety_cyclonedds_endpoint reader;
    dds_qos_t *last_only = dds_create_qos();
    dds_qset_history(last_only, DDS_HISTORY_KEEP_LAST, 1);
    CHECK(nros_safety_cyclonedds_reader_open(&reader, participant, "no topic!", nullptr) ==
          DDS_RETCODE_BAD_PARAMETER);
    CHECK(nros_safety_cyclonedds_reader_open(&reader,
                                             dds_create_subscriber(participant, nullptr, nullptr),
                                             "brake", last_only) == 0);
    CHECK(nros_safety_cyclonedds_writer_open(&writer, participant, "brake", nullptr) == 0);
    dds_delete_qos(last_only);

    AutosarConfig channel(kProfile06);
    channel.max_delta_counter = 2;
    AutosarSender sender(channel);
    AutosarReceiver receiver(channel);
    SubscriberConfig config;
    config.transport = nros_safety_cyclonedds_transport(&reader);
    Subscriber subscriber(receiver, config);
    Publisher<32> publisher(sender, nros_safety_cyclonedds_transport(&writer));

    // The user's QoS applies: the reader keeps one of the two, and the loss shows.
    const std::uint8_t brake[] = {1, 2};
    WORKS(publisher.Publish(brake));
    WORKS(publisher.Publish(brake));
    const Sample sample = *subscriber.TakeValidated();
    CHECK(sample.GetVerdict().gap == 1 && sample.Payload()->size() == 2);

    const nros_safety_message with_attachment = {brake, 1, brake, 1};
    CHECK(nros_safety_cyclonedds_transport(&writer).write(&writer, &with_attachment) ==
          DDS_RETCODE_UNSUPPORTED);

    WORKS(publisher.Close());
    dds_sample_info_t info;
    void *loan = nullptr;
    CHECK(dds_read(reader.entity, &loan, &info, 1, 1) == 1 && !info.valid_data);
    dds_return_loan(reader.entity, &loan, 1);
    FAILS(subscriber.TakeValidated(), kNoMessage);
    CHECK(Count(*subscriber.GetSnapshot(), Status::kHeaderTooShort) == 0);

    dds_delete(domain);
    CHECK(subscriber.TakeValidated().Error().SupportData() < 0);
    CHECK(nros_safety_cyclonedds_close(&reader) < 0);
    CHECK(nros_safety_cyclonedds_close(&reader) == 0);
    return check_summary();
}
