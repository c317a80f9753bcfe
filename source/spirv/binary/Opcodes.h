// The encoding of an instruction's first word, and the families of opcodes that
// control flow and the layout of a module depend on.

#ifndef STRUCTURIZE_SPIRV_BINARY_OPCODES_H
#define STRUCTURIZE_SPIRV_BINARY_OPCODES_H

#include "support/LLVM.h"

#include <spirv/unified1/spirv.hpp11>

namespace structurize {

using spv::Op;

// These are given by number, because the oldest SPIRV-Headers that we build
// with have no enumerators for them.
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

/// The numbers of the extended instructions that we look at in the sets of
/// debug information.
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

/// An instruction's first word holds its size in words and its opcode.
inline uint32_t firstWord(Op Opcode, size_t Size) {
  return static_cast<uint32_t>(Size) << 16 | static_cast<uint32_t>(Opcode);
}
inline void appendInstruction(std::vector<uint32_t> &Into, Op Opcode,
                              ArrayRef<uint32_t> Operands) {
  Into.push_back(firstWord(Opcode, Operands.size() + 1));
  llvm::append_range(Into, Operands);
}
/// Appends a literal string, with its terminating zero.
void appendString(SmallVectorImpl<uint32_t> &Into, StringRef Text);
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
/// True of the merge instructions, and of OpLoopControlINTEL, which gives the
/// controls of a loop that has no merge instruction.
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
/// Whether the instruction belongs to a section of the module that comes before
/// the types (section 2.4 of the specification).
bool precedesTypes(Op Opcode);

/// The specification's name, without "Op".
StringRef opcodeName(Op Opcode);

// The next three go by the opcode's name, so they also cover extensions that
// are newer than the headers we build with. The look-up makes them slow.

/// Whether this is one of the OpType... instructions.
bool declaresType(Op Opcode);
/// Whether this is one of the OpConstant... instructions. Specialization
/// constants are not among them.
bool declaresConstant(Op Opcode);
/// Whether the opcode is named for cooperative matrices or vectors.
bool isCooperative(Op Opcode);

} // namespace structurize

#endif
