/* Tests that need the real kernel, which emulators and sanitizers stand in front of. */
#ifndef PROCESS_H
#define PROCESS_H

#include "../hosted.h"

/* The gate at which `write_at_gate` and `read_at_gate` stop. */
extern gate held;
int32_t write_at_gate(void *context, const nros_safety_message *message);
int32_t read_at_gate(void *context, nros_safety_message *message);
/* Waits until this many threads of the process sleep in a priority-inheriting lock. */
void await_lock_waiters(int count);

void test_fork(void);
void test_signals(void);
void test_cancellation(void);
void test_priority(void);
void test_stuck(void);

#endif
