add_executable(spirv-structurize structurize/CommandLine.cpp structurize/Files.cpp
  structurize/Help.cpp structurize/ListJobs.cpp structurize/Main.cpp
  structurize/OptionTable.cpp structurize/OutOfMemory.cpp structurize/RunJobs.cpp
  structurize/Signals.cpp structurize/StatusLine.cpp)
target_link_libraries(spirv-structurize PRIVATE structurize-mlir Threads::Threads)
# Relocating MLIR's tables at start-up would take longer than the work on a small shader,
# so the tool is not position-independent. The tables also point into the C++ runtime, so
# that is linked statically. Only SPIRV-Tools' C API is called, so that library can keep
# its shared runtime. The unwinder is shared, since its exceptions have to reach our code.
target_link_options(spirv-structurize PRIVATE -no-pie -static-libstdc++)
# OutOfMemory.cpp wraps malloc, and defines the operators new and delete for SPIRV-Tools too.
target_link_options(spirv-structurize PRIVATE LINKER:--wrap=malloc
  "LINKER:--export-dynamic-symbol=_Zn[wa]m*" "LINKER:--export-dynamic-symbol=_Zd[la]Pv*")
# mimalloc replaces malloc for the whole process, so SPIRV-Tools and MLIR use it too. As a shared
# library, it gives way to an allocator that the user preloads.
if(STRUCTURIZE_MIMALLOC)
  target_link_libraries(spirv-structurize PRIVATE mimalloc)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--icf=all STRUCTURIZE_LINKER_FOLDS_CODE)
if(STRUCTURIZE_LINKER_FOLDS_CODE)
  # MLIR's ops share most of their generated code, and fewer pages load faster.
  target_link_options(spirv-structurize PRIVATE LINKER:--icf=all)
endif()

# The man page and the bash completion, from their templates and the table of options.
add_executable(structurize-fill-template manual/Main.cpp structurize/OptionTable.cpp)
target_include_directories(structurize-fill-template PRIVATE
                           "${PROJECT_SOURCE_DIR}/source" "${PROJECT_SOURCE_DIR}/include")
set_target_properties(structurize-fill-template PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/manual")
set(manual_files)
foreach(name IN ITEMS spirv-structurize.1 completion.bash)
  set(template "${CMAKE_CURRENT_SOURCE_DIR}/manual/${name}.in")
  set(output "${PROJECT_BINARY_DIR}/manual/${name}")
  add_custom_command(OUTPUT "${output}" DEPENDS structurize-fill-template "${template}"
                     COMMAND structurize-fill-template "${template}" "${output}" VERBATIM)
  list(APPEND manual_files "${output}")
endforeach()
add_custom_target(structurize-manual ALL DEPENDS ${manual_files})

add_executable(spirv-structurize-opt opt/Main.cpp)
set(dialects Affine Arith Async Bufferization Complex ControlFlow DLTI Func GPU Index
             LLVM Linalg Math MemRef SCF Tensor UB Vector)
list(TRANSFORM dialects PREPEND MLIRCAPI)
target_link_libraries(spirv-structurize-opt PRIVATE structurize-scf MLIROptLib ${dialects})

# The plugin must use the MLIR of the program that loads it, so it links none. Our archives
# are named as files, because as targets they would bring MLIR's archives along.
set(archives structurize-scf structurize-mlir structurize-lift structurize-words
             structurize-engine)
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

# The tool starts this program for LLVM IR. It links LLVM's archives instead of the shared
# libLLVM, and so starts several times sooner.
add_executable(structurize-code-generator codegen/Main.cpp codegen/ReadIr.cpp)
target_link_libraries(structurize-code-generator PRIVATE structurize-codegen
  LLVMSPIRVCodeGen LLVMSPIRVDesc LLVMSPIRVInfo LLVMAsmParser LLVMBitReader)
target_link_options(structurize-code-generator PRIVATE -no-pie)
set_target_properties(structurize-code-generator PROPERTIES OUTPUT_NAME code-generator
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${private_dir}")
add_dependencies(spirv-structurize structurize-code-generator)
target_compile_definitions(spirv-structurize PRIVATE
                           STRUCTURIZE_CODE_GENERATOR="../${private_dir}/code-generator")

# This plugin uses the LLVM of the program that loads it.
add_library(structurize-llvm-plugin MODULE plugin/LlvmPlugin.cpp)
target_link_libraries(structurize-llvm-plugin PRIVATE structurize-codegen)
target_compile_definitions(structurize-llvm-plugin PRIVATE
                           STRUCTURIZE_VERSION="${PROJECT_VERSION}")
set_target_properties(structurize-llvm-plugin PROPERTIES PREFIX "" OUTPUT_NAME llvm-plugin
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${private_dir}")
