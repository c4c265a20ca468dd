#include "tests.hpp"

// Our headers define nothing in `ara`, so this name is free.
constexpr int ara = 0;

int main() {
    CHECK(strcmp(nros::safety::Version(), NROS_SAFETY_VERSION) == ara);
    TestValues();
    TestFormats();
    TestRuntime();
    TestOwnership();
    TestEndings();
    TestCircles();
    TestPayloads();
    TestChannels();
    TestFaults();
#ifdef __cpp_exceptions
    TestExceptions();
#endif
    return check_summary();
}
