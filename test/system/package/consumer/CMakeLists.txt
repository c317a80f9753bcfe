# An outside project, which knows only the installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

find_package(spirv-structurize 0.1 REQUIRED COMPONENTS mlir llvm)

spirv_structurize(OUTPUT shaders/out.spv INPUT "${SHADER}" OPTIONS --verify)
add_custom_target(shaders ALL DEPENDS shaders/out.spv)

add_executable(uses-library "${C_CLIENT}")
target_link_libraries(uses-library PRIVATE spirv-structurize::library)

add_executable(uses-passes UsesPasses.cpp)
target_link_libraries(uses-passes PRIVATE spirv-structurize::mlir)

add_executable(uses-llvm UsesLlvm.cpp)
target_link_libraries(uses-llvm PRIVATE spirv-structurize::llvm spirv-structurize::library LLVM)
add_custom_target(run-uses-llvm ALL
                  COMMAND uses-llvm "$<TARGET_FILE:spirv-structurize::code-generator>" VERBATIM)

find_package(spirv-structurize-graph 0.1 REQUIRED)
add_executable(uses-graph "${GRAPH_CLIENT}")
target_link_libraries(uses-graph PRIVATE spirv-structurize::graph)
