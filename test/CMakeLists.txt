set(shaders "${PROJECT_SOURCE_DIR}/shaders")
include_directories("${CMAKE_CURRENT_SOURCE_DIR}")
add_compile_definitions(STRUCTURIZE_SHADERS="${shaders}"
  STRUCTURIZE_GENERATOR_PATH="${PROJECT_BINARY_DIR}/${private_dir}/code-generator")

add_library(test-programs STATIC support/CallingModule.cpp support/Compilers.cpp
  support/Emulator.cpp support/Graphs.cpp support/LoopCount.cpp support/Program.cpp
  support/RandomGlsl.cpp support/RandomLoops.cpp support/RandomWaves.cpp)
target_link_libraries(test-programs PUBLIC structurize-words)

add_library(test-oracle STATIC oracle/Behaviour.cpp oracle/Edits.cpp
  oracle/FlawInjection.cpp oracle/Lane.cpp oracle/Mutate.cpp oracle/Oracle.cpp
  oracle/StandardMeaning.cpp oracle/Trials.cpp)
target_link_libraries(test-oracle PUBLIC structurize-mlir test-programs)
if(NOT STRUCTURIZE_FUZZ)
  add_dependencies(test-oracle structurize-code-generator)
endif()

foreach(target IN ITEMS Bytes Graphs Scf)
  string(TOLOWER fuzz-${target} name)
  if(STRUCTURIZE_FUZZ)
    add_executable(${name} fuzz/Fuzz${target}.cpp)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # This target is never built. It gives clang-tidy a compile command for the file.
    add_library(${name} OBJECT EXCLUDE_FROM_ALL fuzz/Fuzz${target}.cpp)
  endif()
  target_link_libraries(${name} PRIVATE test-oracle)
endforeach()
add_library(test-scf-interpreter STATIC target/scf/Interpreter.cpp)
target_link_libraries(test-scf-interpreter PUBLIC structurize-scf MLIRFuncDialect
                      MLIRControlFlowToSCF)
target_link_libraries(fuzz-scf PRIVATE test-scf-interpreter)
if(STRUCTURIZE_FUZZ)
  return()
endif()

find_package(GTest)
find_package(Vulkan)
if(NOT TARGET GTest::gmock_main OR NOT Vulkan_FOUND)
  message(WARNING "No tests: they need GoogleTest, GoogleMock and the Vulkan loader")
  return()
endif()
find_program(STRUCTURIZE_LIT lit HINTS "${LLVM_TOOLS_BINARY_DIR}")
include(GoogleTest)

# Tests find the pinned tools and driver even when ctest is run by hand.
set(environment MESA_SHADER_CACHE_DISABLE=true)
# Without a runtime folder, parallel tests race to make Mesa's folder in /tmp, and the loser crashes.
list(APPEND environment "XDG_RUNTIME_DIR=${CMAKE_CURRENT_BINARY_DIR}")
# glibc overwrites freed memory. That exposes a use after free inside MLIR, which no
# sanitizer instruments.
list(APPEND environment GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0)
file(GLOB driver "${STRUCTURIZE_EXTERNAL}/share/vulkan/icd.d/lvp_icd.*.json")
if(driver)
  list(APPEND environment "VK_DRIVER_FILES=${driver}" --modify
       "PATH=path_list_prepend:${STRUCTURIZE_EXTERNAL}/tools")
endif()
set(launcher "${CMAKE_COMMAND}" -E env ${environment})

add_library(test-device STATIC support/Device.cpp)
target_link_libraries(test-device PRIVATE Vulkan::Vulkan)

# docs/tutorial.md runs its shader with this program.
add_executable(run-shader system/device/RunShader.cpp)
target_link_libraries(run-shader PRIVATE test-device)

# Consumers are the compilers that read this tool's output. Tests of a consumer are skipped
# if its helper program cannot be built.
add_library(test-consumers STATIC system/consumers/Consumers.cpp)
target_link_libraries(test-consumers PUBLIC test-programs test-device)
target_compile_definitions(test-consumers PUBLIC
                           STRUCTURIZE_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
find_library(STRUCTURIZE_WGPU wgpu_native HINTS "${STRUCTURIZE_EXTERNAL}/lib")
find_path(STRUCTURIZE_WGPU_HEADERS wgpu.h HINTS "${STRUCTURIZE_EXTERNAL}/include")
if(STRUCTURIZE_WGPU AND STRUCTURIZE_WGPU_HEADERS)
  add_executable(naga-run system/consumers/NagaRun.cpp)
  target_include_directories(naga-run SYSTEM PRIVATE "${STRUCTURIZE_WGPU_HEADERS}")
  target_link_libraries(naga-run PRIVATE test-programs "${STRUCTURIZE_WGPU}")
  add_dependencies(test-consumers naga-run)
endif()
find_file(STRUCTURIZE_RADV NAMES radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json radeon_icd.json
          PATHS /usr/share/vulkan/icd.d NO_DEFAULT_PATH)
if(STRUCTURIZE_RADV)
  add_executable(radv-stats system/consumers/RadvStats.cpp)
  target_compile_definitions(radv-stats PRIVATE STRUCTURIZE_RADV="${STRUCTURIZE_RADV}")
  target_link_libraries(radv-stats PRIVATE test-programs Vulkan::Vulkan ${CMAKE_DL_LIBS})
  add_dependencies(test-consumers radv-stats)
endif()

add_library(test-graph-client STATIC support/GraphClient.cpp support/Translation.cpp)
target_link_libraries(test-graph-client PUBLIC test-programs structurize-graph)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS spirv/*Test.cpp lift/*Test.cpp target/spirv/*Test.cpp
     passes/*Test.cpp system/*Test.cpp)
add_executable(structurize-tests ${tests})
add_dependencies(structurize-tests spirv-structurize-opt graph-example-spirv)
target_link_libraries(structurize-tests PRIVATE test-oracle test-consumers test-graph-client
                      GTest::gmock_main)
target_compile_definitions(structurize-tests PRIVATE
                           STRUCTURIZE_GRAMMAR="${STRUCTURIZE_GRAMMAR}")
target_precompile_headers(structurize-tests PRIVATE <gmock/gmock.h> <llvm/Support/Error.h>)

# The engine's tests compile the engine again, as C++17 and with assertions. They link nothing
# else of the project or of LLVM, which shows that the engine stands alone.
file(GLOB engine_tests CONFIGURE_DEPENDS engine/*.cpp)
get_target_property(engine_sources structurize-engine SOURCES)
add_executable(engine-tests ${engine_tests} support/Graphs.cpp ${engine_sources})
target_include_directories(engine-tests PRIVATE "${PROJECT_SOURCE_DIR}/source")
target_compile_options(engine-tests PRIVATE -UNDEBUG)
target_link_libraries(engine-tests PRIVATE GTest::gmock_main)
set_target_properties(engine-tests PROPERTIES CXX_STANDARD 17)
gtest_discover_tests(engine-tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)

add_executable(shared-library-tests api/SharedLibraryTest.cpp)
target_link_libraries(shared-library-tests PRIVATE structurize-library test-device
                      GTest::gmock_main)

# It replaces pthread_create, and so is a program of its own.
add_executable(threads-tests api/ThreadsTest.cpp "${PROJECT_SOURCE_DIR}/source/api/CApi.cpp")
target_link_libraries(threads-tests PRIVATE structurize-mlir test-programs GTest::gmock_main
                      ${CMAKE_DL_LIBS})

file(GLOB scf_tests CONFIGURE_DEPENDS target/scf/*Test.cpp)
add_executable(scf-tests ${scf_tests})
add_dependencies(scf-tests spirv-structurize-opt)
target_link_libraries(scf-tests PRIVATE test-scf-interpreter test-programs test-device
                      GTest::gmock_main)
target_compile_definitions(scf-tests PRIVATE STRUCTURIZE_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                           STRUCTURIZE_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")

add_executable(codegen-tests codegen/IntegersTest.cpp codegen/TokensTest.cpp
                             codegen/WavesTest.cpp)
target_link_libraries(codegen-tests PRIVATE test-oracle test-device structurize-codegen
                      LLVMAsmParser LLVMTransformUtils GTest::gmock_main)

# Tests labelled "slow" run only under `./dev test --all`. These cannot take a smaller sample as
# the random tests do (see support/Effort.h): they bound a mean over all their shaders, need
# one huge function, or wait for the driver to compile many large ones.
set(slow_tests
    "Occupancy.*:Limits.AResultPastTheInputLimitsIsProved:Limits.WidePhisBecomeVariables:Slow*")
foreach(target IN ITEMS structurize-tests codegen-tests shared-library-tests threads-tests
        scf-tests)
  set_target_properties(${target} PROPERTIES CROSSCOMPILING_EMULATOR "${launcher}")
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                       TEST_FILTER "-${slow_tests}")
endforeach()
gtest_discover_tests(structurize-tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     TEST_FILTER "${slow_tests}" PROPERTIES LABELS slow)

# Package.archive builds the example from an installed tree. Here it is never built, and only
# gives clang-tidy its compile commands.
add_library(spirv-structurize::mlir ALIAS structurize-scf)
add_subdirectory("${PROJECT_SOURCE_DIR}/examples/dialect" dialect EXCLUDE_FROM_ALL)
add_dependencies(structurize-tablegen tiny-tablegen)

add_executable(c-api-test api/CApiTest.c)
target_link_libraries(c-api-test PRIVATE structurize-library)
set_target_properties(c-api-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME CApi COMMAND c-api-test)

add_subdirectory(graph)
add_test(NAME Graph.Example COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/graph/gotos.py"
         $<TARGET_FILE:graph-example> "${CMAKE_C_COMPILER}")
foreach(platform IN ITEMS native windows)
  add_test(NAME Graph.Alone.${platform}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/graph/run.sh" ${platform}
                   $<TARGET_FILE:graph-api-test>)
  set_tests_properties(Graph.Alone.${platform}
                       PROPERTIES SKIP_RETURN_CODE 77 COST 50 LABELS slow)
endforeach()

foreach(folder IN ITEMS spirv/binary spirv/check spirv/mend spirv/report target/spirv/ir
        target/spirv/repair target/spirv/write target/scf passes codegen tools)
  get_filename_component(name ${folder} NAME)
  add_test(NAME Lit.${name} COMMAND ${launcher} "${STRUCTURIZE_LIT}" -sv -j1
    "-Dprivate=${PROJECT_BINARY_DIR}/${private_dir}"
    "-Dmimalloc=$<BOOL:${STRUCTURIZE_MIMALLOC}>"
    "-Dmanual=${PROJECT_BINARY_DIR}/manual"
    "-Dbin=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "-Dllvm=${LLVM_TOOLS_BINARY_DIR}"
    "-Dout=${CMAKE_CURRENT_BINARY_DIR}/lit-${name}"
    "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  # Each is many tests, so none should be left for the end.
  set_tests_properties(Lit.${name} PROPERTIES COST 40)
endforeach()

foreach(source IN ITEMS archive clone)
  add_test(NAME Package.${source} COMMAND ${launcher}
    "${CMAKE_CURRENT_SOURCE_DIR}/system/package/run.sh" ${source} "${PROJECT_BINARY_DIR}"
    "${CMAKE_C_COMPILER}" "${CMAKE_CXX_COMPILER}" "${LLVM_TOOLS_BINARY_DIR}/mlir-opt")
  set_tests_properties(Package.${source} PROPERTIES SKIP_RETURN_CODE 77 LABELS slow)
endforeach()
# ctest starts the costliest tests first.
set_tests_properties(Package.clone PROPERTIES COST 100)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
list(FILTER bench_sources EXCLUDE REGEX LibraryClient)
add_executable(library-client bench/LibraryClient.cpp)
target_link_libraries(library-client PRIVATE structurize-library)
add_executable(structurize-bench ${bench_sources} engine/Problems.cpp)
add_dependencies(structurize-bench library-client)
target_link_libraries(structurize-bench PRIVATE test-oracle test-consumers test-graph-client
                      structurize-codegen MLIRControlFlowToSCF LLVMAsmParser LLVMTransformUtils)
target_compile_definitions(structurize-bench PRIVATE
  STRUCTURIZE_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
