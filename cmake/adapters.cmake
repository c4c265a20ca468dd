# nros_safety::zenoh and nros_safety::cyclonedds, each if its middleware is installed.

function(nros_safety_adapter name middleware)
  add_library(nros_safety_${name} STATIC src/adapters/${name}.c ${ARGN})
  set_target_properties(nros_safety_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_STANDARD 11)
  target_link_libraries(nros_safety_${name} PUBLIC nros_safety::static ${middleware})
  nros_safety_publish(${name} PUBLIC "")
  message(STATUS "nros-safety: adapter nros_safety::${name}")
endfunction()

find_package(zenohc QUIET)
if(zenohc_FOUND AND zenohc_VERSION VERSION_GREATER_EQUAL 1)
  nros_safety_adapter(zenoh zenohc::lib src/adapters/zenoh_ros2_key.c)
endif()

find_package(CycloneDDS QUIET)
if(CycloneDDS_FOUND)
  find_program(NROS_SAFETY_IDLC idlc HINTS "${CycloneDDS_DIR}/../../../bin" NO_CMAKE_FIND_ROOT_PATH)
endif()
if(CycloneDDS_FOUND AND NROS_SAFETY_IDLC)
  set(idl "${PROJECT_SOURCE_DIR}/include/nros_safety/octets.idl")
  add_custom_command(
    OUTPUT octets.c octets.h COMMAND "${NROS_SAFETY_IDLC}" "${idl}" DEPENDS "${idl}" VERBATIM)
  nros_safety_adapter(cyclonedds CycloneDDS::ddsc "${PROJECT_BINARY_DIR}/octets.c")
  target_include_directories(nros_safety_cyclonedds SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
elseif(CycloneDDS_FOUND)
  message(STATUS "nros-safety: no adapter for Cyclone DDS, because idlc is missing")
endif()
