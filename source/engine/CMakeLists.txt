# The engine needs nothing but the C++17 standard library, so it links nothing.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.cpp)
add_library(structurize-engine STATIC ${engine_sources})
target_include_directories(structurize-engine PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/..>")
set_target_properties(structurize-engine PROPERTIES
  OUTPUT_NAME spirv-structurize-engine CXX_STANDARD 17)

# The graph library must stay under 300 KB. CMake's -O3 makes it a tenth larger and no
# faster. The files that are built for size run only for a graph with convergent blocks, or
# take little time beside the plans that they ask for.
if(NOT MSVC)
  target_compile_options(structurize-engine PRIVATE $<$<CONFIG:Release>:-O2>)
  set_source_files_properties(
    Doubts.cpp Iterations.cpp LaneEvidence.cpp LoopExtents.cpp uniformity/ControlDivergence.cpp
    Cost.cpp Engine.cpp HeldBlocks.cpp ImpliedDepth.cpp MainExits.cpp Multiplexers.cpp
    FlagNumbers.cpp LoopTest.cpp PrintPlan.cpp Rows.cpp Search.cpp SearchRegions.cpp
    VerifyRounds.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
endif()
