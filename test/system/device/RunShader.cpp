// run-shader FILE COUNT: runs a compute shader as support/Device.h does, and
// prints the first COUNT words of its buffer. docs/tutorial.md uses it.

#include "support/Device.h"

#include <charconv>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>

namespace structurize::test {

/// Checks only that the file starts as a module does. The driver trusts the
/// rest, so the module must be valid.
static std::vector<uint32_t> readModule(const std::string &Path) {
  constexpr uint32_t Magic = 0x07230203;
  std::ifstream File(Path, std::ios::binary);
  if (!File)
    throw std::runtime_error("cannot open " + Path);
  std::vector<uint32_t> Words;
  for (uint32_t Word = 0;
       File.read(reinterpret_cast<char *>(&Word), sizeof(Word));)
    Words.push_back(Word);
  if (Words.empty() || Words.front() != Magic)
    throw std::runtime_error(Path + " is not a SPIR-V binary");
  return Words;
}

static size_t parseCount(const std::string &Text) {
  size_t Count = 0;
  const char *End = Text.data() + Text.size();
  if (std::from_chars(Text.data(), End, Count).ptr != End || Count == 0 ||
      Count > BufferWords)
    throw std::runtime_error("COUNT must be from 1 to " +
                             std::to_string(BufferWords));
  return Count;
}

} // namespace structurize::test

int main(int ArgumentCount, char **Arguments) {
  using namespace structurize::test;
  if (ArgumentCount != 3) {
    std::cerr << "usage: run-shader FILE COUNT\n";
    return 1;
  }
  try {
    size_t Count = parseCount(Arguments[2]);
    std::vector<uint32_t> Buffer = execute(readModule(Arguments[1]));
    for (size_t I = 0; I != Count; ++I)
      std::cout << Buffer[I] << (I + 1 == Count ? '\n' : ' ');
  } catch (const std::exception &Error) {
    std::cerr << "error: " << Error.what() << '\n';
    return 1;
  }
  return std::cout.flush() ? 0 : 1;
}
