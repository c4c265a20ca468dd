#include "key.h"
#include "ros2.h"

void nros_safety_zenoh_random_gid(uint8_t *gid) { z_random_fill(gid, NROS_SAFETY_GID_LEN); }

/* rmw_zenoh blocks on a congested link for the history "keep all", and otherwise drops. */
static ros2_endpoint describe(const z_publisher_options_t *options) {
    ros2_endpoint endpoint = {.is_publisher = true};
    endpoint.keeps_all = options->congestion_control == Z_CONGESTION_CONTROL_BLOCK;
#ifdef Z_FEATURE_UNSTABLE_API
    endpoint.is_best_effort = options->reliability == Z_RELIABILITY_BEST_EFFORT;
#endif
    return endpoint;
}

z_result_t nros_safety_zenoh_writer_open(nros_safety_zenoh_writer *writer,
                                         const z_loaned_session_t *session, const char *key,
                                         z_publisher_options_t *options) {
    if (writer == NULL) {
        return Z_ENULL;
    }
    *writer = (nros_safety_zenoh_writer){0};
    z_internal_null(&writer->publisher);
    z_publisher_options_t lossless;
    z_publisher_options_default(&lossless);
    lossless.congestion_control = Z_CONGESTION_CONTROL_BLOCK;
    options = options != NULL ? options : &lossless;
    z_view_keyexpr_t view;
    z_result_t result = view_key(&view, session, key);
    if (result == Z_OK) {
        result = z_declare_publisher(session, &writer->publisher, z_loan(view), options);
    }
    if (result == Z_OK) {
        result = nros_safety_zenoh_join_graph(&writer->tokens, session, key, describe(options));
    }
    if (result != Z_OK) {
        nros_safety_zenoh_writer_close(writer);
    }
    return result;
}

z_result_t nros_safety_zenoh_writer_close(nros_safety_zenoh_writer *writer) {
    if (writer == NULL) {
        return Z_ENULL;
    }
    nros_safety_zenoh_leave_graph(&writer->tokens);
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
