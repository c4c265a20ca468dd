#include "process.h"
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>

gate held;

int32_t write_at_gate(void *context, const nros_safety_message *message) {
    gate_pass(&held);
    return write_nowhere(context, message);
}

int32_t read_at_gate(void *context, nros_safety_message *message) {
    gate_pass(&held);
    return read_junk(context, message);
}

/* FUTEX_LOCK_PI_PRIVATE of linux/futex.h, which musl's compiler does not have on its path. */
enum { LOCK_WITH_INHERITANCE = 6 | 128 };

/* The file holds the number of the system call that a thread sleeps in, and then its arguments. */
static bool waits_for_lock(const char *path) {
    char line[256] = "";
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        return false;
    }
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    if (rest == NULL || strtol(line, &rest, 10) != SYS_futex) {
        return false;
    }
    const unsigned long long word = strtoull(rest, &rest, 16);
    return word != 0 && strtol(rest, NULL, 16) == LOCK_WITH_INHERITANCE;
}

void await_lock_waiters(int count) {
    for (int waiting = 0; waiting < count; sched_yield()) {
        glob_t threads = {0};
        glob("/proc/self/task/*/syscall", 0, NULL, &threads);
        waiting = 0;
        for (size_t index = 0; index < threads.gl_pathc; index++) {
            waiting += waits_for_lock(threads.gl_pathv[index]);
        }
        globfree(&threads);
    }
}
