set(c_tests c/main.c c/user_data.c c/queue.c)
if(NROS_SAFETY_E2E)
  list(APPEND c_tests c/frame.c c/attachment.c c/autosar.c c/misuse.c c/supervision.c c/channel.c
    c/runtime.c)
  if(hosted)
    list(APPEND c_tests c/hosted.c c/threads.c c/waiting.c c/reentry.c c/ending.c c/monitors.c c/memory.c)
  endif()
endif()
nros_safety_checked_program(c_tests c/check.c ${c_tests})

if(NOT NROS_SAFETY_E2E)
  return()
endif()

nros_safety_checked_program(c_bus_tests c/check.c generated/bus.c)
nros_safety_generate(c_bus_tests generated/car.toml)
nros_safety_checked_program(c_service_tests c/check.c generated/service.c)
nros_safety_generate(c_service_tests generated/doors.toml)

if(hosted AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  nros_safety_checked_program(c_process_tests
    c/check.c c/hosted.c c/process/main.c c/process/process.c c/process/fork.c c/process/signals.c
    c/process/cancellation.c c/process/priority.c c/process/stuck.c)
endif()

if(rust_target STREQUAL "thumbv7em-none-eabihf")
  nros_safety_program(measure firmware/measure.c firmware/meter.c)
  nros_safety_program(measure_bus firmware/measure_bus.c firmware/meter.c)
  nros_safety_generate(measure_bus firmware/measured.toml)
  nros_safety_checked_program(preempted_poll c/check.c firmware/preempted_poll.c)
  nros_safety_generate(preempted_poll generated/car.toml)
endif()

if(CMAKE_CXX_COMPILER_LOADED AND hosted)
  set(NROS_SAFETY_CPP_VARIANTS 14 17 20 14_with_exceptions CACHE STRING "The builds of the C++ tests")
  foreach(variant ${NROS_SAFETY_CPP_VARIANTS})
    nros_safety_checked_program(cpp${variant}_tests
      c/check.c cpp/main.cpp cpp/values.cpp cpp/formats.cpp cpp/runtime.cpp cpp/exceptions.cpp
      cpp/ownership.cpp cpp/endings.cpp cpp/payloads.cpp cpp/channels.cpp cpp/faults.cpp cpp/circles.cpp)
    string(SUBSTRING ${variant} 0 2 standard)
    set_target_properties(cpp${variant}_tests PROPERTIES CXX_STANDARD ${standard})
    if(variant STREQUAL standard)
      target_compile_options(cpp${variant}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>)
    endif()
  endforeach()

  nros_safety_checked_program(cpp_bus_tests c/check.c generated/bus.cpp)
  nros_safety_generate(cpp_bus_tests generated/car.toml)
  nros_safety_checked_program(cpp_service_tests c/check.c generated/service.cpp)
  nros_safety_generate(cpp_service_tests generated/doors.toml)

  foreach(standard 14 17 20)
    set(compile ${CMAKE_CXX_COMPILER} -std=c++${standard} -fsyntax-only ${NROS_SAFETY_WARNINGS} -DNROS_SAFETY_E2E
      -I${CMAKE_CURRENT_SOURCE_DIR}/../include ${CMAKE_CURRENT_SOURCE_DIR}/cpp/warnings/ignored_results.cpp)
    add_test(NAME cpp${standard}_discarded_results_are_quiet COMMAND ${compile} -Werror)
    add_test(NAME cpp${standard}_ignored_results_warn COMMAND ${compile} -DDISCARD=)
    string(REPEAT "-Wunused-(result|value).*" 4 four_warnings)
    set_tests_properties(cpp${standard}_ignored_results_warn PROPERTIES PASS_REGULAR_EXPRESSION "${four_warnings}")
  endforeach()
endif()

foreach(middleware zenoh cyclonedds)
  if(TARGET nros_safety::${middleware})
    nros_safety_program(${middleware}_relay transports/relay.c)
    target_link_libraries(${middleware}_relay PRIVATE ${middleware}_link)
    foreach(test ${middleware}_test ${middleware}_network_test)
      nros_safety_checked_program(${test} c/check.c transports/${test}.cpp)
      target_link_libraries(${test} PRIVATE nros_safety::${middleware})
    endforeach()
  endif()
endforeach()

if(has_typed_topics AND CMAKE_CXX_COMPILER_LOADED)
  nros_safety_checked_program(cyclonedds_types_test c/check.c transports/cyclonedds_types_test.cpp)
  nros_safety_compile_idl(cyclonedds_types_test transports/types.idl)
  target_link_libraries(cyclonedds_types_test PRIVATE nros_safety::cyclonedds)
endif()
