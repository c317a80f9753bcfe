set(generated "${PROJECT_BINARY_DIR}/include/spirv-structurize/mlir")
file(MAKE_DIRECTORY "${generated}")
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE tablegen_includes)

function(generate output definitions)
  set(input "${PROJECT_SOURCE_DIR}/include/spirv-structurize/mlir/${definitions}")
  add_custom_command(OUTPUT "${generated}/${output}" DEPENDS "${input}" VERBATIM
    COMMAND mlir-tblgen ${ARGN} ${tablegen_includes} "${input}"
            -o "${generated}/${output}")
  set(tablegen_outputs ${tablegen_outputs} "${generated}/${output}" PARENT_SCOPE)
endfunction()
generate(Dialect.h.inc Dialect.td -gen-dialect-decls)
generate(Dialect.cpp.inc Dialect.td -gen-dialect-defs)
generate(Attributes.h.inc Dialect.td -gen-attrdef-decls)
generate(Attributes.cpp.inc Dialect.td -gen-attrdef-defs)
generate(Interfaces.h.inc Dialect.td -gen-op-interface-decls)
generate(Interfaces.cpp.inc Dialect.td -gen-op-interface-defs)
generate(Ops.h.inc Dialect.td -gen-op-decls)
generate(Ops.cpp.inc Dialect.td -gen-op-defs)
generate(Passes.h.inc Passes.td -gen-pass-decls -name Structurize)
add_custom_target(structurize-tablegen DEPENDS ${tablegen_outputs})

include("${PROJECT_SOURCE_DIR}/cmake/Generators.cmake")
write_generator_table("${CMAKE_CURRENT_BINARY_DIR}/Generators.inc")
include("${PROJECT_SOURCE_DIR}/cmake/Grammar.cmake")
write_grammar_rows("${CMAKE_CURRENT_BINARY_DIR}/Grammar.inc"
                   "${CMAKE_CURRENT_BINARY_DIR}/IdLayouts.inc")

add_subdirectory(engine)

# Includes point one way: from a folder only to those listed before it.
function(add_stages target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX CApi)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>")
  target_include_directories(${target} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${SPIRV_HEADERS_DIR};${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME spirv-${target})
endfunction()

# The stages that work on words alone.
add_stages(structurize-words support spirv/binary spirv/meaning spirv/edit spirv/check
           spirv/validate spirv/mend spirv/prove spirv/report)
target_include_directories(structurize-words PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(structurize-words PUBLIC structurize-engine LLVMSupport Threads::Threads
                      "$<BUILD_INTERFACE:${STRUCTURIZE_SPIRV_TOOLS}>")
target_precompile_headers(structurize-words PRIVATE support/LLVM.h)

# Lifting for any dialect. It links none, so it cannot name one by mistake.
add_stages(structurize-lift lift)
target_link_libraries(structurize-lift PUBLIC structurize-words MLIRIR MLIRControlFlowInterfaces
                      MLIRSideEffectInterfaces)
target_precompile_headers(structurize-lift PRIVATE support/CoreMLIR.h)

# The SPIR-V target, the passes and the API.
add_stages(structurize-mlir target/spirv/ir target/spirv/read target/spirv/repair
           target/spirv/lift target/spirv/write passes/analysis passes passes/whilify api)
add_dependencies(structurize-mlir structurize-tablegen)
target_link_libraries(structurize-mlir PUBLIC structurize-lift MLIRSPIRVDialect
                      MLIRSPIRVSerialization MLIRTransformUtils MLIRParser MLIRPass
                      MLIRInferIntRangeCommon MLIRAnalysis)
target_compile_definitions(structurize-mlir PRIVATE
                           STRUCTURIZE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(structurize-mlir PRIVATE target/spirv/ir/MLIR.h)

# The second target, apart so that the tool links none of its dialects.
add_stages(structurize-scf target/scf)
target_link_libraries(structurize-scf PUBLIC structurize-mlir MLIRSCFDialect
                      MLIRControlFlowDialect MLIRArithDialect MLIRUBDialect
                      MLIRBufferizationDialect MLIRTensorDialect MLIRMemRefDialect MLIRLLVMDialect
                      MLIRComplexDialect MLIRIndexingMapOpInterface)
target_precompile_headers(structurize-scf PRIVATE target/scf/Dialects.h)

# On LLVM IR. Whoever links this brings LLVM, as archives or as a shared library.
add_stages(structurize-codegen codegen)
target_link_libraries(structurize-codegen PUBLIC structurize-engine)
target_precompile_headers(structurize-codegen PRIVATE codegen/IR.h)

# The API alone, with LLVM and MLIR hidden inside.
add_library(structurize-library SHARED api/CApi.cpp)
target_include_directories(structurize-library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(structurize-library PRIVATE structurize-mlir)
target_link_options(structurize-library PRIVATE LINKER:--no-undefined
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")
set_target_properties(structurize-library PROPERTIES OUTPUT_NAME spirv-structurize
                      VERSION ${PROJECT_VERSION} SOVERSION ${STRUCTURIZE_SOVERSION})
