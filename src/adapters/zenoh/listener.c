/* A thread that reads for the user, so that a slow callback holds up its own topic alone. */
#include "inbox.h"
#include "reader.h"

#include <signal.h>
#include <time.h>

/* zenoh hands over a whole batch of samples before this thread wakes. */
enum { DEFAULT_DEPTH = 1024 };

/* The listener whose thread this is. */
static _Thread_local const nros_safety_zenoh_listener *running;

static int64_t system_monotonic_ns(void *context) {
    (void)context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void *deliver_all(void *context) {
    nros_safety_zenoh_listener *listener = context;
    running = listener;
    for (;;) {
        nros_safety_message message;
        int64_t arrived_ns = 0;
        const int32_t outcome = nros_safety_zenoh_read(&listener->reader, &message, &arrived_ns);
        if (outcome == 1) {
            /* If the delivery is refused, the sample says not_checked. */
            nros_safety_sample sample;
            nros_safety_subscriber_deliver_at(listener->subscriber, &message, arrived_ns, &sample);
            listener->on_sample(listener->context, &sample);
        } else if (outcome == 0) {
            nros_safety_zenoh_inbox_wait(listener->reader.inbox);
        } else if (outcome == Z_ESESSION_CLOSED) {
            return NULL;
        } else {
            nros_safety_subscriber_note_transport_error(listener->subscriber);
        }
    }
}

/* The program's signals stay with its own threads. A fault still reaches its handler. */
static bool start_thread(nros_safety_zenoh_listener *listener) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
        sigdelset(&blocked, faults[index]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const bool has_started = pthread_create(&listener->thread, NULL, deliver_all, listener) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

z_result_t nros_safety_zenoh_listener_open_with(nros_safety_zenoh_listener *listener,
                                                const z_loaned_session_t *session, const char *key,
                                                const nros_safety_zenoh_listener_config *config) {
    if (listener == NULL) {
        return Z_ENULL;
    }
    *listener = (nros_safety_zenoh_listener){0};
    if (config == NULL || config->subscriber == NULL || config->on_sample == NULL) {
        return Z_ENULL;
    }
    listener->subscriber = config->subscriber;
    listener->on_sample = config->on_sample;
    listener->context = config->context;
    nros_safety_clock clock = config->clock;
    if (clock.monotonic_ns == NULL) {
        clock.monotonic_ns = system_monotonic_ns;
    }
    const size_t depth = config->depth != 0 ? config->depth : DEFAULT_DEPTH;
    const z_result_t result =
        nros_safety_zenoh_subscribe(&listener->reader, session, key, depth, clock);
    if (result == Z_OK && !start_thread(listener)) {
        nros_safety_zenoh_reader_close(&listener->reader);
        return Z_EGENERIC;
    }
    return result;
}

z_result_t nros_safety_zenoh_listener_open(nros_safety_zenoh_listener *listener,
                                           const z_loaned_session_t *session, const char *key,
                                           nros_safety_subscriber *subscriber,
                                           nros_safety_sample_callback on_sample, void *context) {
    const nros_safety_zenoh_listener_config config = {
        .subscriber = subscriber, .on_sample = on_sample, .context = context};
    return nros_safety_zenoh_listener_open_with(listener, session, key, &config);
}

z_result_t nros_safety_zenoh_listener_close(nros_safety_zenoh_listener *listener) {
    if (listener == NULL) {
        return Z_ENULL;
    }
    if (listener == running) {
        return Z_EBUSY_MUTEX;
    }
    if (listener->reader.inbox == NULL) {
        return Z_OK;
    }
    const z_result_t result = nros_safety_zenoh_unsubscribe(&listener->reader);
    pthread_join(listener->thread, NULL);
    nros_safety_zenoh_reader_close(&listener->reader);
    return result;
}
