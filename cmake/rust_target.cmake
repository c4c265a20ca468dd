# Sets rust_target to the Rust target that matches the C compiler and its flags, and hosted to
# whether that has an operating system. Where it is unsure, it stops.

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

# The compiler's own macros say what the flags mean, whichever way they are spelled.
function(nros_safety_predefined_macros out)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  get_directory_property(options COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  string(REPLACE "SHELL:" "" options "${options}")
  list(JOIN options " " options)
  separate_arguments(flags NATIVE_COMMAND
    "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${config}} ${options}")
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    list(APPEND flags "${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET}")
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  file(WRITE "${PROJECT_BINARY_DIR}/probe.c" "#ifdef __linux__\n#include <features.h>\n#endif\n")
  execute_process(COMMAND "${CMAKE_C_COMPILER}" ${flags} -dM -E "${PROJECT_BINARY_DIR}/probe.c"
                  OUTPUT_VARIABLE macros ERROR_QUIET)
  set(${out} "${macros}" PARENT_SCOPE)
endfunction()

function(nros_safety_implied_target out)
  nros_safety_predefined_macros(macros)
  set(little "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__")
  set(gnu "__linux__,__GLIBC__")
  set(rv32 "__riscv_xlen 32,__riscv_i,${little},!__linux__")
  set(cortex_m "${little},!__linux__")
  # Each rule is a target, then the macros that it needs; `!` rules one out. The first fit wins.
  set(rules
      "x86_64-unknown-linux-gnu,${gnu},__x86_64__,__LP64__"
      "i686-unknown-linux-gnu,${gnu},__i686__"
      "aarch64-unknown-linux-gnu,${gnu},__aarch64__,__LP64__,${little}"
      "armv7-unknown-linux-gnueabihf,${gnu},__ARM_ARCH_7A__,__ARM_PCS_VFP,${little}"
      "s390x-unknown-linux-gnu,${gnu},__s390x__"
      "thumbv6m-none-eabi,${cortex_m},__ARM_ARCH_6M__"
      "thumbv7m-none-eabi,${cortex_m},__ARM_ARCH_7M__"
      "thumbv7em-none-eabihf,${cortex_m},__ARM_ARCH_7EM__,__ARM_PCS_VFP"
      "thumbv7em-none-eabi,${cortex_m},__ARM_ARCH_7EM__"
      "thumbv8m.base-none-eabi,${cortex_m},__ARM_ARCH_8M_BASE__"
      "thumbv8m.main-none-eabihf,${cortex_m},__ARM_ARCH_8M_MAIN__,__ARM_PCS_VFP"
      "thumbv8m.main-none-eabi,${cortex_m},__ARM_ARCH_8M_MAIN__"
      "riscv32imafc-unknown-none-elf,${rv32},__riscv_float_abi_single,__riscv_m,__riscv_a,__riscv_c"
      "riscv32imac-unknown-none-elf,${rv32},__riscv_float_abi_soft,__riscv_m,__riscv_a,__riscv_c"
      "riscv32imc-unknown-none-elf,${rv32},__riscv_float_abi_soft,__riscv_m,__riscv_c"
      "riscv32i-unknown-none-elf,${rv32},__riscv_float_abi_soft")
  foreach(rule IN LISTS rules)
    string(REPLACE "," ";" needs "${rule}")
    list(POP_FRONT needs target)
    foreach(need IN LISTS needs)
      string(REGEX REPLACE "^!" "" macro "${need}")
      if(macros MATCHES "#define ${macro}[ \n]")
        set(found "${macro}")
      else()
        set(found "!${macro}")
      endif()
      if(NOT found STREQUAL need)
        set(target "")
      endif()
    endforeach()
    if(target)
      set(${out} ${target} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR
    "nros-safety cannot tell the Rust target from ${CMAKE_C_COMPILER} and its flags "
    "\"${CMAKE_C_FLAGS}\". Put the CPU and the float ABI into the toolchain file, for example\n"
    "  set(CMAKE_C_FLAGS_INIT \"-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16\")\n"
    "or name one of `rustc --print target-list`:\n"
    "  -DNROS_SAFETY_RUST_TARGET=<target>")
endfunction()

set(rust_target "${NROS_SAFETY_RUST_TARGET}")
if(NOT rust_target)
  nros_safety_implied_target(rust_target)
endif()
message(STATUS "nros-safety: Rust target ${rust_target}")

execute_process(
  COMMAND "${NROS_SAFETY_RUSTC}" --print target-libdir --target "${rust_target}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  OUTPUT_VARIABLE rust_libraries OUTPUT_STRIP_TRAILING_WHITESPACE
  ERROR_VARIABLE rustc_error RESULT_VARIABLE rustc_failed)
if(rustc_failed)
  message(FATAL_ERROR "rustc refuses the target ${rust_target}:\n${rustc_error}")
elseif(NOT IS_DIRECTORY "${rust_libraries}")
  message(FATAL_ERROR "The Rust target ${rust_target} is not installed. Run\n"
                      "  rustup target add ${rust_target}")
endif()

if(rust_target MATCHES "-none(-|$)")
  set(hosted OFF)
else()
  set(hosted ON)
endif()
