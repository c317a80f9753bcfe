# An outside project, which knows only the installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

find_package(spirv-structurize 0.1 REQUIRED COMPONENTS mlir)

spirv_structurize(OUTPUT shaders/out.spv INPUT "${SHADER}" OPTIONS --verify)
add_custom_target(shaders ALL DEPENDS shaders/out.spv)

add_executable(uses-library "${C_CLIENT}")
target_link_libraries(uses-library PRIVATE spirv-structurize::library)

add_executable(uses-passes UsesPasses.cpp)
target_link_libraries(uses-passes PRIVATE spirv-structurize::mlir)

find_package(spirv-structurize-graph 0.1 REQUIRED)
add_executable(uses-graph "${GRAPH_CLIENT}")
target_link_libraries(uses-graph PRIVATE spirv-structurize::graph)
