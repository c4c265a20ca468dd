#ifndef TESTS_HPP
#define TESTS_HPP

#include "../c/check.h"
#include <nros_safety.hpp>
#include <vector>

#define FAILS(call, code) check((call).Error() == nros::safety::Errc::code, WHERE(__LINE__) #code)
#define WORKS(call) FAILS(call, kOk)

using Buffer = std::vector<std::uint8_t>;

// A transport's write that keeps the last message.
inline auto WriteTo(Buffer &wire) {
    return [&wire](const nros::safety::Message &message) {
        wire.assign(message.data.begin(), message.data.end());
        return 0;
    };
}

// Both clocks read `now`.
inline nros::safety::Clocks ClocksAt(const nros::safety::Duration &now) {
    const auto read = [&now] { return now; };
    return {read, read};
}

void TestValues();
void TestFormats();
void TestRuntime();
void TestOwnership();
void TestEndings();
void TestCircles();
void TestPayloads();
void TestChannels();
void TestFaults();
void TestExceptions();

#endif
