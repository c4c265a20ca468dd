# Finds Rust, and turns a variant and the options into what Cargo must be told.

find_program(NROS_SAFETY_CARGO cargo HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin
             NO_CMAKE_FIND_ROOT_PATH)
if(NOT NROS_SAFETY_CARGO)
  message(FATAL_ERROR "Building nros-safety needs cargo. Install Rust from https://rustup.rs, "
                      "or use an installed nros-safety with find_package(nros_safety).")
endif()
get_filename_component(cargo_folder "${NROS_SAFETY_CARGO}" DIRECTORY)
if(DEFINED ENV{RUSTC})
  set(NROS_SAFETY_RUSTC "$ENV{RUSTC}" CACHE FILEPATH "The Rust compiler")
endif()
find_program(NROS_SAFETY_RUSTC rustc HINTS "${cargo_folder}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

function(nros_safety_require_rust_target target)
  execute_process(
    COMMAND "${NROS_SAFETY_RUSTC}" --print target-libdir --target "${target}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
    OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_VARIABLE error RESULT_VARIABLE has_failed)
  if(has_failed)
    message(FATAL_ERROR "rustc refuses the target ${target}:\n${error}")
  elseif(IS_DIRECTORY "${libraries}")
    return()
  elseif(target MATCHES "^armeb|-nto-")
    message(FATAL_ERROR "The Rust target ${target} is not installed, and rustup does not offer it. Set RUSTC to a "
                        "compiler that has it: see \"Targets that rustup lacks\" in docs/firmware.md.")
  endif()
  message(FATAL_ERROR "The Rust target ${target} is not installed. Run\n  rustup target add ${target}")
endfunction()

# From variant, NROS_SAFETY_E2E and NROS_SAFETY_CRC it sets rust_target, hosted, profile and features.
macro(nros_safety_describe_build)
  string(REGEX REPLACE "-aligned$" "" rust_target "${variant}")
  nros_safety_require_rust_target("${rust_target}")

  # Threads and system clocks rest on Linux's futexes.
  if(rust_target MATCHES "-linux(-|$)")
    set(hosted ON)
    set(profile release)
    set(features std)
  else()
    set(hosted OFF)
    set(profile firmware)
    set(features)
  endif()
  if(variant MATCHES "-aligned$|^thumbv6m|^thumbv8m.base|^riscv32")
    list(APPEND features aligned-access)
  endif()
  if(NROS_SAFETY_E2E)
    list(APPEND features safety-e2e)
  endif()
  if(NROS_SAFETY_CRC STREQUAL "none")
    list(APPEND features crc-no-table)
  elseif(NROS_SAFETY_CRC STREQUAL "fast")
    list(APPEND features crc-fast-tables)
  elseif(NOT NROS_SAFETY_CRC STREQUAL "table")
    message(FATAL_ERROR "The CRC setting is \"${NROS_SAFETY_CRC}\", but must be none, table or fast.")
  endif()
  list(JOIN features "," features)
endmacro()
