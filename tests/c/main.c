#include "check.h"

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
    test_runtime();
#ifdef NROS_SAFETY_HOSTED
    test_threads();
#endif
#endif
    return check_summary();
}
