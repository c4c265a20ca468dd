nros_safety_checked_program(cpp_user_data user_data.cpp)
target_link_libraries(cpp_user_data PRIVATE nros_safety::ara)

if(NROS_SAFETY_E2E)
  nros_safety_checked_program(cpp_first first.cpp)
  nros_safety_checked_program(cpp_someip_method someip_method.cpp)
  nros_safety_program(cpp_talker talker.cpp)
  nros_safety_program(cpp_listener listener.cpp)
  add_test(NAME cpp_talker_and_listener
           COMMAND sh -c [["$0" 0 | { read -r port; "$1" "${port##* }"; cat; }]]
                   $<TARGET_FILE:cpp_listener> $<TARGET_FILE:cpp_talker>)
  set_tests_properties(cpp_talker_and_listener PROPERTIES
    TIMEOUT 60 PASS_REGULAR_EXPRESSION "brake at 19%.*silent, channel invalid.*\"usable_samples\":20,")
endif()

# These need the command, which is not built for their sake alone.
if(NROS_SAFETY_E2E AND (NROS_SAFETY_TESTS OR NROS_SAFETY_COMMAND OR TARGET nros_safety_command))
  foreach(part server client demo)
    nros_safety_program(someip_${part} someip/${part}.cpp)
  endforeach()
  nros_safety_generate(someip_server someip/brakes.toml)
  nros_safety_generate(someip_client someip/brakes.toml MIRROR)
  add_test(NAME someip_demo COMMAND someip_demo $<TARGET_FILE:someip_server> $<TARGET_FILE:someip_client>)
  set_tests_properties(someip_demo PROPERTIES TIMEOUT 120)
endif()
