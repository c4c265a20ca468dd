#include "peers.h"

#include "../inheriting_mutex.h"
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

typedef struct unmatched_peer {
    struct unmatched_peer *next;
    dds_instance_handle_t handle;
    char *type_name;
    /* Its type rules out a match, and Cyclone will not say so. */
    bool is_foreign;
    bool is_mismatched;
    dds_qos_policy_id_t policy;
} unmatched_peer;

static void note_news(dds_entity_t discovery, void *context) {
    peers *others = context;
    (void)discovery;
    others->needs_look = true;
}

dds_return_t nros_safety_cyclonedds_peers_open(peers *others, dds_entity_t entity, bool is_reader,
                                               const char *topic,
                                               const dds_topic_descriptor_t *type, dds_qos_t *qos) {
    init_inheriting_mutex(&others->mutex);
    others->entity = entity;
    others->is_reader = is_reader;
    others->type = type;
    others->topic = dds_string_dup(topic);
    others->qos = qos;
    dds_listener_t *listener = dds_create_listener(others);
    dds_lset_data_available(listener, note_news);
    others->discovery = dds_create_reader(dds_get_participant(entity),
                                          is_reader ? DDS_BUILTIN_TOPIC_DCPSPUBLICATION
                                                    : DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION,
                                          NULL, listener);
    dds_delete_listener(listener);
    others->needs_look = true;
    return others->discovery < 0 ? others->discovery : DDS_RETCODE_OK;
}

typedef struct {
    uint32_t count;
    char **names;
} partitions;

static partitions partitions_of(const dds_qos_t *qos) {
    partitions found = {0};
    if (!dds_qget_partition(qos, &found.count, &found.names) || found.count == 0) {
        found = (partitions){1, dds_alloc(sizeof(char *))};
        found.names[0] = dds_string_dup("");
    }
    return found;
}

static void free_partitions(partitions found) {
    for (uint32_t index = 0; index < found.count; index++) {
        dds_free(found.names[index]);
    }
    dds_free(found.names);
}

static bool covers(const char *pattern, const char *name) {
    return strpbrk(name, "*?") == NULL &&
           (strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_NOESCAPE) == 0);
}

static bool share_a_partition(const dds_qos_t *one, const dds_qos_t *other) {
    const partitions ours = partitions_of(one);
    const partitions theirs = partitions_of(other);
    bool share = false;
    for (uint32_t our = 0; our < ours.count; our++) {
        for (uint32_t their = 0; their < theirs.count; their++) {
            share = share || covers(ours.names[our], theirs.names[their]) ||
                    covers(theirs.names[their], ours.names[our]);
        }
    }
    free_partitions(ours);
    free_partitions(theirs);
    return share;
}

static bool is_foreign(const dds_topic_descriptor_t *ours, dds_builtintopic_endpoint_t *peer) {
    /* RTPS puts an entity's kind into the low bits of its GUID's last byte. */
    enum { KIND_MASK = 0x3f, WRITER_WITH_KEY = 0x02, READER_WITH_KEY = 0x07 };
    const int kind = peer->key.v[sizeof peer->key.v - 1] & KIND_MASK;
    if ((kind == WRITER_WITH_KEY || kind == READER_WITH_KEY) != (ours->m_nkeys != 0)) {
        return true;
    }
#ifdef DDS_HAS_TYPE_DISCOVERY
    /* If both sides describe their types, Cyclone compares those and not the names. */
    const dds_typeinfo_t *theirs = NULL;
    dds_builtintopic_get_endpoint_type_info(peer, &theirs);
    if (theirs != NULL && (ours->m_flagset & DDS_TOPIC_XTYPES_METADATA) != 0) {
        return false;
    }
#endif
    return strcmp(peer->type_name, ours->m_typename) != 0;
}

static void remove_peer(unmatched_peer **link) {
    unmatched_peer *peer = *link;
    *link = peer->next;
    dds_free(peer->type_name);
    dds_free(peer);
}

static unmatched_peer **find(peers *others, dds_instance_handle_t handle) {
    unmatched_peer **link = &others->unmatched;
    while (*link != NULL && (*link)->handle != handle) {
        link = &(*link)->next;
    }
    return link;
}

static void read_news(peers *others) {
    dds_sample_info_t info;
    for (void *loan = NULL; dds_take(others->discovery, &loan, &info, 1, 1) == 1; loan = NULL) {
        dds_builtintopic_endpoint_t *peer = loan;
        unmatched_peer **link = find(others, info.instance_handle);
        const bool is_alive = info.instance_state == DDS_IST_ALIVE;
        if (*link != NULL && !is_alive) {
            remove_peer(link);
        } else if (*link == NULL && is_alive && info.valid_data &&
                   strcmp(peer->topic_name, others->topic) == 0 &&
                   share_a_partition(others->qos, peer->qos)) {
            *link = dds_alloc(sizeof **link);
            **link = (unmatched_peer){.handle = info.instance_handle,
                                      .type_name = dds_string_dup(peer->type_name),
                                      .is_foreign = is_foreign(others->type, peer)};
        }
        dds_return_loan(others->discovery, &loan, 1);
    }
}

static void forget_the_matched(peers *others) {
    dds_return_t (*const list)(dds_entity_t, dds_instance_handle_t *, size_t) =
        others->is_reader ? dds_get_matched_publications : dds_get_matched_subscriptions;
    dds_instance_handle_t *handles = NULL;
    dds_return_t room = 0;
    dds_return_t count = 0;
    while ((count = list(others->entity, handles, (size_t)room)) > room) {
        room = count;
        handles = dds_realloc(handles, (size_t)room * sizeof *handles);
    }
    for (dds_return_t index = 0; index < count; index++) {
        unmatched_peer **link = find(others, handles[index]);
        if (*link != NULL) {
            others->refusals_explained -= (*link)->is_mismatched && !(*link)->is_foreign;
            remove_peer(link);
        }
    }
    dds_free(handles);
}

/* The policy over which Cyclone last refused a peer, unless earlier peers account for all its
 * refusals. */
static dds_qos_policy_id_t new_refusal(const peers *others) {
    dds_requested_incompatible_qos_status_t requested = {0};
    dds_offered_incompatible_qos_status_t offered = {0};
    if (others->is_reader) {
        dds_get_requested_incompatible_qos_status(others->entity, &requested);
    } else {
        dds_get_offered_incompatible_qos_status(others->entity, &offered);
    }
    if (requested.total_count + offered.total_count <= others->refusals_explained) {
        return DDS_INVALID_QOS_POLICY_ID;
    }
    return others->is_reader ? requested.last_policy_id : offered.last_policy_id;
}

/* Discovery announces a peer before it matches it, so being unmatched alone proves nothing. */
static void judge(peers *others, unmatched_peer *peer) {
    dds_qos_policy_id_t policy =
        peer->is_foreign ? DDS_TYPE_CONSISTENCY_ENFORCEMENT_QOS_POLICY_ID : new_refusal(others);
    /* That refusal was of a peer in another partition, and may hide this one's. */
    if (policy == DDS_PARTITION_QOS_POLICY_ID) {
        const bool has_our_name = strcmp(peer->type_name, others->type->m_typename) == 0;
        policy = has_our_name ? DDS_INVALID_QOS_POLICY_ID
                              : DDS_TYPE_CONSISTENCY_ENFORCEMENT_QOS_POLICY_ID;
    }
    if (policy == DDS_INVALID_QOS_POLICY_ID) {
        others->needs_look = true;
        return;
    }
    peer->is_mismatched = true;
    peer->policy = policy;
    others->refusals_explained += !peer->is_foreign;
    others->ever_mismatched++;
}

void nros_safety_cyclonedds_peers_look(peers *others) {
    pthread_mutex_lock(&others->mutex);
    others->needs_look = false;
    read_news(others);
    if (others->unmatched != NULL) {
        forget_the_matched(others);
    }
    unsigned mismatched = 0;
    for (unmatched_peer *peer = others->unmatched; peer != NULL; peer = peer->next) {
        if (!peer->is_mismatched) {
            judge(others, peer);
        }
        mismatched += peer->is_mismatched;
    }
    others->mismatched = mismatched;
    pthread_mutex_unlock(&others->mutex);
}

static const char *cause(dds_qos_policy_id_t policy) {
    switch (policy) {
    case DDS_TYPE_CONSISTENCY_ENFORCEMENT_QOS_POLICY_ID: return "type";
    case DDS_RELIABILITY_QOS_POLICY_ID: return "reliability";
    case DDS_DURABILITY_QOS_POLICY_ID: return "durability";
    case DDS_PRESENTATION_QOS_POLICY_ID: return "presentation";
    case DDS_DEADLINE_QOS_POLICY_ID: return "deadline";
    case DDS_LATENCYBUDGET_QOS_POLICY_ID: return "latency budget";
    case DDS_OWNERSHIP_QOS_POLICY_ID: return "ownership";
    case DDS_LIVELINESS_QOS_POLICY_ID: return "liveliness";
    case DDS_DESTINATIONORDER_QOS_POLICY_ID: return "destination order";
    case DDS_DATA_REPRESENTATION_QOS_POLICY_ID: return "data representation";
    default: return "QoS";
    }
}

bool nros_safety_cyclonedds_peers_explain(peers *others, char *text, size_t capacity) {
    nros_safety_cyclonedds_peers_look(others);
    pthread_mutex_lock(&others->mutex);
    const unmatched_peer *peer = others->unmatched;
    while (peer != NULL && !peer->is_mismatched) {
        peer = peer->next;
    }
    if (peer != NULL && capacity != 0) {
        snprintf(
            text, capacity, "a %s of %s on \"%s\" does not match this %s of %s: its %s differs",
            others->is_reader ? "writer" : "reader", peer->type_name, others->topic,
            others->is_reader ? "reader" : "writer", others->type->m_typename, cause(peer->policy));
        /* The type's name is the peer's to choose, and may end up in a terminal. */
        for (char *at = text; *at != '\0'; at++) {
            if ((unsigned char)*at < ' ' || (unsigned char)*at > '~') {
                *at = '?';
            }
        }
    }
    pthread_mutex_unlock(&others->mutex);
    return peer != NULL;
}

void nros_safety_cyclonedds_peers_close(peers *others) {
    if (others->topic == NULL) {
        return;
    }
    dds_delete(others->discovery);
    while (others->unmatched != NULL) {
        remove_peer(&others->unmatched);
    }
    dds_free(others->topic);
    dds_delete_qos(others->qos);
    pthread_mutex_destroy(&others->mutex);
}
