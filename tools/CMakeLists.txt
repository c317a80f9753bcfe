add_executable(spirv-structurize structurize/CommandLine.cpp structurize/Files.cpp
  structurize/ListJobs.cpp structurize/Main.cpp structurize/OutOfMemory.cpp
  structurize/RunJobs.cpp structurize/Signals.cpp structurize/StatusLine.cpp)
target_link_libraries(spirv-structurize PRIVATE structurize-mlir Threads::Threads)
# Relocating MLIR's tables would take longer than a small shader does. They refer to the
# C++ runtime too. Only SPIRV-Tools' C API is called, so it can keep a runtime of its own.
target_link_options(spirv-structurize PRIVATE -no-pie -static-libstdc++ -static-libgcc)
# See OutOfMemory.cpp. SPIRV-Tools gets our operator new, because that of its own runtime
# would not call our handler.
target_link_options(spirv-structurize PRIVATE LINKER:--wrap=malloc
  "LINKER:--export-dynamic-symbol=_Zn[wa]m*")

include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--icf=all STRUCTURIZE_LINKER_FOLDS_CODE)
if(STRUCTURIZE_LINKER_FOLDS_CODE)
  # MLIR's ops share most of their generated code, and fewer pages load faster.
  target_link_options(spirv-structurize PRIVATE LINKER:--icf=all)
endif()

add_executable(spirv-structurize-opt opt/Main.cpp)
set(dialects Affine Arith Async Bufferization Complex ControlFlow DLTI Func GPU Index
             LLVM Linalg Math MemRef SCF Tensor UB Vector)
list(TRANSFORM dialects PREPEND MLIRCAPI)
target_link_libraries(spirv-structurize-opt PRIVATE structurize-scf MLIROptLib ${dialects})

# It must use the MLIR of the program that loads it, so it links none. That rules out
# naming our archives as targets, which would bring theirs.
set(archives structurize-scf structurize-mlir structurize-words structurize-engine)
add_library(structurize-plugin MODULE plugin/Plugin.cpp)
add_dependencies(structurize-plugin ${archives})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
target_link_libraries(structurize-plugin PRIVATE ${archives} ${STRUCTURIZE_SPIRV_TOOLS})
target_include_directories(structurize-plugin SYSTEM PRIVATE
  "$<TARGET_PROPERTY:structurize-mlir,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(structurize-plugin PRIVATE
                           STRUCTURIZE_VERSION="${PROJECT_VERSION}")
set_target_properties(structurize-plugin PROPERTIES PREFIX "" OUTPUT_NAME plugin
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${private_dir}")

# The tool starts this for LLVM IR. With LLVM's archives it needs no libLLVM, and starts
# several times sooner.
add_executable(structurize-code-generator codegen/Main.cpp codegen/ReadIr.cpp)
target_link_libraries(structurize-code-generator PRIVATE structurize-codegen
  LLVMSPIRVCodeGen LLVMSPIRVDesc LLVMSPIRVInfo LLVMAsmParser LLVMBitReader)
target_link_options(structurize-code-generator PRIVATE -no-pie)
set_target_properties(structurize-code-generator PROPERTIES OUTPUT_NAME code-generator
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${private_dir}")
add_dependencies(spirv-structurize structurize-code-generator)
target_compile_definitions(spirv-structurize PRIVATE
                           STRUCTURIZE_CODE_GENERATOR="../${private_dir}/code-generator")

# It uses the LLVM of the program that loads it.
add_library(structurize-llvm-plugin MODULE plugin/LlvmPlugin.cpp)
target_link_libraries(structurize-llvm-plugin PRIVATE structurize-codegen)
target_compile_definitions(structurize-llvm-plugin PRIVATE
                           STRUCTURIZE_VERSION="${PROJECT_VERSION}")
set_target_properties(structurize-llvm-plugin PROPERTIES PREFIX "" OUTPUT_NAME llvm-plugin
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${private_dir}")
