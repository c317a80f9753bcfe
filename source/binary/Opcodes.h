// The few facts about opcodes that control flow depends on.

#ifndef STRUCTURIZE_BINARY_OPCODES_H
#define STRUCTURIZE_BINARY_OPCODES_H

#include "support/LLVM.h"

#include <spirv/unified1/spirv.hpp11>

namespace structurize {

using spv::Op;

// By number, because the oldest headers that we build with lack them.
constexpr auto OpTypeUntypedPointer = static_cast<Op>(4417);
constexpr auto OpUntypedVariable = static_cast<Op>(4418);
constexpr auto OpTypeCooperativeMatrix = static_cast<Op>(4456);
constexpr auto OpAbort = static_cast<Op>(5121);
constexpr auto OpMemberDecorateId = static_cast<Op>(5127);
constexpr auto OpLoopControl = static_cast<Op>(5887);
constexpr uint32_t MaximallyReconvergesMode = 6023;
constexpr uint32_t FastMathDefaultMode = 6028;
constexpr auto FpgaLoopControls = static_cast<spv::Capability>(5888);
constexpr auto FloatControls2 = static_cast<spv::Capability>(6029);
constexpr auto DotProductInput4x8Bit = static_cast<spv::Capability>(6017);
constexpr auto DotProductFloat16AccFloat32 = static_cast<spv::Capability>(6912);
constexpr auto DotProductFloat16AccFloat16 = static_cast<spv::Capability>(6913);

/// Instruction numbers in the debug information sets.
enum class DebugOp : uint8_t {
  None = 0,
  Scope = 23,
  NoScope = 24,
  Declare = 28,
  Value = 29,
  FunctionDefinition = 101,
  Line = 103,
  NoLine = 104,
};

inline uint32_t firstWord(Op Opcode, size_t Size) {
  return static_cast<uint32_t>(Size) << 16 | static_cast<uint32_t>(Opcode);
}
inline void appendInstruction(std::vector<uint32_t> &Into, Op Opcode,
                              ArrayRef<uint32_t> Operands) {
  Into.push_back(firstWord(Opcode, Operands.size() + 1));
  llvm::append_range(Into, Operands);
}
inline size_t sizeIn(uint32_t FirstWord) { return FirstWord >> 16; }
inline Op opcodeIn(uint32_t FirstWord) {
  return static_cast<Op>(FirstWord & 0xFFFF);
}

inline bool isBranch(Op Opcode) {
  return Opcode == Op::OpBranch || Opcode == Op::OpBranchConditional ||
         Opcode == Op::OpSwitch;
}
inline bool isMerge(Op Opcode) {
  return Opcode == Op::OpSelectionMerge || Opcode == Op::OpLoopMerge;
}
/// Also true of the loop control that stands in for a merge instruction.
inline bool declaresConstruct(Op Opcode) {
  return isMerge(Opcode) || Opcode == OpLoopControl;
}
inline bool isLineMarker(Op Opcode) {
  return Opcode == Op::OpLine || Opcode == Op::OpNoLine;
}
inline bool isVariable(Op Opcode) {
  return Opcode == Op::OpVariable || Opcode == OpUntypedVariable;
}
inline bool isDecoration(Op Opcode) {
  return Opcode == Op::OpDecorate || Opcode == Op::OpDecorateId ||
         Opcode == Op::OpDecorateString;
}
bool isTerminator(Op Opcode);
/// Whether its section comes before that of the types (section 2.4).
bool precedesTypes(Op Opcode);

/// The specification's name, without "Op".
StringRef opcodeName(Op Opcode);

} // namespace structurize

#endif
