/* One monitor thread for many subscribers. */
#include "hosted.h"

enum { SUBSCRIBERS = 20 };

static sem_t alerted;
static struct {
    unsigned alerts[SUBSCRIBERS];
    pthread_t threads[SUBSCRIBERS];
} seen;

static void note_alert(void *context, const nros_safety_alert *alert) {
    const int index = alert->topic[0] - 'a';
    (void)context;
    seen.alerts[index]++;
    seen.threads[index] = pthread_self();
    sem_post(&alerted);
}

void test_monitors(void) {
    const nros_safety_rate_config rates = alert_on_junk();
    nros_safety_monitor_thread monitor;
    inbox *ins[SUBSCRIBERS];
    sem_init(&alerted, 0, 0);
    for (int index = 0; index < SUBSCRIBERS; index++) {
        const char topic[] = {(char)('a' + index), '\0'};
        ins[index] = new_inbox((nros_safety_subscriber_config){.topic = topic});
    }
    OK(nros_safety_monitor_thread_init(&monitor, &ins[0]->subscriber, &rates, note_alert, NULL));
    for (int index = 1; index < SUBSCRIBERS; index++) {
        OK(nros_safety_monitor_thread_watch(&monitor, &ins[index]->subscriber, &rates));
    }
    GIVES(nros_safety_monitor_thread_watch(&monitor, &ins[0]->subscriber, &rates), IN_USE);

    /* Each is freed while the monitor goes on with the others. */
    for (int index = 0; index < SUBSCRIBERS; index++) {
        OK(deliver_junk(ins[index]));
        sem_wait(&alerted);
        CHECK(seen.alerts[index] == 1 && pthread_equal(seen.threads[index], seen.threads[0]));
        end_inbox(ins[index]);
    }
    OK(nros_safety_monitor_thread_stop(&monitor));
    CHECK(sem_trywait(&alerted) != 0);
}
