# Finds MLIR, SPIRV-Tools and mimalloc, and prefers the pinned SPIRV-Tools that ./dev installs.

set(STRUCTURIZE_EXTERNAL "${PROJECT_SOURCE_DIR}/external/prefix" CACHE PATH
    "Where to look first for SPIRV-Tools and SPIRV-Headers")
find_package(SPIRV-Tools REQUIRED CONFIG HINTS "${STRUCTURIZE_EXTERNAL}")
find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp11 REQUIRED
          HINTS "${STRUCTURIZE_EXTERNAL}/include")
set(STRUCTURIZE_GRAMMAR "${SPIRV_HEADERS_DIR}/spirv/unified1/spirv.core.grammar.json")
if(TARGET SPIRV-Tools-static)
  set(STRUCTURIZE_SPIRV_TOOLS SPIRV-Tools-static)
elseif(TARGET SPIRV-Tools-shared)
  # This one exports only the C API, which is all that we call, and so loads faster.
  set(STRUCTURIZE_SPIRV_TOOLS SPIRV-Tools-shared)
else()
  set(STRUCTURIZE_SPIRV_TOOLS SPIRV-Tools)
endif()

# A conda prefix also holds its own zlib and C++ runtime, which would hide the system's if
# that folder were searched at run time.
get_target_property(spirv_tools_file ${STRUCTURIZE_SPIRV_TOOLS} LOCATION)
cmake_path(GET spirv_tools_file FILENAME spirv_tools_name)
cmake_path(IS_PREFIX STRUCTURIZE_EXTERNAL "${spirv_tools_file}" NORMALIZE is_pinned)
set(private_dir "${CMAKE_INSTALL_LIBDIR}/spirv-structurize")
if(is_pinned)
  set(alone "${PROJECT_BINARY_DIR}/${private_dir}")
  file(COPY "${spirv_tools_file}" DESTINATION "${alone}" FOLLOW_SYMLINK_CHAIN)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${spirv_tools_file}")
  set_target_properties(${STRUCTURIZE_SPIRV_TOOLS} PROPERTIES
                        IMPORTED_LOCATION_RELEASE "${alone}/${spirv_tools_name}")
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS "${LLVM_INSTALL_PREFIX}")
find_package(Threads REQUIRED)
if(STRUCTURIZE_MIMALLOC)
  find_package(mimalloc REQUIRED CONFIG)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/StaticMLIR.cmake")
