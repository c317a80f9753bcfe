# The engine needs nothing but the C++17 standard library, so it links nothing.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.cpp)
add_library(structurize-engine STATIC ${engine_sources})
target_include_directories(structurize-engine PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/..>")
set_target_properties(structurize-engine PROPERTIES
  OUTPUT_NAME spirv-structurize-engine CXX_STANDARD 17)

# The graph library must stay under 300 KB. CMake's -O3 makes it a tenth larger and no
# faster, so the engine uses -O2. The files below are built for size: each runs only for a
# graph with convergent blocks, or takes little time beside the planning itself.
if(NOT MSVC)
  target_compile_options(structurize-engine PRIVATE $<$<CONFIG:Release>:-O2>)
  set_source_files_properties(
    Cost.cpp Engine.cpp FindDoubts.cpp FlagNumbers.cpp GuardRows.cpp ImpliedDepth.cpp
    Iterations.cpp LaneEvidence.cpp LoopExtents.cpp LoopTest.cpp MainExits.cpp
    Multiplexers.cpp PrintPlan.cpp Search.cpp SearchRegions.cpp SelectionsInLoops.cpp
    VerifyRounds.cpp uniformity/ControlDivergence.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
endif()
