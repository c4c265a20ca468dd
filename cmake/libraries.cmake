# nros_safety::static, nros_safety::shared and nros_safety::ara.

set(definitions)
if(NOT hosted)
  list(APPEND definitions NROS_SAFETY_FREESTANDING)
endif()
if(NROS_SAFETY_E2E)
  list(APPEND definitions NROS_SAFETY_E2E)
endif()

if(NROS_SAFETY_CARGO_DIR)
  set(cargo_dir "${NROS_SAFETY_CARGO_DIR}")
else()
  set(cargo_dir "${PROJECT_BINARY_DIR}/cargo")
endif()
set(sealed "${PROJECT_BINARY_DIR}/nros_safety.o")
set(settings)
foreach(name NROS_SAFETY_CARGO NROS_SAFETY_RUSTC CMAKE_OBJCOPY variant rust_target profile features cargo_dir sealed)
  list(APPEND settings "-D${name}=${${name}}")
endforeach()
file(GLOB_RECURSE rust_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.rs")
add_custom_command(
  OUTPUT "${sealed}"
  COMMAND "${CMAKE_COMMAND}" ${settings} -P "${CMAKE_CURRENT_LIST_DIR}/seal.cmake"
  DEPENDS ${rust_sources} Cargo.toml Cargo.lock src/clib/Cargo.toml cmake/seal.cmake
  COMMENT "Building the nros-safety core for ${variant}"
  VERBATIM)
add_custom_target(nros_safety_core DEPENDS "${sealed}")

# Makes a target `nros_safety_<name>` known as `nros_safety::<name>`, here and once installed.
function(nros_safety_publish name scope include_folder)
  add_library(nros_safety::${name} ALIAS nros_safety_${name})
  set_target_properties(nros_safety_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(nros_safety_${name} ${scope}
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include${include_folder}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}${include_folder}>")
endfunction()

nros_safety_write_target_check(${variant} "${PROJECT_BINARY_DIR}/include")

set(kinds static)
if(hosted)
  list(APPEND kinds shared)
endif()
foreach(kind IN LISTS kinds)
  string(TOUPPER ${kind} type)
  add_library(nros_safety_${kind} ${type} "${sealed}")
  add_dependencies(nros_safety_${kind} nros_safety_core)
  set_target_properties(nros_safety_${kind} PROPERTIES OUTPUT_NAME nros_safety LINKER_LANGUAGE C)
  target_compile_definitions(nros_safety_${kind} INTERFACE ${definitions})
  if(hosted)
    target_link_libraries(nros_safety_${kind} PRIVATE pthread ${CMAKE_DL_LIBS})
  endif()
  nros_safety_publish(${kind} INTERFACE "")
endforeach()

if(hosted)
  # Before 1.0 a minor version may change the ABI.
  set_target_properties(nros_safety_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(nros_safety_shared PRIVATE LINKER:--gc-sections,--no-undefined)
else()
  # The library is one object, so without this an image gets all of it.
  target_link_options(nros_safety_static INTERFACE LINKER:--gc-sections)
  target_include_directories(nros_safety_static INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
endif()

add_library(nros_safety_ara INTERFACE)
nros_safety_publish(ara INTERFACE /nros_safety/standalone)
