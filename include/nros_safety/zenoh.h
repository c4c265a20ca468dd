/*
 * The adapter for zenoh-c 1.x, CMake target nros_safety::zenoh. It publishes the payload unchanged,
 * with the attachment beside it. For C and C++.
 *
 * A z_result_t is zenoh's own, here and as a transport_error. The session must outlive what is
 * opened on it. An open object must stay where it is; one that failed to open needs no close.
 */
#ifndef NROS_SAFETY_ZENOH_H
#define NROS_SAFETY_ZENOH_H

#include <nros_safety.h>
#include <pthread.h>
#include <zenoh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fills NROS_SAFETY_GID_LEN bytes with a fresh random GID. */
void nros_safety_zenoh_random_gid(uint8_t *gid);

/*
 * Writes the key of a ROS 2 topic: <domain>/<topic>/<type>/<type_hash>. The type may be spelled
 * "std_msgs/msg/String" or "std_msgs::msg::dds_::String_". A NULL hash is `*`, which matches every
 * distribution. A name that ROS 2 would not allow, such as one with a wildcard, is
 * NROS_SAFETY_BAD_ARGUMENT.
 */
nros_safety_result nros_safety_zenoh_ros2_key(uint32_t domain, const char *topic, const char *type,
                                              const char *type_hash, char *key, size_t capacity);

/*
 * An endpoint on such a key is in the ROS graph while it is open. This names the node of those that
 * the process opens from now on, as "brakes" or "/car/brakes". Until then each session is a node
 * named nros_safety_<its zenoh ID>. A name that ROS 2 would not allow, or of more than 255
 * characters, is NROS_SAFETY_BAD_ARGUMENT.
 */
nros_safety_result nros_safety_zenoh_ros2_name_node(const char *name);

/* Private: an endpoint's place in the ROS graph. */
typedef struct {
    z_owned_liveliness_token_t node, endpoint;
    bool are_held;
} nros_safety_zenoh_tokens;

/* ---- Publishing ---- */

typedef struct {
    z_owned_publisher_t publisher;   /* yours to query, for its matching status say */
    nros_safety_zenoh_tokens tokens; /* private */
} nros_safety_zenoh_writer;

/*
 * With NULL options a congested link blocks the write, where zenoh's default would drop the
 * message. After 5 s of that (the session's wait_before_close) zenoh closes the link, and the write
 * still succeeds. Only the subscriber learns of such a loss, from its watchdog and from the next
 * gap.
 */
z_result_t nros_safety_zenoh_writer_open(nros_safety_zenoh_writer *writer,
                                         const z_loaned_session_t *session, const char *key,
                                         z_publisher_options_t *options);

/* For a publisher's config. Closing the publisher closes the writer. */
nros_safety_transport nros_safety_zenoh_writer_transport(nros_safety_zenoh_writer *writer);

/* Safe to repeat. */
z_result_t nros_safety_zenoh_writer_close(nros_safety_zenoh_writer *writer);

/* ---- Subscribing, polled ---- */

/* Its fields are private. */
typedef struct {
    z_owned_subscriber_t subscriber;
    nros_safety_zenoh_tokens tokens;
    struct nros_safety_zenoh_inbox *inbox;
    z_owned_sample_t lent;
    z_owned_slice_t joined;
    uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
} nros_safety_zenoh_reader;

/*
 * The newest `depth` samples wait (0 means 64), and older ones are dropped: zenoh is never held up.
 * A read reports drops with Z_EUNAVAILABLE, and the next read goes on with what waits. Up to
 * `depth` samples come between two reports. A depth of 1 asks for the newest sample alone, and
 * gives no such report. A depth for which there is no memory is Z_EINVAL.
 */
z_result_t nros_safety_zenoh_reader_open(nros_safety_zenoh_reader *reader,
                                         const z_loaned_session_t *session, const char *key,
                                         size_t depth);

/* For a subscriber's config. A read does not wait. Once the session is closed it gives
 * Z_ESESSION_CLOSED. */
nros_safety_transport nros_safety_zenoh_reader_transport(nros_safety_zenoh_reader *reader);

/* How many samples an open reader has dropped. From any thread. */
uint64_t nros_safety_zenoh_reader_dropped(const nros_safety_zenoh_reader *reader);

/* Safe to repeat, but not during a read. */
z_result_t nros_safety_zenoh_reader_close(nros_safety_zenoh_reader *reader);

/* ---- Subscribing, by callback ---- */

typedef struct {
    /* Yours to pass to nros_safety_zenoh_reader_dropped, and to nothing else. */
    nros_safety_zenoh_reader reader;
    /* Private. */
    nros_safety_subscriber *subscriber;
    nros_safety_sample_callback on_sample;
    void *context;
    pthread_t thread;
} nros_safety_zenoh_listener;

/*
 * Starts a thread, with the caller's scheduling, that delivers each sample to `subscriber` with the
 * time of its arrival, and then calls `on_sample`. The newest 1024 samples wait for it as in a
 * reader, and drops are a transport_error. Call nros_safety_subscriber_health regularly, or a
 * silence shows only when it ends.
 */
z_result_t nros_safety_zenoh_listener_open(nros_safety_zenoh_listener *listener,
                                           const z_loaned_session_t *session, const char *key,
                                           nros_safety_subscriber *subscriber,
                                           nros_safety_sample_callback on_sample, void *context);

typedef struct {
    nros_safety_subscriber *subscriber;
    nros_safety_sample_callback on_sample;
    void *context;
    /* How many samples wait. 0 means 1024. */
    size_t depth;
    /* Needed if the subscriber has a monotonic_ns of your own: the same one. zenoh's threads call
     * it. */
    nros_safety_clock clock;
} nros_safety_zenoh_listener_config;

/* The same, with a depth or a clock of your own. */
z_result_t nros_safety_zenoh_listener_open_with(nros_safety_zenoh_listener *listener,
                                                const z_loaned_session_t *session, const char *key,
                                                const nros_safety_zenoh_listener_config *config);

/* Delivers the samples that wait, and ends the thread. From the listener's own callback it gives
 * Z_EBUSY_MUTEX. Safe to repeat. */
z_result_t nros_safety_zenoh_listener_close(nros_safety_zenoh_listener *listener);

#ifdef __cplusplus
}
#endif

#endif
