/*
 * The liveliness tokens from which rmw_zenoh builds the ROS graph:
 *
 *   @ros2_lv/<domain>/<session>/<node ID>/<ID>/<kind>/<enclave>/<namespace>/<node>
 *
 * An endpoint's goes on with /<topic>/<type>/<type hash>/<QoS>. A slash in a name is written as %.
 */
#include "ros2.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 255 };

static pthread_mutex_t name_mutex = PTHREAD_MUTEX_INITIALIZER;
/* Without its first slash. Empty until the user names the node. */
static char node_name[LONGEST_NAME + 1];
/* 0 is the node's. */
static atomic_ulong next_id = 1;

nros_safety_result nros_safety_zenoh_ros2_name_node(const char *name) {
    if (name == NULL) {
        return NROS_SAFETY_NULL_POINTER;
    }
    name += name[0] == '/';
    if (strlen(name) > LONGEST_NAME || !nros_safety_zenoh_is_ros2_name(name)) {
        return NROS_SAFETY_BAD_ARGUMENT;
    }
    pthread_mutex_lock(&name_mutex);
    snprintf(node_name, sizeof node_name, "%s", name);
    pthread_mutex_unlock(&name_mutex);
    return NROS_SAFETY_OK;
}

/* Writes a slash, and then `len` bytes of `name` as one part that begins with the root. */
static void put_path(FILE *token, const char *name, size_t len) {
    fputs("/%", token);
    for (size_t index = 0; index < len; index++) {
        fputc(name[index] == '/' ? '%' : name[index], token);
    }
}

static void put_node(FILE *token, const z_loaned_session_t *session, const char *node,
                     const char *domain, unsigned long id, const char *kind) {
    const z_id_t zid = z_info_zid(session);
    z_owned_string_t text;
    z_id_to_string(&zid, &text);
    const int zid_len = (int)z_string_len(z_loan(text));
    const char *zid_text = z_string_data(z_loan(text));
    fprintf(token, "@ros2_lv/%s/%.*s/0/%lu/%s/%%", domain, zid_len, zid_text, id, kind);

    const char *slash = strrchr(node, '/');
    put_path(token, node, slash != NULL ? (size_t)(slash - node) : 0);
    if (node[0] == '\0') {
        fprintf(token, "/nros_safety_%.*s", zid_len, zid_text);
    } else {
        fprintf(token, "/%s", slash != NULL ? slash + 1 : node);
    }
    z_drop(z_move(text));
}

static void put_topic(FILE *token, const ros2_key *key, ros2_endpoint endpoint) {
    put_path(token, key->topic, strlen(key->topic));
    /* A token cannot hold a wildcard. This is what Humble says in place of a hash. */
    fprintf(token, "/%s/%s", key->type, key->hash[0] == '*' ? "TypeHashNotSupported" : key->hash);
    /* Reliability, durability, history and depth, deadline, lifespan, liveliness. What is left out
     * has its default, and a precision of 0 leaves out a depth of 0. */
    fprintf(token, "/%s::%s,%.0zu:,:,:,,", endpoint.is_best_effort ? "2" : "",
            endpoint.keeps_all ? "2" : "", endpoint.depth);
}

/* Declares the endpoint's token, or without one the node's. */
static z_result_t declare(z_owned_liveliness_token_t *declared, const z_loaned_session_t *session,
                          const char *node, const ros2_key *key, const ros2_endpoint *endpoint) {
    char *text = NULL;
    size_t len = 0;
    FILE *token = open_memstream(&text, &len);
    if (token == NULL) {
        return Z_EGENERIC;
    }
    if (endpoint == NULL) {
        put_node(token, session, node, key->domain, 0, "NN");
    } else {
        put_node(token, session, node, key->domain, next_id++,
                 endpoint->is_publisher ? "MP" : "MS");
        put_topic(token, key, *endpoint);
    }
    z_view_keyexpr_t view;
    z_result_t result = Z_EGENERIC;
    if (fclose(token) == 0 && z_view_keyexpr_from_str(&view, text) == Z_OK) {
        result = z_liveliness_declare_token(session, declared, z_loan(view), NULL);
    }
    free(text);
    return result;
}

z_result_t nros_safety_zenoh_join_graph(nros_safety_zenoh_tokens *tokens,
                                        const z_loaned_session_t *session, const char *key,
                                        ros2_endpoint endpoint) {
    char *pieces = strdup(key);
    ros2_key parts;
    z_result_t result = pieces != NULL ? Z_OK : Z_EGENERIC;
    if (result == Z_OK && nros_safety_zenoh_split_ros2_key(pieces, &parts)) {
        z_internal_null(&tokens->node);
        z_internal_null(&tokens->endpoint);
        tokens->are_held = true;
        char name[sizeof node_name];
        pthread_mutex_lock(&name_mutex);
        memcpy(name, node_name, sizeof name);
        pthread_mutex_unlock(&name_mutex);
        /* zenoh keeps a token alive until the last of a session's equal ones is dropped. */
        result = declare(&tokens->node, session, name, &parts, NULL);
        if (result == Z_OK) {
            result = declare(&tokens->endpoint, session, name, &parts, &endpoint);
        }
    }
    free(pieces);
    return result;
}

void nros_safety_zenoh_leave_graph(nros_safety_zenoh_tokens *tokens) {
    if (tokens->are_held) {
        z_drop(z_move(tokens->endpoint));
        z_drop(z_move(tokens->node));
        tokens->are_held = false;
    }
}
