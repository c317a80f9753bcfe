add_executable(spirv-structurize structurize/CommandLine.cpp structurize/Files.cpp
  structurize/ListJobs.cpp structurize/Main.cpp structurize/RunJobs.cpp)
target_link_libraries(spirv-structurize PRIVATE structurize-mlir Threads::Threads)
# Relocating MLIR's tables would take longer than a small shader does.
target_link_options(spirv-structurize PRIVATE -no-pie)

add_executable(spirv-structurize-opt opt/Main.cpp)
target_link_libraries(spirv-structurize-opt PRIVATE structurize-mlir MLIROptLib)
