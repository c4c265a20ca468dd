/* What the hosted tests share. They order their threads with semaphores, so a call that waits where
 * it must not makes them hang. Only the main thread calls `check`. */
#ifndef HOSTED_H
#define HOSTED_H

#include "check.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

/* Holds a thread up inside a callback. */
typedef struct {
    sem_t reached, opened;
} gate;

void gate_init(gate *self);
/* Tells `gate_await` that a thread has come, and waits for `gate_open`. */
void gate_pass(gate *self);
void gate_await(gate *self);
void gate_open(gate *self);

/* These two come from malloc, so that the memory checkers see any use after `free`. */
typedef struct {
    nros_safety_frame_receiver receiver;
    nros_safety_subscriber subscriber;
} inbox;

typedef struct {
    nros_safety_frame_sender sender;
    nros_safety_publisher publisher;
    nros_safety_worker worker;
    uint8_t buffer[32];
} outbox;

inbox *new_inbox(nros_safety_subscriber_config config);
/* The buffer is filled in, and the transport's context is the outbox. */
outbox *new_outbox(nros_safety_publisher_config config);
/* The callback's context is the outbox. */
void add_worker(outbox *out, void (*on_failure)(void *, const nros_safety_failure *));
void end_inbox(inbox *in);
void end_outbox(outbox *out);

/* Too short for a header, so it raises an event. */
extern const nros_safety_message junk;
nros_safety_result deliver_junk(inbox *in);
nros_safety_result publish_nothing(outbox *out);
int32_t read_junk(void *context, nros_safety_message *message);
int32_t write_nowhere(void *context, const nros_safety_message *message);
void ignore_failure(void *context, const nros_safety_failure *failure);
/* Delivers a good frame after a lost one. From the second on, each adds 1 to two counts. */
void deliver_after_gap(inbox *in, nros_safety_frame_sender *sender);
bool gaps_add_up(const nros_safety_snapshot *snapshot);
/* Alerts within a millisecond of any junk. */
nros_safety_rate_config alert_on_junk(void);

pthread_t spawn(void *(*run)(void *), void *argument);
/* For `spawn`. Each takes a box. */
void *run_deliver_junk(void *in);
void *run_take(void *in);
void *run_publish(void *out);
/* What the call in one of those gave. */
nros_safety_result result_of(pthread_t thread);

#endif
