// How large a sample the random and exhaustive tests take.
//
// By default they take a quarter of their cases, so that the suite is quick
// enough to run after every change. With STRUCTURIZE_FULL_TESTS=1, which
// `./dev test --all` sets, they take them all. The small sample is a subset of
// the full one, so a case that fails in it also fails in the full run.
//
// This header uses only the standard library, as the engine's tests do.

#ifndef STRUCTURIZE_TEST_EFFORT_H
#define STRUCTURIZE_TEST_EFFORT_H

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace structurize::test {

/// The default run takes one case in this many.
constexpr uint32_t SamplingRatio = 4;

/// Whether the environment asks for every case.
inline bool runsFullTests() {
  static const bool IsFull = [] {
    const char *Value = std::getenv("STRUCTURIZE_FULL_TESTS");
    return Value != nullptr && std::string_view(Value) == "1";
  }();
  return IsFull;
}

/// How many seeds to try, for a test that tries FullSize in the full run. It
/// rounds up, so that no sample is empty. It can also scale a bound on a count
/// over those seeds.
inline uint32_t sampleSize(uint32_t FullSize) {
  return runsFullTests() ? FullSize
                         : (FullSize + SamplingRatio - 1) / SamplingRatio;
}

/// Whether to try the case with this index. This is for an enumeration whose
/// first cases are all alike, so that a prefix would be a poor sample. The
/// index is hashed, because a fixed stride could fall into step with the
/// enumeration. Index 0 is always in the sample.
inline bool isSampled(uint64_t Index) {
  // Fibonacci hashing: the multiplier is 2^32 divided by the golden ratio.
  auto Hash = static_cast<uint32_t>(Index * 0x9E3779B9U);
  return runsFullTests() || Hash <= UINT32_MAX / SamplingRatio;
}

} // namespace structurize::test

#endif
