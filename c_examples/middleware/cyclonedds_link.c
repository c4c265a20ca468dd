/* DDS domain 42, on loopback and without multicast unless CYCLONEDDS_URI says otherwise. */
#include "link.h"
#include "options.h"
#include <inttypes.h>
#include <nros_safety/cyclonedds.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOMAIN = 42 };

const char link_default_channel[] = "brake";
const char link_default_format[] = "frame";

static const char loopback[] =
    "<General><Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>"
    "<AllowMulticast>false</AllowMulticast></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
    "<Peers><Peer address=\"127.0.0.1\"/></Peers></Discovery>";

static nros_safety_cyclonedds_endpoint writer;
static nros_safety_cyclonedds_endpoint reader;
static nros_safety_sample_callback sample_callback;
static dds_qos_t *qos = NULL;

/* With no resource limit a reader is never full, so it holds up no other topic. */
void link_keep_bursts(void) {
    qos = dds_create_qos();
    dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_SECS(5));
    dds_qset_history(qos, DDS_HISTORY_KEEP_ALL, 0);
}

static dds_entity_t participant(void) {
    static dds_entity_t entity = 0;
    if (entity == 0) {
        setenv("CYCLONEDDS_URI", loopback, 0);
        entity = dds_create_participant(DOMAIN, NULL, NULL);
        must_succeed(entity, "join the DDS domain");
    }
    return entity;
}

nros_safety_transport link_open_writer(const char *channel) {
    must_succeed(nros_safety_cyclonedds_writer_open(&writer, participant(), channel, qos),
                 "create a writer");
    dds_publication_matched_status_t status = {0};
    while (status.current_count == 0 && !interrupted()) {
        sleep_us(10000);
        must_succeed(dds_get_publication_matched_status(writer.entity, &status), "find a listener");
    }
    /* The reader finds the writer on its own, and would miss what is written before that. */
    sleep_us(300000);
    return nros_safety_cyclonedds_transport(&writer);
}

nros_safety_transport link_open_reader(const char *channel) {
    must_succeed(nros_safety_cyclonedds_reader_open(&reader, participant(), channel, qos),
                 "create a reader");
    return nros_safety_cyclonedds_transport(&reader);
}

void link_explain(int32_t transport_error) {
    char mismatch[512];
    if (transport_error == DDS_RETCODE_OUT_OF_RESOURCES) {
        printf("%" PRIu64 " messages dropped so far\n", nros_safety_cyclonedds_dropped(&reader));
    } else if (transport_error == DDS_RETCODE_INCONSISTENT_POLICY) {
        nros_safety_cyclonedds_explain_mismatch(&reader, mismatch, sizeof mismatch);
        puts(mismatch);
    } else {
        must_succeed(transport_error, "read");
    }
}

/* Cyclone calls this on a thread that all topics share, so it must be quick. */
static void on_data(dds_entity_t entity, void *subscriber) {
    const nros_safety_transport transport = nros_safety_cyclonedds_transport(&reader);
    nros_safety_message message;
    nros_safety_sample sample;
    int32_t outcome = 0;
    (void)entity;
    while ((outcome = transport.read(transport.context, &message)) != 0) {
        if (outcome == 1) {
            must(nros_safety_subscriber_deliver(subscriber, &message, &sample));
            sample_callback(NULL, &sample);
        } else {
            link_explain(outcome);
            must(nros_safety_subscriber_note_transport_error(subscriber));
        }
    }
}

void link_listen(const char *channel, nros_safety_subscriber *subscriber,
                 nros_safety_sample_callback on_sample) {
    sample_callback = on_sample;
    link_open_reader(channel);
    dds_listener_t *listener = dds_create_listener(subscriber);
    dds_lset_data_available(listener, on_data);
    must_succeed(dds_set_listener(reader.entity, listener), "listen");
    dds_delete_listener(listener);
}

void link_make_gid(uint8_t *gid) { // NOLINT(readability-non-const-parameter): zenoh's fills it in
    (void)gid;
    fprintf(stderr, "DDS has no place for an attachment: use -f frame or -f profile7\n");
    exit(2);
}

void link_close(void) {
    must_succeed(nros_safety_cyclonedds_close(&reader), "delete the reader");
    dds_delete(participant());
    dds_delete_qos(qos);
}
