// Ops as SPIR-V instructions, whichever dialect they belong to.

#ifndef STRUCTURIZE_IR_INSTRUCTIONS_H
#define STRUCTURIZE_IR_INSTRUCTIONS_H

#include "binary/Opcodes.h"
#include "ir/MLIR.h"

namespace structurize {

/// Marks an InstOp of a debug information set.
constexpr llvm::StringLiteral DebugInfoName = "DebugInfo";
/// Marks a call, or an instruction of an extended set, that is an exchange.
constexpr llvm::StringLiteral ExchangeName = "Exchange";
/// Marks an InstOp of a non-semantic set other than debug information.
constexpr llvm::StringLiteral NonSemanticName = "NonSemantic";

/// The spirv dialect's own op for scalar arithmetic, or null if it has none for
/// this opcode and these types.
Operation *createNativeScalar(OpBuilder &Builder, Location At, Op Opcode,
                              Type Result, ValueRange Operands);

/// OpNop for an op that is not one that we read or write as an instruction.
Op opcodeOf(Operation *Inst);
DebugOp debugOpOf(Operation *Inst);

/// Whether Inst is arithmetic on scalar integers or booleans.
bool isScalarArithmetic(Operation *Inst);

/// Whether Inst asks if two integers are equal, or differ. It may be of arith.
bool isEqualityTest(Operation *Inst);

/// One, except for a VerbatimOp.
size_t countInstructions(Operation *Inst);

/// Like opcodeOf, but also for the ops that only a host makes. OpMax if
/// unknown.
Op nearestOpcode(Operation *Inst);

bool isNonSemantic(Operation *Inst);

/// Whether Inst stands for something that is defined outside functions.
bool isGlobal(Operation *Inst);

/// The bits of a scalar integer or boolean constant.
std::optional<APInt> constantOf(Value V);

/// An instruction whose operands are all values.
Value createInstruction(OpBuilder &Builder, Location At, Op Opcode, Type Result,
                        ValueRange Operands);

/// Moves to the first block what has to stay there.
void hoistEntryInstructions(Block &From, Block &Entry);

} // namespace structurize

#endif
