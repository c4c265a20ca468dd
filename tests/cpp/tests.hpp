#ifndef TESTS_HPP
#define TESTS_HPP

#include "../c/check.h"
#include <nros_safety.hpp>

#define FAILS(call, code) check((call).Error() == nros::safety::Errc::code, WHERE(__LINE__) #code)
#define WORKS(call) FAILS(call, kOk)

void TestValues();
void TestFormats();
void TestRuntime();
void TestExceptions();

#endif
