// Whether the driver can judge a result.

#ifndef STRUCTURIZE_TEST_SOUNDDRIVER_H
#define STRUCTURIZE_TEST_SOUNDDRIVER_H

#include "support/Compilers.h"
#include "support/Device.h"

namespace structurize::test {

/// Whether the driver is free of a bug that would make correct results look
/// wrong: Debian 12's lavapipe (22.3) lets a loop change the values of lanes
/// that have left it. The probe is a shader that this tool does not touch.
inline bool driverIsSound() {
  static const bool Sound = [] {
    std::vector<uint32_t> Buffer = execute(compileGlsl(R"(#version 460
      layout(local_size_x = 32) in;
      layout(binding = 0) buffer B { uint words[]; };
      void main() {
        uint next, i = gl_GlobalInvocationID.x;
        for (;; i += 2) {
          next = i + 1;
          if (next % 5 == 0) break;
          i = next + 1;
          if (i % 7 == 0) break;
        }
        words[gl_GlobalInvocationID.x] = next * 100 + i;
      })"));
    return llvm::all_of(llvm::seq(32U), [&](uint32_t Lane) {
      uint32_t First = Lane;
      while ((First + 1) % 5 != 0 && (First + 2) % 7 != 0)
        First += 4;
      uint32_t Last = (First + 1) % 5 == 0 ? First : First + 2;
      return Buffer[Lane] == (First + 1) * 100 + Last;
    });
  }();
  return Sound;
}

inline constexpr const char *UnsoundDriver =
    "the driver miscompiles loops; use the pinned lavapipe";

} // namespace structurize::test

#endif
