# find_package(nros_safety [COMPONENTS zenoh cyclonedds])
# An adapter is there if it was built and its middleware is found.

include("${CMAKE_CURRENT_LIST_DIR}/core.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/generate.cmake")

macro(nros_safety_find_adapter adapter middleware)
  if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/${adapter}.cmake")
    find_package(${middleware} QUIET)
    if(${middleware}_FOUND)
      include("${CMAKE_CURRENT_LIST_DIR}/${adapter}.cmake")
    endif()
  endif()
endmacro()

nros_safety_find_adapter(zenoh zenohc)
nros_safety_find_adapter(cyclonedds CycloneDDS)

foreach(nros_safety_component IN LISTS nros_safety_FIND_COMPONENTS)
  if(TARGET nros_safety::${nros_safety_component})
    set(nros_safety_${nros_safety_component}_FOUND TRUE)
  elseif(nros_safety_FIND_REQUIRED_${nros_safety_component})
    set(nros_safety_FOUND FALSE)
    set(nros_safety_NOT_FOUND_MESSAGE
        "nros_safety::${nros_safety_component} was not built, or its middleware was not found.")
  endif()
endforeach()
