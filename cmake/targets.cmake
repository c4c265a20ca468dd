# Which build of the library fits a C compiler and its flags. The compiler's own macros say what the
# flags mean, however they are spelled. This file is installed with the package.
#
# A variant is a Rust target, followed by `-aligned` if it is built to make no unaligned access.

cmake_policy(VERSION 3.21)

# Sets `out` to the variants, the best first, and condition_<variant> to the preprocessor's test that
# the code being compiled can call that variant.
function(nros_safety_variants out)
  set(variants)
  macro(nros_safety_rule name)
    string(JOIN " && " condition ${ARGN})
    set(condition_${name} "${condition}" PARENT_SCOPE)
    list(APPEND variants ${name})
  endmacro()
  # For the Arm cores that can be set to trap unaligned accesses.
  macro(nros_safety_arm_rule name)
    nros_safety_rule(${name} ${ARGN} "defined(__ARM_FEATURE_UNALIGNED)")
    nros_safety_rule(${name}-aligned ${ARGN})
  endmacro()

  set(little "__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__")
  set(x86_64 "defined(__x86_64__) && defined(__LP64__)")
  set(aarch64 "defined(__aarch64__) && defined(__LP64__) && ${little}")
  set(hard "defined(__ARM_PCS_VFP)")
  set(soft "!defined(__ARM_PCS_VFP)")
  set(arm "defined(__arm__) && defined(__ARM_ARCH_PROFILE)")
  set(armv7a "${arm} && __ARM_ARCH_PROFILE == 'A' && ${hard} && ${little}")

  set(gnu "defined(__linux__) && defined(__GLIBC__) && !defined(__UCLIBC__)")
  nros_safety_rule(x86_64-unknown-linux-gnu ${gnu} ${x86_64})
  nros_safety_rule(i686-unknown-linux-gnu ${gnu} "defined(__i686__)")
  nros_safety_rule(aarch64-unknown-linux-gnu ${gnu} ${aarch64})
  nros_safety_rule(armv7-unknown-linux-gnueabihf ${gnu} ${armv7a})
  nros_safety_rule(s390x-unknown-linux-gnu ${gnu} "defined(__s390x__)")

  # musl has no macro of its own, but its headers mark each type that they have defined.
  set(musl "defined(__linux__) && defined(__DEFINED_size_t)")
  nros_safety_rule(x86_64-unknown-linux-musl ${musl} ${x86_64})
  nros_safety_rule(aarch64-unknown-linux-musl ${musl} ${aarch64})
  nros_safety_rule(armv7-unknown-linux-musleabihf ${musl} ${armv7a})

  # __QNX__ is 1 before QNX 8.
  nros_safety_rule(aarch64-unknown-nto-qnx800 "defined(__QNX__) && __QNX__ >= 800" ${aarch64})
  nros_safety_rule(x86_64-pc-nto-qnx800 "defined(__QNX__) && __QNX__ >= 800" ${x86_64})
  nros_safety_rule(aarch64-unknown-nto-qnx710 "defined(__QNX__)" ${aarch64})
  nros_safety_rule(x86_64-pc-nto-qnx710 "defined(__QNX__)" ${x86_64})

  set(bare "!defined(__linux__) && !defined(__QNX__)")
  set(m "${bare} && ${arm} && __ARM_ARCH_PROFILE == 'M' && ${little}")
  set(thumb_2 "__ARM_ARCH_ISA_THUMB >= 2")
  set(dsp "defined(__ARM_FEATURE_DSP)")
  nros_safety_arm_rule(thumbv8m.main-none-eabihf ${m} "__ARM_ARCH >= 8" ${thumb_2} ${hard})
  nros_safety_arm_rule(thumbv8m.main-none-eabi ${m} "__ARM_ARCH >= 8" ${thumb_2} ${soft})
  nros_safety_arm_rule(thumbv7em-none-eabihf ${m} ${dsp} ${hard})
  nros_safety_arm_rule(thumbv7em-none-eabi ${m} ${dsp} ${soft})
  nros_safety_arm_rule(thumbv7m-none-eabi ${m} ${thumb_2} ${soft})
  nros_safety_rule(thumbv8m.base-none-eabi ${m} "__ARM_ARCH >= 8" ${soft})
  nros_safety_rule(thumbv6m-none-eabi ${m} ${soft})

  set(r "${bare} && ${arm} && __ARM_ARCH_PROFILE == 'R'")
  nros_safety_arm_rule(armv8r-none-eabihf ${r} ${little} "__ARM_ARCH >= 8" ${hard})
  nros_safety_arm_rule(armv7r-none-eabihf ${r} ${little} ${hard})
  nros_safety_arm_rule(armv7r-none-eabi ${r} ${little} ${soft})
  nros_safety_arm_rule(armebv7r-none-eabihf ${r} "defined(__ARM_BIG_ENDIAN)" ${hard})
  nros_safety_arm_rule(armebv7r-none-eabi ${r} "defined(__ARM_BIG_ENDIAN)" ${soft})

  set(rv32 "${bare} && defined(__riscv) && __riscv_xlen == 32 && !defined(__riscv_32e) && ${little}")
  set(mc "defined(__riscv_div) && defined(__riscv_compressed)")
  set(soft "defined(__riscv_float_abi_soft)")
  set(atomic "defined(__riscv_atomic)")
  nros_safety_rule(riscv32imafc-unknown-none-elf ${rv32} ${mc} ${atomic} "defined(__riscv_float_abi_single)")
  nros_safety_rule(riscv32imac-unknown-none-elf ${rv32} ${mc} ${atomic} ${soft})
  nros_safety_rule(riscv32imc-unknown-none-elf ${rv32} ${mc} ${soft})
  nros_safety_rule(riscv32i-unknown-none-elf ${rv32} ${soft})
  set(${out} ${variants} PARENT_SCOPE)
endfunction()

# C that ends in an error: `fits`, with % for the best of the variants that match `filter`, or `none`.
function(nros_safety_naming_error out filter fits none)
  nros_safety_variants(variants)
  list(FILTER variants INCLUDE REGEX "${filter}")
  set(text "#if 0\n")
  foreach(variant IN LISTS variants)
    string(REPLACE "%" "${variant}" error "${fits}")
    string(APPEND text "#elif ${condition_${variant}}\n#error \"${error}\"\n")
  endforeach()
  set(${out} "${text}#else\n#error \"${none}\"\n#endif\n" PARENT_SCOPE)
endfunction()

# Asks the compiler, with the flags that a target in this folder would get.
function(nros_safety_implied_variant out)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/nros_safety_probe")
  set(source "${folder}/probe.c")
  if(NOT CMAKE_C_COMPILER_LOADED)
    string(APPEND source "pp")
  endif()
  nros_safety_naming_error(text "." "variant=%" "no variant")
  file(WRITE "${source}" "#ifdef __linux__\n#include <stdlib.h>\n#endif\n${text}")

  # An imported target takes generator expressions along to the trial project, which evaluates them.
  # That project has none of the user's targets.
  get_directory_property(options COMPILE_OPTIONS)
  if(options MATCHES "\\$<TARGET_")
    string(GENEX_STRIP "${options}" options)
  endif()
  if(NOT TARGET nros_safety_probe)
    add_library(nros_safety_probe INTERFACE IMPORTED)
  endif()
  set_property(TARGET nros_safety_probe PROPERTY INTERFACE_COMPILE_OPTIONS "${options}")
  set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  try_compile(NROS_SAFETY_PROBE "${folder}" "${source}" LINK_LIBRARIES nros_safety_probe OUTPUT_VARIABLE errors)
  string(REGEX MATCH "\"variant=([^\"]+)\"" match "${errors}")
  set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# The variant that NROS_SAFETY_RUST_TARGET names or the flags imply. Without one, there is advice.
function(nros_safety_choose_variant out advice)
  nros_safety_variants(variants)
  nros_safety_implied_variant(variant)
  if(variant MATCHES "-aligned$" AND "${NROS_SAFETY_RUST_TARGET}-aligned" IN_LIST variants)
    set(variant "${NROS_SAFETY_RUST_TARGET}-aligned")
  elseif(NROS_SAFETY_RUST_TARGET)
    set(variant "${NROS_SAFETY_RUST_TARGET}")
  endif()
  set(${out} "${variant}" PARENT_SCOPE)
  string(CONCAT text
    "nros-safety cannot tell the Rust target from ${CMAKE_C_COMPILER} and its flags \"${CMAKE_C_FLAGS}\". "
    "If those name your processor and float ABI, it has no library for them: see the targets in docs/firmware.md. "
    "Otherwise, since flags that are set on a target cannot be seen, put them into the toolchain file, as in\n"
    "  set(CMAKE_C_FLAGS_INIT \"-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16\")\n"
    "or name the target:\n"
    "  -DNROS_SAFETY_RUST_TARGET=<target>")
  set(${advice} "${text}" PARENT_SCOPE)
endfunction()

# Writes nros_safety_target.h, which stops a file that is compiled for other hardware than the
# library. It sees the flags that CMake cannot: those of the user's own targets, or of a Makefile.
function(nros_safety_write_target_check variant folder)
  nros_safety_variants(variants)
  set(text "/* The nros-safety library beside this file was built for ${variant}. */\n")
  if(variant IN_LIST variants)
    set(built "nros-safety was built for ${variant}, but this file's flags")
    if(variant MATCHES "-linux-")
      set(condition_${variant} "defined(__linux__)")
    endif()
    nros_safety_naming_error(error "-none-"
      "${built} need %. In CMake set NROS_SAFETY_RUST_TARGET to that. In a release take lib/nros_safety/%. Otherwise run: scripts/library %"
      "${built} name no processor that it supports. See docs/firmware.md.")
    string(APPEND text "#if defined(__GNUC__) && !(${condition_${variant}})\n${error}#endif\n")
  endif()
  file(CONFIGURE OUTPUT "${folder}/nros_safety_target.h" CONTENT "${text}" @ONLY)
endfunction()
