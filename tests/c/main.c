#include "check.h"

#ifdef NROS_SAFETY_HOSTED
#include <unistd.h>
#endif

int main(void) {
    CHECK(strcmp(nros_safety_version(), NROS_SAFETY_VERSION) == 0);
    test_user_data();
    test_queue();
#ifdef NROS_SAFETY_E2E
    test_frame();
    test_attachment();
    test_autosar();
    test_misuse();
    test_supervision();
    test_channel();
    test_runtime();
#ifdef NROS_SAFETY_HOSTED
    /* A fault in these is often a hang. */
    alarm(100);
    test_threads();
    test_waiting();
    test_reentry();
    test_ending();
    test_monitors();
    test_memory();
#endif
#endif
    return check_summary();
}
