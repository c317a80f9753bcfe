// Writes modules that have many functions or entry points.

#ifndef STRUCTURIZE_TEST_CALLINGMODULE_H
#define STRUCTURIZE_TEST_CALLINGMODULE_H

#include "spirv/binary/Tools.h"

namespace structurize::test {

/// Function N is %fN. Its code can use the float %x, the boolean %test, the
/// scope %subgroup, and the variables %word (Private), %coord (FragCoord),
/// %pushA and %pushB.
struct CallingModule {
  struct Routine {
    std::vector<uint32_t> Callees;
    /// Assembly for the start of the function, in which @ stands for N. It may
    /// end in another block than it starts in.
    std::string Code;
    /// Whether it has a float as a parameter, which an entry point may not.
    bool TakesFloat = false;
  };
  struct EntryPoint {
    uint32_t Function = 0;
    std::string Name;
    bool IsFragment = false;
    std::string Interface = "%word";
  };

  /// Each function calls the next, and the first is the entry point.
  static CallingModule chain(uint32_t Length, StringRef Code = "");
  /// Each function is an entry point, and calls one more that all share.
  static CallingModule kernels(uint32_t Count, StringRef Code = "");

  Words binary() const;

  std::vector<Routine> Routines;
  std::vector<EntryPoint> EntryPoints;
};

/// Code for a CallingModule: a loop with a branch in it, and no merges.
constexpr StringRef BareLoopCode = R"(OpBranch %head@
  %head@ = OpLabel %old@ = OpLoad %float %word
  %low@ = OpFOrdLessThan %bool %old@ %x OpBranchConditional %low@ %body@ %end@
  %body@ = OpLabel %new@ = OpFAdd %float %old@ %x OpStore %word %new@
  OpBranchConditional %test %skip@ %latch@
  %skip@ = OpLabel OpStore %word %x OpBranch %latch@
  %latch@ = OpLabel OpBranch %head@
  %end@ = OpLabel)";

} // namespace structurize::test

#endif
