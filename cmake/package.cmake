# A relocatable prefix, and a tarball of it.

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nros_safety)

list(TRANSFORM kinds PREPEND nros_safety_ OUTPUT_VARIABLE libraries)
install(TARGETS ${libraries} EXPORT core)
install(EXPORT core NAMESPACE nros_safety:: DESTINATION ${config_dir})
foreach(part ara zenoh cyclonedds)
  if(TARGET nros_safety_${part})
    install(TARGETS nros_safety_${part} EXPORT ${part})
    install(EXPORT ${part} NAMESPACE nros_safety:: DESTINATION ${config_dir})
  endif()
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/include/nros_safety_target.h" TYPE INCLUDE)

# With all that the manual links to.
set(doc_dir ${CMAKE_INSTALL_DATADIR}/doc/nros_safety)
install(FILES CHANGELOG.md LICENSE-APACHE LICENSE-MIT README.md DESTINATION ${doc_dir})
install(DIRECTORY docs include c_examples cpp_examples DESTINATION ${doc_dir})

write_basic_package_version_file(nros_safetyConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
configure_file(cmake/nros_safetyConfig.cmake.in nros_safetyConfig.cmake @ONLY)
install(FILES cmake/targets.cmake "${PROJECT_BINARY_DIR}/nros_safetyConfig.cmake"
              "${PROJECT_BINARY_DIR}/nros_safetyConfigVersion.cmake"
        DESTINATION ${config_dir})

file(RELATIVE_PATH bindir "${CMAKE_INSTALL_FULL_LIBDIR}/cmake/nros_safety" "${CMAKE_INSTALL_FULL_BINDIR}")
file(CONFIGURE OUTPUT command_folder.cmake @ONLY
     CONTENT [[set(command_folder "${CMAKE_CURRENT_LIST_DIR}/@bindir@")]])
install(FILES cmake/generate.cmake cli/src/commands/generate/reserved_names.txt
              "${PROJECT_BINARY_DIR}/command_folder.cmake"
        DESTINATION ${config_dir})

# The command is built for this machine, so it belongs only in a package for this machine.
set(is_for_this_machine OFF)
if(PROJECT_IS_TOP_LEVEL AND NROS_SAFETY_E2E AND hosted AND NOT CMAKE_CROSSCOMPILING)
  set(is_for_this_machine ON)
endif()
option(NROS_SAFETY_INSTALL_COMMAND "Build and install the nros-safety command" ${is_for_this_machine})
if(NROS_SAFETY_INSTALL_COMMAND)
  nros_safety_find_command(command)
  if(TARGET nros_safety_command)
    set_target_properties(nros_safety_command PROPERTIES EXCLUDE_FROM_ALL OFF)
  endif()
  file(REAL_PATH "${command}" command)
  install(PROGRAMS "${command}" TYPE BIN RENAME nros-safety)
endif()

file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM definitions PREPEND -D OUTPUT_VARIABLE pc_definitions)
list(JOIN pc_definitions " " pc_definitions)
if(hosted)
  set(pc_private_libraries "-lpthread -ldl")
else()
  set(pc_link_options -Wl,--gc-sections)
endif()
configure_file(cmake/nros_safety.pc.in nros_safety.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/nros_safety.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME nros_safety-${PROJECT_VERSION}-${variant})
  include(CPack)
endif()
