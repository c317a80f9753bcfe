# Installs a relocatable tree, and packages it as a TGZ and a DEB.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/spirv-structurize")

# Builds all that is installed, and none of the tests.
add_custom_target(installed DEPENDS spirv-structurize spirv-structurize-opt
                                    structurize-library structurize-graph structurize-plugin
                                    structurize-llvm-plugin)
add_dependencies(installed structurize-manual)
set_target_properties(spirv-structurize PROPERTIES EXPORT_NAME tool)
set_target_properties(spirv-structurize-opt PROPERTIES EXPORT_NAME opt)
set_target_properties(structurize-library PROPERTIES EXPORT_NAME library
                      INSTALL_RPATH "$ORIGIN/spirv-structurize")
set_target_properties(spirv-structurize spirv-structurize-opt PROPERTIES
                      INSTALL_RPATH "$ORIGIN/../${private_dir}" BUILD_WITH_INSTALL_RPATH ${is_pinned})
install(TARGETS spirv-structurize spirv-structurize-opt structurize-library
        EXPORT targets)
set_target_properties(structurize-code-generator PROPERTIES EXPORT_NAME code-generator)
install(TARGETS structurize-code-generator EXPORT targets DESTINATION "${private_dir}")
install(EXPORT targets NAMESPACE spirv-structurize:: DESTINATION "${package_dir}")

# For users of MLIR and LLVM; the package's configuration makes targets of these.
install(TARGETS structurize-scf structurize-mlir structurize-lift structurize-words
                structurize-engine structurize-codegen structurize-llvm-plugin
        DESTINATION "${private_dir}")
set_target_properties(structurize-plugin PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS structurize-plugin DESTINATION "${private_dir}")
file(REAL_PATH "${spirv_tools_file}" spirv_tools_file)
install(FILES "${spirv_tools_file}" DESTINATION "${private_dir}"
        RENAME "${spirv_tools_name}")
# The tree is to work on a machine that has no mimalloc.
if(STRUCTURIZE_MIMALLOC)
  install(IMPORTED_RUNTIME_ARTIFACTS mimalloc LIBRARY DESTINATION "${private_dir}")
  set(STRUCTURIZE_MIMALLOC_NOTICE /usr/share/doc/libmimalloc-dev/copyright CACHE FILEPATH
      "The licence of mimalloc, which is installed with it if the file exists")
  install(FILES "${STRUCTURIZE_MIMALLOC_NOTICE}" TYPE DOC RENAME LICENSE.mimalloc OPTIONAL)
endif()

install(DIRECTORY include/ "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE
        PATTERN *.cpp.inc EXCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/manual/spirv-structurize.1"
        DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${PROJECT_BINARY_DIR}/manual/completion.bash" RENAME spirv-structurize
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

configure_package_config_file(cmake/Config.cmake.in spirv-structurize-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS private_dir CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(spirv-structurize-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/spirv-structurize-config.cmake"
              "${PROJECT_BINARY_DIR}/spirv-structurize-config-version.cmake"
        DESTINATION "${package_dir}")

file(RELATIVE_PATH up_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
configure_file(cmake/spirv-structurize.pc.in spirv-structurize.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/spirv-structurize.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The spirv-structurize maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
