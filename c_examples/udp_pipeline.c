/* The whole job over UDP on loopback: threads enqueue, the worker publishes, the transport damages
 * every tenth frame, a subscriber validates, and the rate monitor raises an alert. */
#include <arpa/inet.h>
#include <errno.h>
#include <nros_safety.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define MS INT64_C(1000000)
enum { PRODUCERS = 3, EACH = 35, TOTAL = PRODUCERS * EACH, MAX_PAYLOAD = 32 };
enum { MAX_FRAME = NROS_SAFETY_FRAME_HEADER_LEN + MAX_PAYLOAD };

typedef struct {
    int socket;
    unsigned sent;
    uint8_t bytes[MAX_FRAME];
} udp_end;

static void must(nros_safety_result result) {
    if (result != NROS_SAFETY_OK) {
        fprintf(stderr, "%s\n", nros_safety_result_meaning(result));
        exit(1);
    }
}

static int32_t write_with_faults(void *context, const nros_safety_message *message) {
    udp_end *end = context;
    memcpy(end->bytes, message->data, message->len);
    if (++end->sent % 10 == 0) {
        end->bytes[message->len - 1] ^= 1;
    }
    return send(end->socket, end->bytes, message->len, 0) < 0 ? -errno : 0;
}

static int32_t read_or_wait(void *context, nros_safety_message *message) {
    udp_end *end = context;
    struct pollfd waiting = {.fd = end->socket, .events = POLLIN};
    const int ready = poll(&waiting, 1, 5000);
    if (ready == 0) {
        return 0;
    }
    const ssize_t len = ready < 0 ? -1 : recv(end->socket, end->bytes, sizeof end->bytes, 0);
    if (len < 0) {
        return -errno;
    }
    message->data = end->bytes;
    message->len = (size_t)len;
    return 1;
}

static void connect_on_loopback(udp_end *from, udp_end *to) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    from->socket = socket(AF_INET, SOCK_DGRAM, 0);
    to->socket = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(to->socket, (struct sockaddr *)&address, size) != 0 ||
        getsockname(to->socket, (struct sockaddr *)&address, &size) != 0 ||
        connect(from->socket, (struct sockaddr *)&address, size) != 0) {
        perror("loopback");
        exit(1);
    }
}

static void *produce(void *worker) {
    for (uint8_t pressure = 0; pressure < (uint8_t)EACH; pressure++) {
        const struct timespec period = {.tv_nsec = 2 * MS};
        must(nros_safety_worker_enqueue(worker, &pressure, 1));
        nanosleep(&period, NULL);
    }
    return NULL;
}

static void print_failure(void *context, const nros_safety_failure *failure) {
    (void)context;
    printf("not sent: %s (%d)\n", nros_safety_result_name(failure->result),
           (int)failure->receipt.transport_error);
}

static void print_alert(void *alerted, const nros_safety_alert *alert) {
    printf("alert on %s: %s at %.1f/s, above %.1f/s\n", alert->topic,
           nros_safety_status_name(alert->kind), (double)alert->rate_millihertz / 1000,
           (double)alert->threshold_millihertz / 1000);
    sem_post(alerted);
}

int main(void) {
    static udp_end out;
    static udp_end in;
    connect_on_loopback(&out, &in);
    const nros_safety_frame_config channel = {
        .data_id = 1, .source_id = 2, .max_age_ns = 2000 * MS};

    nros_safety_frame_receiver receiver;
    nros_safety_subscriber subscriber;
    const nros_safety_subscriber_config listening = {
        .topic = "brake", .transport = {.read = read_or_wait, .context = &in}};
    must(nros_safety_frame_receiver_init(&receiver, &channel));
    must(nros_safety_frame_subscriber_init(&subscriber, &receiver, &listening));

    sem_t alerted;
    nros_safety_monitor_thread monitor;
    nros_safety_rate_config rates = {.interval_ns = 50 * MS};
    rates.thresholds_millihertz[NROS_SAFETY_STATUS_CRC_FAILURE] = 100;
    sem_init(&alerted, 0, 0);
    must(nros_safety_monitor_thread_init(&monitor, &subscriber, &rates, print_alert, &alerted));

    uint8_t buffer[MAX_FRAME];
    nros_safety_frame_sender sender;
    nros_safety_publisher publisher;
    nros_safety_worker worker;
    const nros_safety_publisher_config talking = {
        .transport = {.write = write_with_faults, .context = &out},
        .buffer = buffer,
        .buffer_len = sizeof buffer};
    const nros_safety_worker_config queueing = {
        .depth = TOTAL, .max_len = MAX_PAYLOAD, .on_failure = print_failure};
    must(nros_safety_frame_sender_init(&sender, &channel));
    must(nros_safety_frame_publisher_init(&publisher, &sender, &talking));
    must(nros_safety_worker_init(&worker, &publisher, &queueing));
    must(nros_safety_worker_start(&worker));

    pthread_t producers[PRODUCERS];
    for (int index = 0; index < PRODUCERS; index++) {
        pthread_create(&producers[index], NULL, produce, &worker);
    }
    int payloads = 0;
    for (int taken = 0; taken < TOTAL; taken++) {
        nros_safety_sample sample;
        must(nros_safety_subscriber_take_validated(&subscriber, &sample));
        payloads += sample.payload != NULL;
    }
    for (int index = 0; index < PRODUCERS; index++) {
        pthread_join(producers[index], NULL);
    }
    sem_wait(&alerted);
    must(nros_safety_monitor_thread_stop(&monitor));
    must(nros_safety_worker_destroy(&worker));
    close(out.socket);
    close(in.socket);

    nros_safety_snapshot snapshot;
    char json[4096];
    must(nros_safety_subscriber_snapshot(&subscriber, &snapshot));
    must(nros_safety_snapshot_to_json(&snapshot, json, sizeof json, NULL));
    puts(json);
    return payloads == TOTAL - TOTAL / 10 && snapshot.lost == TOTAL / 10 ? 0 : 1;
}
