// Whether a module is well-formed: sound in all that the later stages rely on,
// whether or not its control flow is structured.

#ifndef STRUCTURIZE_SPIRV_CHECK_WELLFORMED_H
#define STRUCTURIZE_SPIRV_CHECK_WELLFORMED_H

#include "spirv/binary/Module.h"

namespace structurize {

/// An operand that its definition does not dominate.
struct StrayUse {
  const Instruction *User;
  /// The index of the operand's word in User.
  uint16_t Word;
  /// The instruction before which the value must be available. That is User or,
  /// for a phi, the terminator of the predecessor.
  const Instruction *At;
};

/// Checks what the stages after mending rely on: ids are defined, phis and
/// variables stand in their places, phis match their predecessors, definitions
/// dominate their uses, and branches test values of the right type. Merge
/// instructions are not looked at. If Strays is given, uses that their
/// definition does not dominate are appended to it instead of being errors.
Error checkWellFormed(const Module &M, std::vector<StrayUse> *Strays = nullptr);

/// For each unreachable block of F that is not well-formed, the message for its
/// first error.
std::vector<std::string> findUnreachableFaults(const Module &M,
                                               const Function &F);

} // namespace structurize

#endif
