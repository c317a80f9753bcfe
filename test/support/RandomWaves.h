// Seeded random shaders whose result tells which lanes ran what together.

#ifndef STRUCTURIZE_TEST_RANDOMWAVES_H
#define STRUCTURIZE_TEST_RANDOMWAVES_H

#include "support/RandomGlsl.h"

namespace structurize::test {

/// A compute shader that ends, with wave operations in loops, on break paths,
/// before continues and returns, in switches, calls and waterfall loops.
ShaderPair randomWaveShaderPair(uint32_t Seed);

/// The same frame round other statements. They have the lane's number in `id`,
/// change `s`, and may use SUM, MIN, MAX, COUNT, ANY and FIRST.
ShaderPair waveShaderPair(const std::string &Body,
                          const std::string &Functions = "");

} // namespace structurize::test

#endif
