# nros_safety::static, nros_safety::shared and nros_safety::ara.
#
# Cargo's own static library also exports Rust's runtime and its copies of libm and memcpy, which
# replace a program's own and clash with other Rust libraries. So both libraries are made from one
# LTO object in which every symbol but ours is local.

set(features)
set(definitions)
set(profile firmware)
set(unwanted_sections .llvmbc .llvmcmd)
if(hosted)
  list(APPEND features std)
  set(profile release)
else()
  list(APPEND definitions NROS_SAFETY_FREESTANDING)
  # One object with this note makes the linker warn about each of newlib's that lacks it.
  list(APPEND unwanted_sections .note.GNU-stack)
endif()
list(TRANSFORM unwanted_sections PREPEND --remove-section=)
if(NROS_SAFETY_E2E)
  list(APPEND features safety-e2e)
  list(APPEND definitions NROS_SAFETY_E2E)
endif()
if(NROS_SAFETY_CRC STREQUAL "none")
  list(APPEND features crc-no-table)
elseif(NROS_SAFETY_CRC STREQUAL "fast")
  list(APPEND features crc-fast-tables)
elseif(NOT NROS_SAFETY_CRC STREQUAL "table")
  message(FATAL_ERROR "NROS_SAFETY_CRC is \"${NROS_SAFETY_CRC}\", but must be none, table or fast.")
endif()

set(linker_flags)
if(rust_target MATCHES "^riscv32")
  set(linker_flags -m elf32lriscv)
elseif(rust_target MATCHES "^i686")
  set(linker_flags -m elf_i386)
endif()
if(NOT CMAKE_LINKER MATCHES "lld")
  list(APPEND linker_flags --force-group-allocation)
endif()

# Cargo does not rewrite the object of a build that it finds fresh, so each build has its own.
list(JOIN features "," features)
string(REPLACE "," "-" variant "${rust_target}-${features}")
set(cargo_dir "${PROJECT_BINARY_DIR}/cargo")
set(sealed "${PROJECT_BINARY_DIR}/nros_safety.o")
file(GLOB_RECURSE rust_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.rs")
add_custom_command(
  OUTPUT "${sealed}"
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${NROS_SAFETY_RUSTC}"
          "${NROS_SAFETY_CARGO}" rustc --locked --package nros-safety-clib --crate-type staticlib
          --profile ${profile} --target ${rust_target} --target-dir "${cargo_dir}"
          --no-default-features "--features=${features}" -- "--emit=obj=${cargo_dir}/${variant}.o"
  COMMAND "${CMAKE_LINKER}" -r ${linker_flags} "${cargo_dir}/${variant}.o" -o "${cargo_dir}/linked.o"
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=nros_safety_*"
          ${unwanted_sections} --strip-debug
          "${cargo_dir}/linked.o" "${sealed}"
  DEPENDS ${rust_sources} Cargo.toml Cargo.lock src/clib/Cargo.toml
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building the nros-safety core for ${rust_target}"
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
endif()

add_library(nros_safety_ara INTERFACE)
nros_safety_publish(ara INTERFACE /nros_safety/standalone)
