// Whether a module is sound apart from its structure.

#ifndef STRUCTURIZE_CHECK_WELLFORMED_H
#define STRUCTURIZE_CHECK_WELLFORMED_H

#include "binary/Module.h"

namespace structurize {

/// An operand that its definition does not dominate.
struct StrayUse {
  const Instruction *User;
  uint16_t Word;
  /// Where the value must be available; for a phi, another block's end.
  const Instruction *At;
};

/// Checks what the stages after mending rely on: ids are defined, phis and
/// variables stand in their places, phis match their predecessors, definitions
/// dominate their uses, and branches test values of the right type. Merge
/// instructions are not looked at. Given Strays, it lists those uses there and
/// lets them pass.
Error checkWellFormed(const Module &M, std::vector<StrayUse> *Strays = nullptr);

/// What that says of each block of F that nothing reaches, if it has a fault.
std::vector<std::string> findUnreachableFaults(const Module &M,
                                               const Function &F);

} // namespace structurize

#endif
