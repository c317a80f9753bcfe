// Finds the instructions on which the validator would only repeat a verdict.
//
// Its verdict on a load, say, depends on the load's words and on how the
// operands are defined. On arithmetic it depends on less: of an operand that
// the function computes, only the type counts. So this is value numbering in
// which arithmetic forgets which values it is given. The first instruction of
// each number is the representative of the others, and takes over their users:
//
//     %a = OpLoad %int %x              %a = OpLoad %int %x
//     %b = OpIAdd %int %a %one         %b = OpIAdd %int %a %one
//     %c = OpLoad %int %x        =>
//     %d = OpIAdd %int %b %one
//     %e = OpFAdd %int %c %d           %e = OpFAdd %int %a %b     still invalid
//
// A representative has the opcode, the types and the constants of those that it
// stands for, so a rule that looks at the definition of an operand finds the
// same. A rule that looks at all users of a value finds more, never fewer. Some
// rules depend on the entry points that reach a function, so each function is
// numbered alone. A result that has a decoration is never a repeat, nor a
// representative, and neither is an opcode that Repeats.cpp does not list.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_REPEATS_H
#define STRUCTURIZE_SPIRV_VALIDATE_REPEATS_H

#include "spirv/validate/FlatLayout.h"

namespace structurize {

class Repeats {
public:
  /// Finds none.
  Repeats() = default;
  /// Neither Exempt, which may be null, nor its operands count as repeats.
  Repeats(const Module &M, const FlatLayout &Layout, const Instruction *Exempt,
          unsigned Threads);

  /// The earlier instruction that I repeats, or null.
  const Instruction *representative(const Instruction &I) const {
    if (Representatives.empty() || Representatives[&I - First] == 0)
      return nullptr;
    return First + Representatives[&I - First];
  }

private:
  class Numbering;

  const Instruction *First = nullptr;
  /// For each instruction, the index of its representative, or zero.
  std::vector<uint32_t> Representatives;
};

} // namespace structurize

#endif
