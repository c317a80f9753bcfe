// Generates random shaders whose result shows which lanes ran each wave
// operation together. Each comes as GLSL and as HLSL. glslang keeps the
// source's structure, so the GLSL gives the expected result for the HLSL, which
// goes through LLVM and this tool.

#ifndef STRUCTURIZE_TEST_RANDOMWAVES_H
#define STRUCTURIZE_TEST_RANDOMWAVES_H

#include "support/RandomGlsl.h"

namespace structurize::test {

/// A compute shader that always ends, with wave operations in loops, before
/// breaks, continues and returns, and in switches, calls and waterfall loops.
ShaderPair randomWaveShaderPair(uint32_t Seed);

/// Wraps statements in the same shader. They can read the lane's number `id`,
/// update the result `s`, and use SUM, MIN, MAX, COUNT, ANY and FIRST.
ShaderPair waveShaderPair(const std::string &Body,
                          const std::string &Functions = "");

} // namespace structurize::test

#endif
