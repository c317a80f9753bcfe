# The engine needs nothing but the C++17 standard library, so it links nothing.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.cpp)
add_library(structurize-engine STATIC ${engine_sources})
target_include_directories(structurize-engine PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/..>")
set_target_properties(structurize-engine PROPERTIES
  OUTPUT_NAME spirv-structurize-engine CXX_STANDARD 17)
