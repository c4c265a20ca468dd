/* Protects a DDS topic of the type in brake.idl. Both ends are in this process, on loopback. */
#include "brake.h"
#include <nros_safety/cyclonedds.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOMAIN = 42 };

static const nros_safety_cyclonedds_type brake_type = NROS_SAFETY_CYCLONEDDS_TYPE(car_Brake, e2e);

static void must(bool has_worked, const char *what) {
    if (!has_worked) {
        fprintf(stderr, "cannot %s\n", what);
        exit(1);
    }
}

static void publish(nros_safety_publisher *publisher, const car_Brake *command) {
    uint8_t payload[128];
    size_t len = 0;
    must(nros_safety_cyclonedds_encode(&brake_type, command, payload, sizeof payload, &len) ==
             DDS_RETCODE_OK,
         "encode");
    must(nros_safety_publisher_publish(publisher, payload, len, NULL) == NROS_SAFETY_OK, "publish");
}

/* Says whether there was a command to act on. */
static bool receive(nros_safety_subscriber *subscriber) {
    nros_safety_sample sample;
    must(nros_safety_subscriber_take_validated(subscriber, &sample) == NROS_SAFETY_OK, "read");
    car_Brake command;
    if (nros_safety_cyclonedds_decode(&brake_type, sample.payload, sample.payload_len, &command) !=
        DDS_RETCODE_OK) {
        printf("refused: %s\n", nros_safety_status_name(sample.verdict.status));
        return false;
    }
    printf("%s asks for %.1f bar\n", command.requester, (double)command.pressure_bar);
    dds_sample_free(&command, &car_Brake_desc, DDS_FREE_CONTENTS);
    return true;
}

int main(void) {
    const dds_entity_t domain = dds_create_domain(
        DOMAIN, "<General><Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>"
                "<AllowMulticast>false</AllowMulticast></General>");
    must(domain > 0, "create the domain");
    const dds_entity_t participant = dds_create_participant(DOMAIN, NULL, NULL);
    nros_safety_cyclonedds_endpoint writer;
    nros_safety_cyclonedds_endpoint reader;
    must(nros_safety_cyclonedds_typed_writer_open(&writer, participant, "brake", &brake_type,
                                                  NULL) == DDS_RETCODE_OK,
         "create a writer");
    must(nros_safety_cyclonedds_typed_reader_open(&reader, participant, "brake", &brake_type,
                                                  NULL) == DDS_RETCODE_OK,
         "create a reader");

    const nros_safety_frame_config channel = {.data_id = 1, .source_id = 2};
    uint8_t buffer[256];
    const nros_safety_publisher_config writing = {.transport =
                                                      nros_safety_cyclonedds_transport(&writer),
                                                  .buffer = buffer,
                                                  .buffer_len = sizeof buffer};
    nros_safety_frame_sender sender;
    nros_safety_publisher publisher;
    must(nros_safety_frame_sender_init(&sender, &channel) == NROS_SAFETY_OK &&
             nros_safety_frame_publisher_init(&publisher, &sender, &writing) == NROS_SAFETY_OK,
         "make a publisher");
    const nros_safety_subscriber_config reading = {.transport =
                                                       nros_safety_cyclonedds_transport(&reader)};
    nros_safety_frame_receiver receiver;
    nros_safety_subscriber subscriber;
    must(nros_safety_frame_receiver_init(&receiver, &channel) == NROS_SAFETY_OK &&
             nros_safety_frame_subscriber_init(&subscriber, &receiver, &reading) == NROS_SAFETY_OK,
         "make a subscriber");

    const car_Brake command = {.pressure_bar = 12.5F, .requester = "the pedal"};
    publish(&publisher, &command);
    must(receive(&subscriber), "use a protected command");
    /* The same command, written past the publisher, has no header. */
    must(dds_write(writer.entity, &command) == DDS_RETCODE_OK, "write");
    must(!receive(&subscriber), "refuse an unprotected command");

    nros_safety_publisher_close(&publisher, NULL);
    nros_safety_cyclonedds_close(&reader);
    dds_delete(domain);
    return 0;
}
