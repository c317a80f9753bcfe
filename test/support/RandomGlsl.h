// Generates random GLSL and HLSL compute shaders from a seed, so that the tool
// is tested on what real compilers make of nested source code.

#ifndef STRUCTURIZE_TEST_RANDOMGLSL_H
#define STRUCTURIZE_TEST_RANDOMGLSL_H

#include <cstdint>
#include <string>

namespace structurize::test {

/// Whether the shader has ballots, and whether their results enter its hash.
enum class Ballots : uint8_t { None, Unused, Hashed };

/// A compute shader that always ends, and that gives the passes much to do:
/// local variables, short loops, and early exits under conditions that are
/// often constant. Each lane leaves a hash of its path in the buffer.
std::string randomGlsl(uint32_t Seed, Ballots Votes = Ballots::None);

/// The same shader in two languages.
struct ShaderPair {
  std::string Glsl;
  std::string Hlsl;
};

/// A shader like that of randomGlsl(), without ballots. Each lane writes to one
/// of two words, which leads LLVM to make phis and selects of pointers.
ShaderPair randomShaderPair(uint32_t Seed);

} // namespace structurize::test

#endif
