#include <nros_safety/zenoh.h>

enum { DEFAULT_DEPTH = 64 };

void nros_safety_zenoh_random_gid(uint8_t *gid) { z_random_fill(gid, NROS_SAFETY_GID_LEN); }

static z_result_t view_key(z_view_keyexpr_t *view, const z_loaned_session_t *session,
                           const char *key) {
    return session == NULL || key == NULL ? Z_ENULL : z_view_keyexpr_from_str(view, key);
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

/* Points `message` at a sample's bytes. A payload in several slices is joined in `bytes`. */
static z_result_t view_sample(const z_loaned_sample_t *sample, nros_safety_zenoh_bytes *bytes,
                              nros_safety_message *message) {
    *message = (nros_safety_message){.attachment = bytes->attachment};
    const z_loaned_bytes_t *attachment = z_sample_attachment(sample);
    if (attachment != NULL) {
        z_bytes_reader_t reader = z_bytes_get_reader(attachment);
        message->attachment_len =
            z_bytes_reader_read(&reader, bytes->attachment, sizeof bytes->attachment);
    }

    const z_loaned_bytes_t *payload = z_sample_payload(sample);
    z_bytes_slice_iterator_t slices = z_bytes_get_slice_iterator(payload);
    z_view_slice_t first;
    if (!z_bytes_slice_iterator_next(&slices, &first)) {
        return Z_OK;
    }
    const z_loaned_slice_t *whole = z_loan(first);
    if (z_slice_len(whole) != z_bytes_len(payload)) {
        const z_result_t result = z_bytes_to_slice(payload, &bytes->joined);
        if (result != Z_OK) {
            return result;
        }
        whole = z_loan(bytes->joined);
    }
    message->data = z_slice_data(whole);
    message->len = z_slice_len(whole);
    return Z_OK;
}

z_result_t nros_safety_zenoh_reader_open(nros_safety_zenoh_reader *reader,
                                         const z_loaned_session_t *session, const char *key,
                                         size_t depth) {
    if (reader == NULL) {
        return Z_ENULL;
    }
    z_internal_null(&reader->subscriber);
    z_internal_null(&reader->waiting);
    z_internal_null(&reader->lent);
    z_internal_null(&reader->bytes.joined);
    z_view_keyexpr_t view;
    z_result_t result = view_key(&view, session, key);
    if (result != Z_OK) {
        return result;
    }
    z_owned_closure_sample_t enqueue;
    z_fifo_channel_sample_new(&enqueue, &reader->waiting, depth != 0 ? depth : DEFAULT_DEPTH);
    result =
        z_declare_subscriber(session, &reader->subscriber, z_loan(view), z_move(enqueue), NULL);
    if (result != Z_OK) {
        z_drop(z_move(reader->waiting));
    }
    return result;
}

static void end_loan(nros_safety_zenoh_reader *reader) {
    z_drop(z_move(reader->bytes.joined));
    z_drop(z_move(reader->lent));
}

static int32_t read_message(void *context, nros_safety_message *message) {
    nros_safety_zenoh_reader *reader = context;
    if (reader == NULL || !z_internal_check(reader->waiting)) {
        return Z_ENULL;
    }
    /* A delete is an operation on the key, not a message. */
    do {
        end_loan(reader);
        const z_result_t received =
            z_fifo_handler_sample_try_recv(z_loan(reader->waiting), &reader->lent);
        if (received != Z_OK) {
            /* Z_CHANNEL_DISCONNECTED is 1, which a read gives for a message. */
            return received == Z_CHANNEL_NODATA ? 0 : Z_ESESSION_CLOSED;
        }
    } while (z_sample_kind(z_loan(reader->lent)) != Z_SAMPLE_KIND_PUT);
    const z_result_t result = view_sample(z_loan(reader->lent), &reader->bytes, message);
    return result == Z_OK ? 1 : result;
}

nros_safety_transport nros_safety_zenoh_reader_transport(nros_safety_zenoh_reader *reader) {
    return (nros_safety_transport){.read = read_message, .context = reader};
}

z_result_t nros_safety_zenoh_reader_close(nros_safety_zenoh_reader *reader) {
    if (reader == NULL) {
        return Z_ENULL;
    }
    end_loan(reader);
    /* First, so that a delivery which is blocked on the full channel lets go. */
    z_drop(z_move(reader->waiting));
    return z_undeclare_subscriber(z_move(reader->subscriber));
}

static void deliver_sample(z_loaned_sample_t *theirs, void *context) {
    nros_safety_zenoh_listener *listener = context;
    if (z_sample_kind(theirs) != Z_SAMPLE_KIND_PUT) {
        return;
    }
    nros_safety_zenoh_bytes bytes;
    nros_safety_message message;
    nros_safety_sample sample;
    z_internal_null(&bytes.joined);
    if (view_sample(theirs, &bytes, &message) != Z_OK) {
        nros_safety_subscriber_note_transport_error(listener->subscriber);
        return;
    }
    /* zenoh may call from several threads at once. If the delivery is refused, the sample says
     * not_checked. */
    pthread_mutex_lock(&listener->turn);
    nros_safety_subscriber_deliver(listener->subscriber, &message, &sample);
    listener->on_sample(listener->context, &sample);
    pthread_mutex_unlock(&listener->turn);
    z_drop(z_move(bytes.joined));
}

/* zenoh calls this once, after its last call of deliver_sample has ended. */
static void note_end(void *context) {
    nros_safety_zenoh_listener *listener = context;
    pthread_mutex_lock(&listener->turn);
    listener->zenoh_may_call = false;
    pthread_cond_signal(&listener->ended);
    pthread_mutex_unlock(&listener->turn);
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
    z_view_keyexpr_t view;
    z_result_t result =
        view_key(&view, session, subscriber != NULL && on_sample != NULL ? key : NULL);
    if (result != Z_OK) {
        return result;
    }

    /* A callback that publishes on its own key in the same session is called again at once. */
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&listener->turn, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_cond_init(&listener->ended, NULL);
    listener->is_open = true;
    listener->zenoh_may_call = true;

    z_owned_closure_sample_t closure;
    z_closure_sample(&closure, deliver_sample, note_end, listener);
    result = z_declare_subscriber(session, &listener->zenoh_subscriber, z_loan(view),
                                  z_move(closure), NULL);
    if (result != Z_OK) {
        nros_safety_zenoh_listener_close(listener);
    }
    return result;
}

z_result_t nros_safety_zenoh_listener_close(nros_safety_zenoh_listener *listener) {
    if (listener == NULL) {
        return Z_ENULL;
    }
    if (!listener->is_open) {
        return Z_OK;
    }
    const z_result_t result = z_undeclare_subscriber(z_move(listener->zenoh_subscriber));
    pthread_mutex_lock(&listener->turn);
    while (listener->zenoh_may_call) {
        pthread_cond_wait(&listener->ended, &listener->turn);
    }
    pthread_mutex_unlock(&listener->turn);
    pthread_cond_destroy(&listener->ended);
    pthread_mutex_destroy(&listener->turn);
    listener->is_open = false;
    return result;
}
