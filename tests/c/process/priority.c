/* Needs SCHED_FIFO, and is passed over where the system refuses that. */
#include "process.h"
#include <sched.h>
#include <stdio.h>

enum { URGENT = 7, PRIORITY_FIELD = 18 };

static pthread_t urgent;
static bool is_refused;
static long priority_in_write;

/* The priority that the kernel runs this thread at. A real-time one shows as -1 - priority. */
static long effective_priority(void) {
    char line[512] = "";
    FILE *file = fopen("/proc/thread-self/stat", "r");
    if (file == NULL) {
        return 0;
    }
    /* The second field is a name in brackets, which may have spaces. */
    const char *field = fgets(line, sizeof line, file) == NULL ? NULL : strrchr(line, ')');
    fclose(file);
    for (int index = 2; index < PRIORITY_FIELD && field != NULL; index++) {
        field = strchr(field + 1, ' ');
    }
    return field == NULL ? 0 : strtol(field, NULL, 10);
}

static int32_t write_while_urgent_waits(void *out, const nros_safety_message *message) {
    static bool has_written;
    if (!has_written) {
        pthread_attr_t fifo;
        has_written = true;
        pthread_attr_init(&fifo);
        pthread_attr_setinheritsched(&fifo, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&fifo, SCHED_FIFO);
        pthread_attr_setschedparam(&fifo, &(struct sched_param){.sched_priority = URGENT});
        is_refused = pthread_create(&urgent, &fifo, run_publish, out) != 0;
        pthread_attr_destroy(&fifo);
        await_lock_waiters(!is_refused);
        priority_in_write = effective_priority();
    }
    return write_nowhere(out, message);
}

void test_priority(void) {
    outbox *out =
        new_outbox((nros_safety_publisher_config){.transport.write = write_while_urgent_waits});
    const long own_priority = effective_priority();
    OK(publish_nothing(out));
    if (is_refused) {
        puts("passed over: priority inheritance, because SCHED_FIFO is refused");
    } else {
        OK(result_of(urgent));
        CHECK(priority_in_write == -1 - URGENT && effective_priority() == own_priority);
    }
    end_outbox(out);
}
