/* rmw_zenoh's names for topics and endpoints. */
#ifndef ROS2_H
#define ROS2_H

#include <nros_safety/zenoh.h>

typedef struct {
    const char *domain, *topic, *type, *hash;
} ros2_key;

/* Whether `key` is that of one ROS 2 topic. Either way it is cut up, and `parts` points into it. */
bool nros_safety_zenoh_split_ros2_key(char *key, ros2_key *parts);

/* Whether `name` is words that single slashes part, none of which begins with a digit. */
bool nros_safety_zenoh_is_ros2_name(const char *name);

typedef struct {
    bool is_publisher, is_best_effort, keeps_all;
    /* 0 leaves it unsaid. */
    size_t depth;
} ros2_endpoint;

/* Shows an endpoint in the ROS graph, if its key is that of a ROS 2 topic. */
z_result_t nros_safety_zenoh_join_graph(nros_safety_zenoh_tokens *tokens,
                                        const z_loaned_session_t *session, const char *key,
                                        ros2_endpoint endpoint);

/* Safe to repeat, and after a join that failed. */
void nros_safety_zenoh_leave_graph(nros_safety_zenoh_tokens *tokens);

#endif
