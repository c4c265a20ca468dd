/* A signal handler cannot wait for the call that it has interrupted. */
#include "process.h"
#include <signal.h>
#include <time.h>

enum { SIGNALS = 2000 };

static inbox *in;
static volatile sig_atomic_t signals;
static volatile sig_atomic_t surprises;

static void look_at_subscriber(int number) {
    nros_safety_snapshot snapshot;
    nros_safety_health health;
    const nros_safety_result result = nros_safety_subscriber_health(&in->subscriber, &health);
    (void)number;
    surprises += result != NROS_SAFETY_OK && result != NROS_SAFETY_BUSY;
    surprises += nros_safety_subscriber_snapshot(&in->subscriber, &snapshot) != NROS_SAFETY_OK ||
                 !gaps_add_up(&snapshot);
    signals++;
}

void test_signals(void) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    const struct itimerspec soon = {.it_value.tv_nsec = 20000};
    nros_safety_frame_sender sender;
    timer_t timer;
    in = new_inbox((nros_safety_subscriber_config){0});
    OK(nros_safety_frame_sender_init(&sender, &(nros_safety_frame_config){0}));
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = look_at_subscriber}, NULL);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    /* One signal at a time, so that they cannot crowd the deliveries out on a slow machine. */
    for (int sent = 0; sent < SIGNALS; sent++) {
        timer_settime(timer, 0, &soon, NULL);
        while (signals == sent) {
            deliver_after_gap(in, &sender);
        }
    }
    timer_delete(timer);
    CHECK(surprises == 0);
    end_inbox(in);
}
