#include "reader.h"

#include "inbox.h"
#include "key.h"
#include "ros2.h"

enum { DEFAULT_DEPTH = 64 };

/* zenoh calls this on the link's thread, which all topics share, so it must never wait. */
static void on_sample(z_loaned_sample_t *sample, void *box) {
    /* A delete is an operation on the key, not a message. */
    if (z_sample_kind(sample) == Z_SAMPLE_KIND_PUT) {
        nros_safety_zenoh_inbox_put(box, sample);
    }
}

/* zenoh calls this once, after its last call with a sample has ended. */
static void on_end(void *box) { nros_safety_zenoh_inbox_end(box); }

z_result_t nros_safety_zenoh_subscribe(nros_safety_zenoh_reader *reader,
                                       const z_loaned_session_t *session, const char *key,
                                       size_t depth, nros_safety_clock clock) {
    *reader = (nros_safety_zenoh_reader){0};
    z_view_keyexpr_t view;
    z_result_t result = view_key(&view, session, key);
    if (result != Z_OK) {
        return result;
    }
    reader->inbox = nros_safety_zenoh_inbox_new(depth, clock);
    if (reader->inbox == NULL) {
        return Z_EINVAL;
    }
    z_internal_null(&reader->lent);
    z_internal_null(&reader->joined);

    z_owned_closure_sample_t closure;
    z_closure_sample(&closure, on_sample, on_end, reader->inbox);
    result =
        z_declare_subscriber(session, &reader->subscriber, z_loan(view), z_move(closure), NULL);
    if (result == Z_OK) {
        const ros2_endpoint endpoint = {.depth = depth};
        result = nros_safety_zenoh_join_graph(&reader->tokens, session, key, endpoint);
    }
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
    return nros_safety_zenoh_subscribe(reader, session, key, depth != 0 ? depth : DEFAULT_DEPTH,
                                       (nros_safety_clock){0});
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

int32_t nros_safety_zenoh_read(nros_safety_zenoh_reader *reader, nros_safety_message *message,
                               int64_t *arrived_ns) {
    end_loan(reader);
    const int32_t outcome = nros_safety_zenoh_inbox_take(reader->inbox, &reader->lent, arrived_ns);
    if (outcome != 1) {
        return outcome;
    }
    const z_result_t result = view_sample(reader, message);
    return result == Z_OK ? 1 : result;
}

static bool is_open(const nros_safety_zenoh_reader *reader) {
    return reader != NULL && reader->inbox != NULL;
}

static int32_t read_message(void *context, nros_safety_message *message) {
    int64_t arrived_ns = 0;
    return is_open(context) ? nros_safety_zenoh_read(context, message, &arrived_ns) : Z_ENULL;
}

nros_safety_transport nros_safety_zenoh_reader_transport(nros_safety_zenoh_reader *reader) {
    return (nros_safety_transport){.read = read_message, .context = reader};
}

uint64_t nros_safety_zenoh_reader_dropped(const nros_safety_zenoh_reader *reader) {
    return is_open(reader) ? nros_safety_zenoh_inbox_dropped(reader->inbox) : 0;
}

z_result_t nros_safety_zenoh_unsubscribe(nros_safety_zenoh_reader *reader) {
    nros_safety_zenoh_leave_graph(&reader->tokens);
    return z_undeclare_subscriber(z_move(reader->subscriber));
}

z_result_t nros_safety_zenoh_reader_close(nros_safety_zenoh_reader *reader) {
    if (!is_open(reader)) {
        return reader == NULL ? Z_ENULL : Z_OK;
    }
    const z_result_t result = nros_safety_zenoh_unsubscribe(reader);
    end_loan(reader);
    nros_safety_zenoh_inbox_free(reader->inbox);
    reader->inbox = NULL;
    return result;
}
