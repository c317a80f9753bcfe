// Seeded random shaders.

#ifndef STRUCTURIZE_TEST_RANDOMGLSL_H
#define STRUCTURIZE_TEST_RANDOMGLSL_H

#include <cstdint>
#include <string>

namespace structurize::test {

enum class Ballots : uint8_t { None, Unused, Hashed };

/// A compute shader that ends, and that gives the passes much to do: local
/// variables, short loops, and early exits under conditions that are often
/// constant. Each lane leaves a hash of its path in the buffer.
std::string randomGlsl(uint32_t Seed, Ballots Votes = Ballots::None);

/// Such a shader in both languages. Its lanes write to several words each,
/// which makes LLVM choose between pointers.
struct ShaderPair {
  std::string Glsl;
  std::string Hlsl;
};
ShaderPair randomShaderPair(uint32_t Seed);

} // namespace structurize::test

#endif
