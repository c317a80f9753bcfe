cmake_minimum_required(VERSION 3.25)
include(cmake/Version.cmake)
project(spirv-structurize VERSION ${STRUCTURIZE_VERSION} LANGUAGES C CXX
        DESCRIPTION "Gives any SPIR-V module structured control flow")

option(STRUCTURIZE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(STRUCTURIZE_WERROR "Treat warnings as errors" ON)
option(STRUCTURIZE_MIMALLOC "Link the command-line tool with mimalloc" ON)
option(STRUCTURIZE_FUZZ "Build the fuzzers, under ASan and UBSan (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections
                    $<$<BOOL:${STRUCTURIZE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # When it optimises, g++ 12 reports these wrongly inside its own std::string.
  add_compile_options(-Wno-array-bounds -Wno-maybe-uninitialized -Wno-restrict
                      -Wno-stringop-overflow -Wno-stringop-overread)
endif()
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(STRUCTURIZE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined
                      -fsanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined,vptr)
endif()

add_subdirectory(source)
block()
  set(BUILD_SHARED_LIBS ON)
  set(STRUCTURIZE_GRAPH_INSTALL ON)
  add_subdirectory(graph)
endblock()
add_subdirectory(tools)
if(STRUCTURIZE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
include(cmake/Package.cmake)
