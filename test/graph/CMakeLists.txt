# Part of the project's tests, and also a client that has only the graph library.
cmake_minimum_required(VERSION 3.21)
project(graph-client LANGUAGES C CXX)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  enable_testing()
  add_subdirectory(../../graph graph)
endif()
find_package(Threads REQUIRED)

add_executable(graph-example ../../graph/example.c)
set_target_properties(graph-example PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(graph-example PRIVATE spirv-structurize::graph)

add_executable(graph-example-spirv ../../graph/example-spirv.cpp)
set_target_properties(graph-example-spirv PROPERTIES CXX_STANDARD 17)
target_link_libraries(graph-example-spirv PRIVATE spirv-structurize::graph)

add_executable(graph-api-test GraphApiTest.cpp LanesTest.cpp TreeText.cpp Walks.cpp)
target_compile_features(graph-api-test PRIVATE cxx_std_17)
target_link_libraries(graph-api-test PRIVATE spirv-structurize::graph Threads::Threads)
add_test(NAME Graph.Api COMMAND graph-api-test)

# A DLL does not use the program's operator new.
if(NOT WIN32)
  add_executable(graph-memory-test OutOfMemoryTest.cpp)
  target_compile_features(graph-memory-test PRIVATE cxx_std_17)
  target_link_libraries(graph-memory-test PRIVATE spirv-structurize::graph)
  add_test(NAME Graph.OutOfMemory COMMAND graph-memory-test)
endif()
