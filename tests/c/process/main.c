#include "process.h"
#include <stdio.h>
#include <unistd.h>

int main(void) {
    /* Most faults here are hangs. Without a buffer, what came before one is not lost. */
    alarm(60);
    setbuf(stdout, NULL);
    gate_init(&held);
    test_fork();
    test_signals();
    test_cancellation();
    test_priority();
    test_stuck();
    return check_summary();
}
