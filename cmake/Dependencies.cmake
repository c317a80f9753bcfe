# Finds MLIR and SPIRV-Tools, and prefers the pinned ones that ./dev installs.

set(STRUCTURIZE_EXTERNAL "${PROJECT_SOURCE_DIR}/external/prefix" CACHE PATH
    "Where to look first for SPIRV-Tools and SPIRV-Headers")
find_package(SPIRV-Tools REQUIRED CONFIG HINTS "${STRUCTURIZE_EXTERNAL}")
find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp11 REQUIRED
          HINTS "${STRUCTURIZE_EXTERNAL}/include")
if(TARGET SPIRV-Tools-static)
  set(STRUCTURIZE_SPIRV_TOOLS SPIRV-Tools-static)
else()
  set(STRUCTURIZE_SPIRV_TOOLS SPIRV-Tools)
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS "${LLVM_INSTALL_PREFIX}")
find_package(Threads REQUIRED)
include("${CMAKE_CURRENT_LIST_DIR}/StaticMLIR.cmake")
