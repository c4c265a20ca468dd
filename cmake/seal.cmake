# A script that builds the core, and writes it to ${sealed} as one object in which every symbol but
# ours is local. Cargo's own static library also exports Rust's runtime and its copies of libm and
# memcpy, which replace a program's own and clash with other Rust libraries.
#
# It takes the variables of rust.cmake, and CMAKE_OBJCOPY and cargo_dir. No linker is needed.

cmake_policy(VERSION 3.21)

set(ENV{RUSTC} "${NROS_SAFETY_RUSTC}")
if(variant MATCHES "-aligned$")
  # rustc hands this feature to LLVM with a warning that it does not know it.
  set(flags -Ctarget-feature=+strict-align -Awarnings)
  if(DEFINED ENV{CARGO_ENCODED_RUSTFLAGS})
    string(ASCII 31 separator)
    string(JOIN "${separator}" flags $ENV{CARGO_ENCODED_RUSTFLAGS} ${flags})
    set(ENV{CARGO_ENCODED_RUSTFLAGS} "${flags}")
  else()
    string(JOIN " " flags $ENV{RUSTFLAGS} ${flags})
    set(ENV{RUSTFLAGS} "${flags}")
  endif()
endif()

# Another build that shares the folder would put its own archive in the same place.
set(output "${cargo_dir}/${rust_target}/${profile}")
file(LOCK "${cargo_dir}/seal.lock")
execute_process(
  COMMAND "${NROS_SAFETY_CARGO}" rustc --locked --package nros-safety-clib --crate-type staticlib
          --profile ${profile} --target ${rust_target} --target-dir "${cargo_dir}"
          --no-default-features "--features=sealed,${features}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/.." COMMAND_ERROR_IS_FATAL ANY)

# The archive is always this build's. An object from --emit is not written again when Cargo finds
# the build fresh, and may be another's.
file(REMOVE_RECURSE "${output}/members")
file(ARCHIVE_EXTRACT INPUT "${output}/libnros_safety.a" DESTINATION "${output}/members" PATTERNS "nros_safety*")
file(GLOB object "${output}/members/*")
list(LENGTH object count)
if(NOT count EQUAL 1)
  message(FATAL_ERROR "Cargo made ${count} objects of the core, not one. Something overrides `lto = \"fat\"` "
                      "or `codegen-units = 1` in its ${profile} profile.")
endif()

# In a group, the linker could drop our local copy of a section for another library's.
set(unwanted .group .llvmbc .llvmcmd)
if(rust_target MATCHES "-none-")
  # One object with this note makes the linker warn about each of newlib's that lacks it.
  list(APPEND unwanted .note.GNU-stack)
endif()
list(TRANSFORM unwanted PREPEND --remove-section=)
execute_process(
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=nros_safety_*" ${unwanted} --strip-debug
          "${object}" "${sealed}"
  COMMAND_ERROR_IS_FATAL ANY)
