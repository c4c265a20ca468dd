# nros_safety::zenoh and nros_safety::cyclonedds, each if its middleware is installed.

function(nros_safety_adapter name middleware)
  list(TRANSFORM ARGN PREPEND src/adapters/${name}/ OUTPUT_VARIABLE sources)
  add_library(nros_safety_${name} STATIC ${sources})
  set_target_properties(nros_safety_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_STANDARD 11 C_EXTENSIONS ON)
  target_link_libraries(nros_safety_${name} PUBLIC nros_safety::static ${middleware})
  nros_safety_publish(${name} PUBLIC "")
  message(STATUS "nros-safety: adapter nros_safety::${name}")
endfunction()

# Compiles an IDL file into a target of the calling folder.
function(nros_safety_compile_idl target idl)
  cmake_path(ABSOLUTE_PATH idl)
  cmake_path(GET idl STEM stem)
  add_custom_command(
    OUTPUT ${stem}.c ${stem}.h COMMAND "${NROS_SAFETY_IDLC}" "${idl}" DEPENDS "${idl}" VERBATIM)
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/${stem}.c" PROPERTIES COMPILE_OPTIONS -w)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${stem}.c")
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

find_package(zenohc QUIET)
if(zenohc_FOUND AND zenohc_VERSION VERSION_GREATER_EQUAL 1.1)
  nros_safety_adapter(zenoh zenohc::lib inbox.c listener.c reader.c ros2_graph.c ros2_key.c writer.c)
endif()

find_package(CycloneDDS QUIET)
if(CycloneDDS_FOUND)
  find_program(NROS_SAFETY_IDLC idlc HINTS "${CycloneDDS_DIR}/../../../bin" NO_CMAKE_FIND_ROOT_PATH)
endif()
if(CycloneDDS_FOUND AND NROS_SAFETY_IDLC AND CycloneDDS_VERSION VERSION_GREATER_EQUAL 0.10)
  nros_safety_adapter(cyclonedds CycloneDDS::ddsc drops.c endpoint.c octets_topic.c peers.c transport.c)
  nros_safety_compile_idl(nros_safety_cyclonedds include/nros_safety/octets.idl)
  # Later versions have moved and changed the serializer that this calls.
  if(CycloneDDS_VERSION VERSION_LESS 0.11)
    set(has_typed_topics ON)
    target_sources(nros_safety_cyclonedds PRIVATE src/adapters/cyclonedds/typed_topic.c)
  else()
    message(STATUS "nros-safety: no typed DDS topics, because they need Cyclone DDS 0.10")
  endif()
elseif(CycloneDDS_FOUND)
  message(STATUS "nros-safety: no adapter for Cyclone DDS, which needs version 0.10 or later, and idlc")
endif()
