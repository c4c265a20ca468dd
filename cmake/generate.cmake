# nros_safety_generate(<target> <channel file> [NAME <name>] [MIRROR])
#
# Adds the file's bus to the target: NAME.c as a source, and the folder of NAME.h. Both are made
# again when the file or the command changes. This file is installed with the package.

cmake_policy(VERSION 3.21)

set(NROS_SAFETY_COMMAND "$ENV{NROS_SAFETY_COMMAND}" CACHE FILEPATH
    "A ready nros-safety command for this machine, so that none is built or looked for")

# Gives the path of the command, which the target nros_safety_command builds from this checkout.
function(nros_safety_build_command out)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  set(cargo_dir "${nros_safety_BINARY_DIR}/command")
  set(command "${cargo_dir}/nros-safety")
  set(${out} "${command}" PARENT_SCOPE)
  if(TARGET nros_safety_command)
    return()
  endif()
  # Naming the host overrides a default target that a firmware project has set for Cargo.
  execute_process(COMMAND "${NROS_SAFETY_RUSTC}" --print host-tuple WORKING_DIRECTORY "${root}"
                  OUTPUT_VARIABLE host OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${root}/src/*.rs" "${root}/cli/src/*")
  add_custom_command(
    OUTPUT "${command}"
    COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${NROS_SAFETY_RUSTC}"
            "${NROS_SAFETY_CARGO}" build --locked --package nros-safety-cli --profile command
            --target ${host} --target-dir "${cargo_dir}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${cargo_dir}/${host}/command/nros-safety" "${command}"
    DEPENDS ${sources} "${root}/Cargo.toml" "${root}/Cargo.lock" "${root}/cli/Cargo.toml"
    WORKING_DIRECTORY "${root}"
    COMMENT "Building the nros-safety command for ${host}"
    VERBATIM)
  add_custom_target(nros_safety_command DEPENDS "${command}")
endfunction()

function(nros_safety_find_command out)
  if(NROS_SAFETY_COMMAND)
    if(NOT EXISTS "${NROS_SAFETY_COMMAND}" OR IS_DIRECTORY "${NROS_SAFETY_COMMAND}")
      message(FATAL_ERROR "NROS_SAFETY_COMMAND is \"${NROS_SAFETY_COMMAND}\", which is not a file.")
    endif()
    set(nros_safety_found "${NROS_SAFETY_COMMAND}")
  elseif(EXISTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../cli/Cargo.toml")
    nros_safety_build_command(nros_safety_found)
  else()
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/command_folder.cmake")
    find_program(nros_safety_found nros-safety HINTS "${command_folder}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    if(NOT nros_safety_found)
      message(FATAL_ERROR
        "nros_safety_generate needs the command nros-safety, which is neither beside the package "
        "nor on the PATH. In a checkout of nros-safety, run\n"
        "  cargo install --locked --path cli\n"
        "or name a ready one:\n"
        "  -DNROS_SAFETY_COMMAND=<path>\n"
        "Files that were generated elsewhere need no command: add the .c file to the target.")
    endif()
  endif()
  set(${out} "${nros_safety_found}" PARENT_SCOPE)
endfunction()

# The name that the command would give the bus of this file.
function(nros_safety_bus_name out file)
  find_file(nros_safety_reserved reserved_names.txt NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED
            PATHS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
                  "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../cli/src/commands/generate")
  file(STRINGS "${nros_safety_reserved}" reserved REGEX "^[^#]")
  string(REPLACE " " ";" reserved "${reserved}")
  cmake_path(GET file STEM LAST_ONLY stem)
  string(REGEX MATCHALL "[A-Za-z0-9]+" words "${stem}")
  list(JOIN words "_" name)
  string(TOLOWER "${name}" lower)
  list(FIND reserved "${lower}" place)
  if(name STREQUAL "")
    set(name bus)
  elseif(place GREATER -1 OR lower MATCHES "^([0-9]|nros_safety)"
         OR lower MATCHES "^(u?int|size|ptrdiff|wchar|wint|max_align).*_(t|min|max)$")
    set(name "bus_${name}")
  endif()
  set(${out} "${name}" PARENT_SCOPE)
endfunction()

function(nros_safety_generate target file)
  cmake_parse_arguments(PARSE_ARGV 2 given MIRROR NAME "")
  if(DEFINED given_UNPARSED_ARGUMENTS OR given_KEYWORDS_MISSING_VALUES OR NOT TARGET "${target}")
    message(FATAL_ERROR "Call nros_safety_generate(<target> <channel file> [NAME <name>] [MIRROR]) "
                        "after the target has been added.")
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  if(DEFINED given_NAME)
    set(name "${given_NAME}")
  else()
    nros_safety_bus_name(name "${file}")
  endif()
  set(flags --quiet)
  if(given_MIRROR)
    list(APPEND flags --mirror)
  endif()
  nros_safety_find_command(command)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/nros_safety_generated/${target}")
  set(outputs "${folder}/${name}.c" "${folder}/${name}.h")
  set(step "${target}_generate_${name}")
  if(TARGET "${step}")
    message(FATAL_ERROR "${target} has a bus \"${name}\" already. Give this one another with NAME.")
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${command}" generate "${file}" --out "${folder}" --name "${name}" ${flags}
    DEPENDS "${file}" "${command}"
    COMMENT "Generating ${name}.c and ${name}.h"
    VERBATIM)
  # A target of its own lets the call stand in another folder than the user's target.
  add_custom_target("${step}" DEPENDS ${outputs})
  if(TARGET nros_safety_command)
    add_dependencies("${step}" nros_safety_command)
  endif()
  add_dependencies("${target}" "${step}")

  # A project without C compiles the tables as C++.
  set(properties GENERATED TRUE)
  if(NOT CMAKE_C_COMPILER_LOADED)
    list(APPEND properties LANGUAGE CXX)
  endif()
  set_source_files_properties("${folder}/${name}.c" TARGET_DIRECTORY "${target}" PROPERTIES ${properties})
  target_sources("${target}" PRIVATE "${folder}/${name}.c")
  target_include_directories("${target}" PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()
