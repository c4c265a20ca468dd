# How this project builds and runs its own examples and tests.
include_guard()

set(NROS_SAFETY_WARNINGS -Wall -Wextra -Wpedantic -Wconversion -Wshadow CACHE INTERNAL "")

# A program that is linked with the static library. On firmware it runs on the example's board.
function(nros_safety_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES
    C_STANDARD 99 C_EXTENSIONS OFF CXX_STANDARD 14 CXX_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE ${NROS_SAFETY_WARNINGS} $<$<BOOL:${NROS_SAFETY_TESTS}>:-Werror>)
  target_link_libraries(${name} PRIVATE nros_safety::static)
  if(hosted)
    target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
  else()
    target_link_libraries(${name} PRIVATE board)
  endif()
endfunction()

# The same, run by ctest. Each exits with 0 only if it saw what it should.
function(nros_safety_checked_program name)
  nros_safety_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()
