# The C and C++ cases as two modules, one for each library. The Rust program loads and times them.
cmake_minimum_required(VERSION 3.21)
project(nros_safety_bench C CXX)
add_subdirectory(../.. nros_safety)

foreach(kind static shared)
  add_library(bench_${kind} MODULE bus.cpp cases.cpp calls.cpp features.cpp service.cpp)
  nros_safety_generate(bench_${kind} timed.toml)
  nros_safety_generate(bench_${kind} served.toml)
  target_compile_features(bench_${kind} PRIVATE cxx_std_17)
  target_link_libraries(bench_${kind} PRIVATE nros_safety::${kind})
  # Calls into the static library are then direct, as they are in a program.
  target_link_options(bench_${kind} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(bench_${kind} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endforeach()

foreach(middleware zenoh cyclonedds)
  if(TARGET nros_safety::${middleware})
    target_sources(bench_static PRIVATE ${middleware}.cpp)
    target_link_libraries(bench_static PRIVATE nros_safety::${middleware})
  endif()
endforeach()
