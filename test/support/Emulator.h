// A function as an emulator translates it: many registers, all of them live.

#ifndef STRUCTURIZE_TEST_EMULATOR_H
#define STRUCTURIZE_TEST_EMULATOR_H

#include "support/Program.h"

namespace structurize::test {

/// Each block computes one register from two, moves another, and goes on or
/// jumps anywhere. Once its fuel is spent a lane only goes on, and at the end
/// it stores a hash of all registers.
class Emulator {
public:
  /// Where the registers are. In SSA form, every join has a phi for each.
  enum class Held : uint8_t { InVariables, InPhis };

  Emulator(uint32_t Blocks, uint32_t Registers, uint32_t Seed);

  Words binary(Held Form) const;
  /// The same graph and arithmetic as LLVM's text, with variables.
  std::string asAmdgpuKernel() const;
  /// The first two words for each lane.
  std::vector<uint32_t> predict() const;

private:
  struct Block {
    /// Sum = 3 * Left + Right, and then Copy = Source.
    uint32_t Sum, Left, Right, Copy, Source;
    uint32_t JumpsTo;
  };
  class Writer;

  uint32_t Registers;
  std::vector<Block> Blocks;
};

} // namespace structurize::test

#endif
