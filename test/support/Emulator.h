// Generates the kind of function that a console emulator's shader translator
// emits: many guest registers, all live across an irreducible graph. It tests
// how lifting carries many values at once.

#ifndef STRUCTURIZE_TEST_EMULATOR_H
#define STRUCTURIZE_TEST_EMULATOR_H

#include "support/Program.h"

namespace structurize::test {

/// Each block computes one register from two others and copies another. Then it
/// either goes on to the next block or, if the computed value is a multiple of
/// three, jumps to a random one. After a fixed number of blocks a lane stops
/// jumping, so that it ends. It then stores a hash of all registers.
class Emulator {
public:
  /// Where the registers are. In SSA form, every join has a phi for each.
  enum class Storage : uint8_t { InVariables, InPhis };

  Emulator(uint32_t Blocks, uint32_t Registers, uint32_t Seed);

  Words binary(Storage Form) const;
  /// The same graph and arithmetic as LLVM IR, with the registers in allocas.
  std::string asAmdgpuKernel() const;
  /// The expected start of the buffer, which has two words for each lane.
  std::vector<uint32_t> predict() const;

private:
  struct GuestBlock {
    /// Sum = 3 * Left + Right, and then Copy = Source.
    uint32_t Sum, Left, Right, Copy, Source;
    uint32_t JumpsTo;
  };
  class AssemblyWriter;

  uint32_t Registers;
  std::vector<GuestBlock> Blocks;
};

} // namespace structurize::test

#endif
