# Build this against an installed tree:
#   cmake -S examples/dialect -B build-tiny -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-tiny
cmake_minimum_required(VERSION 3.25)
project(tiny-dialect LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(spirv-structurize REQUIRED COMPONENTS mlir)
endif()

list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
set(definitions "${CMAKE_CURRENT_SOURCE_DIR}/Tiny.td")
set(parts dialect-decls dialect-defs op-decls op-defs)
foreach(part IN LISTS parts)
  add_custom_command(OUTPUT ${part}.inc DEPENDS "${definitions}" VERBATIM
                     COMMAND mlir-tblgen -gen-${part} ${includes} "${definitions}" -o ${part}.inc)
endforeach()
list(TRANSFORM parts APPEND .inc)
add_custom_target(tiny-tablegen DEPENDS ${parts})

add_executable(tiny-opt Lift.cpp Lower.cpp Main.cpp)
add_dependencies(tiny-opt tiny-tablegen)
target_include_directories(tiny-opt SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tiny-opt PRIVATE spirv-structurize::mlir MLIROptLib MLIRFuncDialect)
