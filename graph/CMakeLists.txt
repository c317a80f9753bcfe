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

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ../source/engine/*.cpp)
add_library(structurize-graph ${engine_sources} Assignments.cpp Blocks.cpp Describe.cpp
            GraphApi.cpp Lanes.cpp Redirect.cpp Report.cpp Rules.cpp Statements.cpp)
# The library must stay under 300 KB, so it has a copy of the engine that is compiled as one
# file, for size. That makes it about an eighth slower.
set_target_properties(structurize-graph PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      VISIBILITY_INLINES_HIDDEN ON)
if(NOT MSVC)
  # Running out of memory is an exception, whatever the project around us prefers.
  target_compile_options(structurize-graph PRIVATE $<$<CONFIG:Release>:-Os> -fexceptions
                         -ffunction-sections -fdata-sections)
  # g++ shares the equal instances of a template by itself.
  target_compile_options(structurize-graph PRIVATE
                         "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fmerge-functions>")
endif()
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
