// Views ops as SPIR-V instructions, whichever dialect they belong to.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_INSTRUCTIONS_H
#define STRUCTURIZE_TARGET_SPIRV_IR_INSTRUCTIONS_H

#include "spirv/binary/Opcodes.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

// An InstOp is normally named for its opcode. These names record what the
// opcode alone does not tell, and are part of the MLIR text.

/// An instruction of a debug information set.
constexpr llvm::StringLiteral DebugInfoName = "DebugInfo";
/// A call or an extended instruction that gives a lane values from other lanes.
constexpr llvm::StringLiteral ExchangeName = "Exchange";
/// An instruction of a non-semantic set other than debug information.
constexpr llvm::StringLiteral NonSemanticName = "NonSemantic";

/// Creates the spirv dialect's op for scalar arithmetic. Returns null, and
/// creates nothing, if the dialect has no op for this opcode and these types.
Operation *createNativeScalar(OpBuilder &Builder, Location At, Op Opcode,
                              Type Result, ValueRange Operands);

/// Returns the opcode of an op that this project reads or writes as an
/// instruction, and OpNop for any other op.
Op opcodeOf(Operation *Inst);
DebugOp debugOpOf(Operation *Inst);

/// Whether Inst is arithmetic on scalar integers or booleans.
bool isScalarArithmetic(Operation *Inst);

/// Whether Inst tests two integers for equality or inequality. This knows the
/// arith dialect's comparison too.
bool isEqualityTest(Operation *Inst);

/// Returns how many instructions a VerbatimOp holds, and 1 for any other op.
size_t countInstructions(Operation *Inst);

/// Like opcodeOf, but also finds, by their names, the opcodes of the spirv
/// dialect's other ops, which only IR from another tool has. Extended
/// instructions and spirv.mlir ops give OpNop, and unknown ops Op::Max.
Op nearestOpcode(Operation *Inst);

bool isNonSemantic(Operation *Inst);

/// Whether Inst stands for something that is defined outside functions, such as
/// a constant. No instruction is written for it in the function.
bool isGlobal(Operation *Inst);

/// Returns the bits of V if it is a scalar integer or boolean constant.
std::optional<APInt> constantOf(Value V);

/// Creates an instruction whose operands are all values: an op of the spirv
/// dialect if one fits, or else an InstOp.
Value createInstruction(OpBuilder &Builder, Location At, Op Opcode, Type Result,
                        ValueRange Operands);

/// Moves the ops that must be in a function's first block, such as variables,
/// from its former first block to the end of Entry, before the terminator.
void hoistEntryInstructions(Block &From, Block &Entry);

} // namespace structurize

#endif
