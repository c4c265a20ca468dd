/* Memory that the library must not read: behind an impossible length, or not yet written. */
#include "hosted.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Any access to it is a crash. */
static uint8_t *forbidden;
static nros_safety_verdict verdict;
static nros_safety_sample sample;

#define TOO_LARGE(call) GIVES(call, MESSAGE_TOO_LARGE)
#define JUDGES(call, verdict, expected)                                                            \
    CHECK((call) == NROS_SAFETY_OK && (verdict).status == NROS_SAFETY_STATUS_##expected)

static void user_data_and_queue_refuse_size_max(void) {
    const uint8_t ids[16] = {0};
    const nros_safety_bytes batch = {forbidden, SIZE_MAX};
    nros_safety_user_data data = {0};
    uint64_t storage[NROS_SAFETY_QUEUE_WORDS(2, 8)];
    nros_safety_queue queue;
    uint8_t *room = NULL;
    size_t pushed = 0;
    GIVES(nros_safety_user_data_set(&data, forbidden, SIZE_MAX), BAD_ARGUMENT);
    CHECK(nros_safety_user_data_from_wire(&data, forbidden, SIZE_MAX) != NROS_SAFETY_OK);
    CHECK(nros_safety_user_data_from_tlv(&data, forbidden, SIZE_MAX) != NROS_SAFETY_OK);
    CHECK(nros_safety_user_data_from_secured_tlv(&data, ids, 0, forbidden, SIZE_MAX) !=
          NROS_SAFETY_OK);
    GIVES(nros_safety_queue_init(&queue, storage, sizeof storage, SIZE_MAX, 8), BAD_DEPTH);
    GIVES(nros_safety_queue_init(&queue, storage, sizeof storage, 2, SIZE_MAX), BAD_QUEUE_MAX_LEN);
    OK(nros_safety_queue_init(&queue, storage, sizeof storage, 2, 8));
    TOO_LARGE(nros_safety_queue_push(&queue, forbidden, SIZE_MAX));
    TOO_LARGE(nros_safety_queue_push_batch(&queue, &batch, 1, &pushed));
    GIVES(nros_safety_queue_push_batch(&queue, (void *)forbidden, SIZE_MAX, &pushed), BAD_ARGUMENT);
    TOO_LARGE(nros_safety_queue_reserve(&queue, SIZE_MAX, &room));
    OK(nros_safety_queue_reserve(&queue, 1, &room));
    CHECK(nros_safety_queue_commit(&queue, SIZE_MAX) != NROS_SAFETY_OK);
}

static void frames_refuse_size_max(void) {
    const nros_safety_frame_config config = {0};
    const nros_safety_message message = {.data = forbidden, .len = SIZE_MAX};
    uint8_t header[NROS_SAFETY_FRAME_HEADER_LEN] = {0};
    nros_safety_frame_sender tx;
    nros_safety_frame_receiver rx;
    nros_safety_channel channel;
    OK(nros_safety_frame_sender_init(&tx, &config));
    OK(nros_safety_frame_receiver_init(&rx, &config));
    TOO_LARGE(nros_safety_frame_protect(&tx, forbidden, SIZE_MAX, 0));
    TOO_LARGE(nros_safety_frame_protect_parts(&tx, header, forbidden, SIZE_MAX, 0));
    JUDGES(nros_safety_frame_validate(&rx, forbidden, SIZE_MAX, 0, &verdict), verdict, TOO_LARGE);
    JUDGES(nros_safety_frame_validate_parts(&rx, header, forbidden, SIZE_MAX, 0, &verdict), verdict,
           TOO_LARGE);
    OK(nros_safety_frame_channel_init(&channel, &tx, &rx, &(nros_safety_supervision){0}, 0));
    TOO_LARGE(nros_safety_channel_send(&channel, forbidden, SIZE_MAX, NULL, 0));
    JUDGES(nros_safety_channel_receive(&channel, &message, 0, 0, &sample), sample.verdict,
           TOO_LARGE);
}

static void attachments_refuse_size_max(void) {
    uint8_t bytes[NROS_SAFETY_ATTACHMENT_LEN] = {1};
    nros_safety_attachment_sender tx;
    nros_safety_attachment_receiver rx;
    OK(nros_safety_attachment_sender_init(&tx, bytes));
    OK(nros_safety_attachment_receiver_init(&rx, &(nros_safety_attachment_config){0}));
    TOO_LARGE(nros_safety_attachment_protect(&tx, forbidden, SIZE_MAX, 0, bytes));
    OK(nros_safety_attachment_protect(&tx, NULL, 0, 0, bytes));
    JUDGES(
        nros_safety_attachment_validate(&rx, forbidden, SIZE_MAX, bytes, sizeof bytes, 0, &verdict),
        verdict, TOO_LARGE);
    JUDGES(nros_safety_attachment_validate(&rx, NULL, 0, forbidden, SIZE_MAX, 0, &verdict), verdict,
           TOO_LARGE);
}

static void autosar_refuses_size_max(void) {
    const nros_safety_autosar_config config = {.profile = NROS_SAFETY_PROFILE_07};
    const nros_safety_someip_coverage coverage = NROS_SAFETY_SOMEIP_FROM_PAYLOAD;
    nros_safety_autosar_sender tx;
    nros_safety_autosar_receiver rx;
    OK(nros_safety_autosar_sender_init(&tx, &config));
    OK(nros_safety_autosar_receiver_init(&rx, &config));
    TOO_LARGE(nros_safety_autosar_protect(&tx, forbidden, SIZE_MAX));
    TOO_LARGE(nros_safety_autosar_protect_someip(&tx, forbidden, SIZE_MAX, coverage));
    JUDGES(nros_safety_autosar_validate(&rx, forbidden, SIZE_MAX, &verdict), verdict, TOO_LARGE);
    JUDGES(nros_safety_autosar_validate_someip(&rx, forbidden, SIZE_MAX, coverage, &verdict),
           verdict, TOO_LARGE);
}

static int32_t read_size_max(void *context, nros_safety_message *message) {
    (void)context;
    *message = (nros_safety_message){.data = forbidden, .len = SIZE_MAX};
    return 1;
}

static void the_runtime_refuses_size_max(void) {
    const nros_safety_message message = {.data = forbidden, .len = SIZE_MAX};
    inbox *in = new_inbox((nros_safety_subscriber_config){.transport.read = read_size_max});
    outbox *out = new_outbox((nros_safety_publisher_config){.transport.write = write_nowhere});
    char text[8];
    JUDGES(nros_safety_subscriber_deliver(&in->subscriber, &message, &sample), sample.verdict,
           TOO_LARGE);
    JUDGES(nros_safety_subscriber_deliver_at(&in->subscriber, &message, 0, &sample), sample.verdict,
           TOO_LARGE);
    JUDGES(nros_safety_subscriber_take_validated(&in->subscriber, &sample), sample.verdict,
           TOO_LARGE);
    GIVES(nros_safety_snapshot_to_prometheus((void *)forbidden, SIZE_MAX, text, sizeof text, NULL),
          BAD_ARGUMENT);
    TOO_LARGE(nros_safety_publisher_publish(&out->publisher, forbidden, SIZE_MAX, NULL));
    TOO_LARGE(nros_safety_publisher_publish_in_place(&out->publisher, forbidden, SIZE_MAX, NULL));
    const nros_safety_worker_config endless = {.max_len = SIZE_MAX, .on_failure = ignore_failure};
    GIVES(nros_safety_worker_init(&out->worker, &out->publisher, &endless), BAD_QUEUE_MAX_LEN);
    add_worker(out, ignore_failure);
    TOO_LARGE(nros_safety_worker_enqueue(&out->worker, forbidden, SIZE_MAX));
    end_outbox(out);
    end_inbox(in);
}

static void queue_words_are_not_counted_in_an_int(void) {
    const int depth = 128;
    const int max_len = NROS_SAFETY_MAX_MESSAGE_LEN;
    CHECK(NROS_SAFETY_QUEUE_WORDS(depth, max_len) == (UINT64_C(1) << 32) + 128);
    CHECK(NROS_SAFETY_QUEUE_WORDS(0, max_len) == (UINT64_C(1) << 31) + 64);
}

/* valgrind sees a read of the fresh table. Elsewhere a filled one shows whether its bytes count. */
static void a_sender_table_needs_no_clearing(bool is_filled) {
    enum { SENDERS = 5 };
    nros_safety_source *table = malloc(SENDERS * sizeof *table);
    const nros_safety_frame_config config = {
        .any_source = 1, .sources = table, .source_capacity = SENDERS};
    nros_safety_frame_receiver rx;
    if (is_filled && table != NULL) {
        memset(table, 0xff, SENDERS * sizeof *table);
    }
    OK(nros_safety_frame_receiver_init(&rx, &config));
    for (int id = 0; id <= SENDERS; id++) {
        uint8_t frame[NROS_SAFETY_FRAME_HEADER_LEN];
        nros_safety_frame_sender tx;
        OK(nros_safety_frame_sender_init(&tx,
                                         &(nros_safety_frame_config){.source_id = (uint16_t)id}));
        for (int64_t now_ns = 1; now_ns <= 3; now_ns++) {
            OK(nros_safety_frame_protect(&tx, frame, sizeof frame, now_ns));
            OK(nros_safety_frame_validate(&rx, frame, sizeof frame, now_ns, &verdict));
            CHECK(verdict.status ==
                  (id < SENDERS ? NROS_SAFETY_STATUS_OK : NROS_SAFETY_STATUS_TOO_MANY_SOURCES));
        }
    }
    OK(nros_safety_frame_receiver_reset(&rx));
    free(table);
}

void test_memory(void) {
    const int zeros = open("/dev/zero", O_RDONLY);
    forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, zeros, 0);
    close(zeros);
    CHECK(forbidden != MAP_FAILED);
    user_data_and_queue_refuse_size_max();
    frames_refuse_size_max();
    attachments_refuse_size_max();
    autosar_refuses_size_max();
    the_runtime_refuses_size_max();
    munmap(forbidden, 1);
    queue_words_are_not_counted_in_an_int();
    a_sender_table_needs_no_clearing(false);
    a_sender_table_needs_no_clearing(true);
}
