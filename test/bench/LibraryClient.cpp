// library-client IN -o OUT: structurizes with default options, through the
// shared library, so that the benchmark can measure what a host gets.

#include "spirv-structurize/structurize.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>

int main(int Count, char **Arguments) try {
  if (Count != 4)
    return 1;
  std::string Input(std::filesystem::file_size(Arguments[1]), '\0');
  std::ifstream(Arguments[1], std::ios::binary)
      .read(Input.data(), static_cast<std::streamsize>(Input.size()));
  auto Result = spirv_structurize::structurize(Input);
  std::ofstream Out(Arguments[3], std::ios::binary);
  Out.write(
      reinterpret_cast<const char *>(Result.words.data()),
      static_cast<std::streamsize>(Result.words.size() * sizeof(uint32_t)));
  return Result && Out.flush() ? 0 : 1;
} catch (const std::exception &Failure) {
  std::cerr << "error: " << Failure.what() << "\n";
  return 1;
}
