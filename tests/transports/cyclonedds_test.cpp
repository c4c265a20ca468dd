// The Cyclone DDS adapter from C++, in one process on loopback.
#include "../cpp/tests.hpp"
#include <nros_safety/cyclonedds.h>

using namespace nros::safety;

int main() {
    const dds_entity_t domain = dds_create_domain(
        43, "<General><Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>"
            "<AllowMulticast>false</AllowMulticast></General>");
    if (domain < 0) {
        return 1;
    }
    const dds_entity_t participant = dds_create_participant(43, nullptr, nullptr);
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
