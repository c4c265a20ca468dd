/* The hosted objects. Only the main thread calls `check`. */
#include "check.h"
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

enum { PRODUCERS = 4, EACH = 2000 };

static const nros_safety_frame_config channel = {.data_id = 1};
static nros_safety_frame_sender sender;
static nros_safety_frame_receiver receiver;
static nros_safety_publisher publisher;
static nros_safety_subscriber subscriber;
static nros_safety_worker worker;
static nros_safety_monitor_thread monitor;
static sem_t signal_main;
static sem_t signal_worker;

static struct {
    unsigned accepted[PRODUCERS];
    unsigned char outcomes[PRODUCERS][EACH];
    unsigned writes, abandoned, surprises;
    nros_safety_result stop_from_callback;
} tally;

static void note_outcome(const uint8_t *payload) {
    tally.outcomes[payload[0]][payload[1] << 8 | payload[2]]++;
}

static int32_t fail_now_and_then(void *context, const nros_safety_message *message) {
    nros_safety_sample sample;
    (void)context;
    if (++tally.writes % 9 == 0) {
        return -5;
    }
    if (nros_safety_subscriber_deliver(&subscriber, message, &sample) == NROS_SAFETY_OK &&
        sample.payload != NULL) {
        note_outcome(sample.payload);
    }
    return 0;
}

static int32_t wait_for_main(void *context, const nros_safety_message *message) {
    (void)context;
    (void)message;
    sem_post(&signal_main);
    return sem_wait(&signal_worker);
}

static void note_failure(void *context, const nros_safety_failure *failure) {
    (void)context;
    if (failure->result == NROS_SAFETY_ABANDONED) {
        tally.abandoned++;
    } else {
        tally.surprises += failure->result != NROS_SAFETY_TRANSPORT_FAILED ||
                           failure->receipt.transport_error != -5;
    }
    tally.surprises += nros_safety_worker_destroy(&worker) != NROS_SAFETY_BUSY;
    note_outcome(failure->payload);
}

static void note_alert(void *context, const nros_safety_alert *alert) {
    (void)context;
    (void)alert;
    tally.stop_from_callback = nros_safety_monitor_thread_stop(&monitor);
    sem_post(&signal_main);
}

static void *produce(void *counter) {
    unsigned *accepted = counter;
    nros_safety_result result = NROS_SAFETY_OK;
    while (*accepted < EACH && (result == NROS_SAFETY_OK || result == NROS_SAFETY_QUEUE_FULL)) {
        const uint8_t payload[] = {(uint8_t)(accepted - tally.accepted), (uint8_t)(*accepted >> 8),
                                   (uint8_t)*accepted};
        result = nros_safety_worker_enqueue(&worker, payload, sizeof payload);
        *accepted += result == NROS_SAFETY_OK;
        sched_yield();
    }
    return NULL;
}

static void set_up(int32_t (*write)(void *, const nros_safety_message *)) {
    static uint8_t buffer[32];
    const nros_safety_publisher_config talking = {
        .transport.write = write, .buffer = buffer, .buffer_len = sizeof buffer};
    const nros_safety_subscriber_config listening = {0};
    nros_safety_worker_config queueing = {.depth = 8, .max_len = 3};
    memset(&tally, 0, sizeof tally);
    sem_init(&signal_main, 0, 0);
    sem_init(&signal_worker, 0, 0);
    OK(nros_safety_frame_sender_init(&sender, &channel));
    OK(nros_safety_frame_receiver_init(&receiver, &channel));
    OK(nros_safety_frame_publisher_init(&publisher, &sender, &talking));
    OK(nros_safety_frame_subscriber_init(&subscriber, &receiver, &listening));
    GIVES(nros_safety_worker_init(&worker, &publisher, &queueing), NULL_POINTER);
    queueing.on_failure = note_failure;
    OK(nros_safety_worker_init(&worker, &publisher, &queueing));
    GIVES(nros_safety_publisher_publish(&publisher, buffer, 0, NULL), IN_USE);
    OK(nros_safety_worker_start(&worker));
}

static void each_accepted_message_has_one_outcome(void) {
    nros_safety_rate_config rates = {.interval_ns = 1000000};
    nros_safety_snapshot snapshot;
    nros_safety_worker_stats stats;
    pthread_t producers[PRODUCERS];
    set_up(fail_now_and_then);
    rates.thresholds_millihertz[NROS_SAFETY_STATUS_SEQUENCE_GAP] = 1;
    OK(nros_safety_monitor_thread_init(&monitor, &subscriber, &rates, note_alert, NULL));
    for (int index = 0; index < PRODUCERS; index++) {
        pthread_create(&producers[index], NULL, produce, &tally.accepted[index]);
    }
    while (nros_safety_subscriber_snapshot(&subscriber, &snapshot) == NROS_SAFETY_OK &&
           snapshot.usable < EACH) {
        sched_yield();
    }
    OK(nros_safety_worker_stop(&worker));
    OK(nros_safety_worker_stop(&worker));
    sem_wait(&signal_main);
    OK(nros_safety_monitor_thread_stop(&monitor));
    OK(nros_safety_monitor_thread_stop(&monitor));

    for (int index = 0; index < PRODUCERS; index++) {
        pthread_join(producers[index], NULL);
        for (unsigned message = 0; message < EACH; message++) {
            tally.surprises += tally.outcomes[index][message] != (message < tally.accepted[index]);
        }
    }
    OK(nros_safety_worker_get_stats(&worker, &stats));
    CHECK(stats.accepted == tally.writes && stats.failed == tally.writes / 9 && stats.pending == 0);
    CHECK(tally.surprises == 0 && tally.stop_from_callback == NROS_SAFETY_BUSY);
    OK(nros_safety_worker_destroy(&worker));
    GIVES(nros_safety_worker_destroy(&worker), NOT_INITIALIZED);
    OK(nros_safety_publisher_close(&publisher, NULL));
}

static void what_a_timed_stop_leaves_is_reported(void) {
    const uint8_t payload[3] = {0};
    uint64_t remaining = 0;
    set_up(wait_for_main);
    for (int index = 0; index < 3; index++) {
        OK(nros_safety_worker_enqueue(&worker, payload, sizeof payload));
    }
    sem_wait(&signal_main);
    const int64_t start_ns = nros_safety_monotonic_ns();
    OK(nros_safety_worker_stop_within(&worker, 1000000, &remaining));
    CHECK(remaining == 3 && nros_safety_monotonic_ns() - start_ns >= 1000000);
    GIVES(nros_safety_worker_enqueue(&worker, payload, sizeof payload), STOPPED);
    sem_post(&signal_worker);
    OK(nros_safety_worker_destroy(&worker));
    CHECK(tally.abandoned == 2 && tally.surprises == 0);
}

void test_threads(void) {
    each_accepted_message_has_one_outcome();
    what_a_timed_stop_leaves_is_reported();
}
