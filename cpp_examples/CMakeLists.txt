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
