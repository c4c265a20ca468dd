#include <nros_safety/zenoh.h>

#include <time.h>

enum { DEFAULT_DEPTH = 64, PATIENCE_SECONDS = 1 };

void nros_safety_zenoh_random_gid(uint8_t *gid) { z_random_fill(gid, NROS_SAFETY_GID_LEN); }

static z_result_t view_key(z_view_keyexpr_t *view, const z_loaned_session_t *session,
                           const char *key) {
    if (session == NULL || key == NULL) {
        return Z_ENULL;
    }
    return z_view_keyexpr_from_str(view, key);
}

z_result_t nros_safety_zenoh_writer_open(nros_safety_zenoh_writer *writer,
                                         const z_loaned_session_t *session, const char *key,
                                         z_publisher_options_t *options) {
    if (writer == NULL) {
        return Z_ENULL;
    }
    z_internal_null(&writer->publisher);
    z_publisher_options_t lossless;
    z_publisher_options_default(&lossless);
    lossless.congestion_control = Z_CONGESTION_CONTROL_BLOCK;
    z_view_keyexpr_t view;
    const z_result_t result = view_key(&view, session, key);
    if (result != Z_OK) {
        return result;
    }
    return z_declare_publisher(session, &writer->publisher, z_loan(view),
                               options != NULL ? options : &lossless);
}

z_result_t nros_safety_zenoh_writer_close(nros_safety_zenoh_writer *writer) {
    if (writer == NULL) {
        return Z_ENULL;
    }
    return z_undeclare_publisher(z_move(writer->publisher));
}

/* zenoh may keep a message after the put has returned, so both parts are copied. */
static int32_t write_message(void *context, const nros_safety_message *message) {
    nros_safety_zenoh_writer *writer = context;
    if (writer == NULL || !z_internal_check(writer->publisher)) {
        return Z_ENULL;
    }
    z_owned_bytes_t payload;
    z_owned_bytes_t attachment;
    z_publisher_put_options_t options;
    z_publisher_put_options_default(&options);
    z_result_t result = z_bytes_copy_from_buf(&payload, message->data, message->len);
    if (result == Z_OK && message->attachment_len != 0) {
        result = z_bytes_copy_from_buf(&attachment, message->attachment, message->attachment_len);
        options.attachment = z_move(attachment);
    }
    if (result != Z_OK) {
        z_drop(z_move(payload));
        return result;
    }
    return z_publisher_put(z_loan(writer->publisher), z_move(payload), &options);
}

static int32_t close_writer(void *context) { return nros_safety_zenoh_writer_close(context); }

nros_safety_transport nros_safety_zenoh_writer_transport(nros_safety_zenoh_writer *writer) {
    return (nros_safety_transport){
        .write = write_message, .close = close_writer, .context = writer};
}

/* Called by zenoh, perhaps from several threads at once. zenoh's own channel would block it for
 * good when full, until the publisher's side closes the link and loses what follows without an
 * error. */
static void enqueue_sample(z_loaned_sample_t *sample, void *context) {
    nros_safety_zenoh_reader *reader = context;
    /* A delete is an operation on the key, not a message. */
    if (z_sample_kind(sample) != Z_SAMPLE_KIND_PUT) {
        return;
    }
    pthread_mutex_lock(&reader->mutex);
    if (reader->waiting == reader->depth) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += PATIENCE_SECONDS;
        while (reader->waiting == reader->depth && !reader->has_overflowed && !reader->is_closing &&
               pthread_cond_timedwait(&reader->changed, &reader->mutex, &deadline) == 0) {
        }
    }
    if (reader->waiting < reader->depth) {
        z_closure_sample_call(z_loan(reader->enqueue), sample);
        reader->waiting++;
    } else {
        reader->has_overflowed = true;
    }
    pthread_mutex_unlock(&reader->mutex);
}

/* zenoh calls this once, after its last call with a sample has ended. */
static void note_end(void *context) {
    nros_safety_zenoh_reader *reader = context;
    pthread_mutex_lock(&reader->mutex);
    reader->zenoh_may_call = false;
    pthread_cond_broadcast(&reader->changed);
    pthread_mutex_unlock(&reader->mutex);
}

/* A real-time reader shares it with zenoh's ordinary threads. */
static void init_inheriting_mutex(pthread_mutex_t *mutex) {
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    if (pthread_mutex_init(mutex, &inheriting) != 0) {
        pthread_mutex_init(mutex, NULL);
    }
    pthread_mutexattr_destroy(&inheriting);
}

static z_result_t subscribe(nros_safety_zenoh_reader *reader, const z_loaned_session_t *session,
                            const char *key, size_t depth,
                            void (*on_sample)(z_loaned_sample_t *, void *)) {
    *reader = (nros_safety_zenoh_reader){.depth = depth != 0 ? depth : DEFAULT_DEPTH};
    z_view_keyexpr_t view;
    z_result_t result = view_key(&view, session, key);
    if (result != Z_OK) {
        return result;
    }
    z_internal_null(&reader->lent);
    z_internal_null(&reader->joined);
    z_fifo_channel_sample_new(&reader->enqueue, &reader->dequeue, reader->depth);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&reader->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    init_inheriting_mutex(&reader->mutex);
    reader->is_open = true;
    reader->zenoh_may_call = true;

    z_owned_closure_sample_t closure;
    z_closure_sample(&closure, on_sample, note_end, reader);
    result =
        z_declare_subscriber(session, &reader->subscriber, z_loan(view), z_move(closure), NULL);
    if (result != Z_OK) {
        nros_safety_zenoh_reader_close(reader);
    }
    return result;
}

z_result_t nros_safety_zenoh_reader_open(nros_safety_zenoh_reader *reader,
                                         const z_loaned_session_t *session, const char *key,
                                         size_t depth) {
    if (reader == NULL) {
        return Z_ENULL;
    }
    return subscribe(reader, session, key, depth, enqueue_sample);
}

static void end_loan(nros_safety_zenoh_reader *reader) {
    z_drop(z_move(reader->joined));
    z_drop(z_move(reader->lent));
}

/* Points `message` at the lent sample's bytes. A payload in several slices is joined first. */
static z_result_t view_sample(nros_safety_zenoh_reader *reader, nros_safety_message *message) {
    *message = (nros_safety_message){.attachment = reader->attachment};
    const z_loaned_bytes_t *attachment = z_sample_attachment(z_loan(reader->lent));
    if (attachment != NULL) {
        z_bytes_reader_t bytes = z_bytes_get_reader(attachment);
        message->attachment_len =
            z_bytes_reader_read(&bytes, reader->attachment, sizeof reader->attachment);
    }

    const z_loaned_bytes_t *payload = z_sample_payload(z_loan(reader->lent));
    z_bytes_slice_iterator_t slices = z_bytes_get_slice_iterator(payload);
    z_view_slice_t first;
    if (!z_bytes_slice_iterator_next(&slices, &first)) {
        return Z_OK;
    }
    const z_loaned_slice_t *whole = z_loan(first);
    if (z_slice_len(whole) != z_bytes_len(payload)) {
        const z_result_t result = z_bytes_to_slice(payload, &reader->joined);
        if (result != Z_OK) {
            return result;
        }
        whole = z_loan(reader->joined);
    }
    message->data = z_slice_data(whole);
    message->len = z_slice_len(whole);
    return Z_OK;
}

static int32_t read_message(void *context, nros_safety_message *message) {
    nros_safety_zenoh_reader *reader = context;
    if (reader == NULL || !reader->is_open) {
        return Z_ENULL;
    }
    end_loan(reader);
    pthread_mutex_lock(&reader->mutex);
    int32_t outcome = reader->zenoh_may_call ? 0 : Z_ESESSION_CLOSED;
    if (reader->has_overflowed) {
        reader->has_overflowed = false;
        outcome = Z_EUNAVAILABLE;
    } else if (z_fifo_handler_sample_try_recv(z_loan(reader->dequeue), &reader->lent) == Z_OK) {
        reader->waiting--;
        pthread_cond_broadcast(&reader->changed);
        outcome = 1;
    }
    pthread_mutex_unlock(&reader->mutex);
    if (outcome != 1) {
        return outcome;
    }
    const z_result_t result = view_sample(reader, message);
    return result == Z_OK ? 1 : result;
}

nros_safety_transport nros_safety_zenoh_reader_transport(nros_safety_zenoh_reader *reader) {
    return (nros_safety_transport){.read = read_message, .context = reader};
}

z_result_t nros_safety_zenoh_reader_close(nros_safety_zenoh_reader *reader) {
    if (reader == NULL) {
        return Z_ENULL;
    }
    if (!reader->is_open) {
        return Z_OK;
    }
    pthread_mutex_lock(&reader->mutex);
    reader->is_closing = true;
    pthread_cond_broadcast(&reader->changed);
    pthread_mutex_unlock(&reader->mutex);
    const z_result_t result = z_undeclare_subscriber(z_move(reader->subscriber));

    pthread_mutex_lock(&reader->mutex);
    while (reader->zenoh_may_call) {
        pthread_cond_wait(&reader->changed, &reader->mutex);
    }
    pthread_mutex_unlock(&reader->mutex);
    end_loan(reader);
    z_drop(z_move(reader->enqueue));
    z_drop(z_move(reader->dequeue));
    pthread_cond_destroy(&reader->changed);
    pthread_mutex_destroy(&reader->mutex);
    reader->is_open = false;
    return result;
}

/* Whichever thread finds nobody draining does so for all. No thread waits for the user's callback,
 * which may itself be waiting for a publisher that the thread is in. */
static void enqueue_and_drain(z_loaned_sample_t *theirs, void *context) {
    /* The reader is the listener's first field. */
    nros_safety_zenoh_listener *listener = context;
    nros_safety_zenoh_reader *reader = &listener->reader;
    enqueue_sample(theirs, reader);

    pthread_mutex_lock(&reader->mutex);
    while (!listener->is_draining && (reader->waiting > 0 || reader->has_overflowed)) {
        listener->is_draining = true;
        pthread_mutex_unlock(&reader->mutex);
        nros_safety_message message;
        nros_safety_sample sample;
        if (read_message(reader, &message) == 1) {
            /* If the delivery is refused, the sample says not_checked. */
            nros_safety_subscriber_deliver(listener->subscriber, &message, &sample);
            listener->on_sample(listener->context, &sample);
        } else {
            nros_safety_subscriber_note_transport_error(listener->subscriber);
        }
        end_loan(reader);
        pthread_mutex_lock(&reader->mutex);
        listener->is_draining = false;
    }
    pthread_mutex_unlock(&reader->mutex);
}

z_result_t nros_safety_zenoh_listener_open(nros_safety_zenoh_listener *listener,
                                           const z_loaned_session_t *session, const char *key,
                                           nros_safety_subscriber *subscriber,
                                           nros_safety_sample_callback on_sample, void *context) {
    if (listener == NULL) {
        return Z_ENULL;
    }
    *listener = (nros_safety_zenoh_listener){
        .subscriber = subscriber, .on_sample = on_sample, .context = context};
    if (subscriber == NULL || on_sample == NULL) {
        return Z_ENULL;
    }
    return subscribe(&listener->reader, session, key, 0, enqueue_and_drain);
}

z_result_t nros_safety_zenoh_listener_close(nros_safety_zenoh_listener *listener) {
    return nros_safety_zenoh_reader_close(listener != NULL ? &listener->reader : NULL);
}
