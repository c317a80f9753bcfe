# The graph API: the engine and nothing else. This folder is a project of its own, for
# `cmake -S graph` or add_subdirectory.
cmake_minimum_required(VERSION 3.21)
include(../cmake/Version.cmake)
project(spirv-structurize-graph VERSION ${STRUCTURIZE_VERSION} LANGUAGES CXX
        DESCRIPTION "Gives any control-flow graph structure")
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(STRUCTURIZE_GRAPH_INSTALL "Install the graph library" ${PROJECT_IS_TOP_LEVEL})
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT MSVC)
  # Running out of memory is an exception, whatever the project around us prefers.
  add_compile_options(-fexceptions -ffunction-sections -fdata-sections)
endif()
if(NOT TARGET structurize-engine)
  add_subdirectory(../source/engine engine)
endif()

# Nothing here verifies or prints a plan, or has values, and not every linker would notice.
add_library(structurize-graph GraphApi.cpp Redirect.cpp Result.cpp
  "$<FILTER:$<TARGET_OBJECTS:structurize-engine>,EXCLUDE,/(Verify|PrintPlan|PlanRegions|Uniformity)[^/]*$>")
add_library(spirv-structurize::graph ALIAS structurize-graph)
target_include_directories(structurize-graph PRIVATE ../source PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_definitions(structurize-graph PRIVATE
                           STRUCTURIZE_VERSION="${PROJECT_VERSION}")
set_target_properties(structurize-graph PROPERTIES OUTPUT_NAME spirv-structurize-graph
                      EXPORT_NAME graph VERSION ${PROJECT_VERSION}
                      SOVERSION ${STRUCTURIZE_SOVERSION})

if(NOT BUILD_SHARED_LIBS)
  # A client in C does not link the C++ runtime by itself.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "c\\+\\+|^m$")
  target_link_libraries(structurize-graph INTERFACE "$<$<LINK_LANGUAGE:C>:${runtime}>")
  list(TRANSFORM runtime PREPEND -l)
  list(JOIN runtime " " runtime)
elseif(WIN32)
  target_compile_definitions(structurize-graph PRIVATE
                             "SPVS_GRAPH_EXPORT=__declspec(dllexport)")
elseif(NOT APPLE)
  target_link_options(structurize-graph PRIVATE LINKER:--gc-sections
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

if(STRUCTURIZE_GRAPH_INSTALL)
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/${PROJECT_NAME}")
  install(TARGETS structurize-graph EXPORT graph)
  install(EXPORT graph NAMESPACE spirv-structurize:: FILE ${PROJECT_NAME}-config.cmake
          DESTINATION "${package_dir}")
  install(FILES ../include/spirv-structurize/graph.h
          DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/spirv-structurize")
  write_basic_package_version_file(${PROJECT_NAME}-config-version.cmake
                                   COMPATIBILITY AnyNewerVersion)
  install(FILES "${PROJECT_BINARY_DIR}/${PROJECT_NAME}-config-version.cmake"
          DESTINATION "${package_dir}")
  file(RELATIVE_PATH up_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
  configure_file(${PROJECT_NAME}.pc.in ${PROJECT_NAME}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${PROJECT_NAME}.pc"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
