/*
 * Finds the peers on an endpoint's topic that DDS will not match with it. Cyclone says nothing of a
 * peer whose type differs in having a key, or that sends no type information, so this follows
 * discovery itself.
 */
#ifndef PEERS_H
#define PEERS_H

#include <nros_safety/cyclonedds.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    dds_entity_t entity, discovery;
    bool is_reader;
    const dds_topic_descriptor_t *type;
    char *topic;
    dds_qos_t *qos;
    /* Discovery has news, or a peer is undecided. */
    atomic_bool needs_look;
    /* How many mismatched peers there are now, and how many there have been. */
    atomic_uint mismatched, ever_mismatched;
    /* The reading thread's. */
    unsigned reported;
    pthread_mutex_t mutex;
    struct unmatched_peer *unmatched;
    uint32_t refusals_explained;
} peers;

/* Owns `qos`, which is the endpoint's, and needs a close even if it fails. */
dds_return_t nros_safety_cyclonedds_peers_open(peers *others, dds_entity_t entity, bool is_reader,
                                               const char *topic,
                                               const dds_topic_descriptor_t *type, dds_qos_t *qos);

/* Brings the counts up to date. */
void nros_safety_cyclonedds_peers_look(peers *others);

/* Whether there is a mismatched peer, which `text` then describes. */
bool nros_safety_cyclonedds_peers_explain(peers *others, char *text, size_t capacity);

/* Also for one that is all zeros. */
void nros_safety_cyclonedds_peers_close(peers *others);

#endif
