include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program describes itself, so these never fall behind its options.
add_custom_command(TARGET mallownet_program POST_BUILD
                   COMMAND mallownet_program --man > mallownet.1
                   COMMAND mallownet_program --completion > mallownet.bash
                   BYPRODUCTS mallownet.1 mallownet.bash)

install(TARGETS mallownet_program)
install(TARGETS mallownet EXPORT mallownet INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs samples TYPE DOC PATTERN run EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/mallownet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/mallownet.bash RENAME mallownet
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mallownet)
write_basic_package_version_file(mallownet-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT mallownet NAMESPACE mallownet:: FILE mallownet-targets.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_LIST_DIR}/mallownet-config.cmake ${CMAKE_CURRENT_LIST_DIR}/plain_libraries.cmake
              ${PROJECT_BINARY_DIR}/mallownet-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mallownet maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, libcsv-dev, libfmt-dev, libtbb-dev, libtomlplusplus-dev, libutf8proc-dev, libxml2-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS toulbar2)
include(CPack)
