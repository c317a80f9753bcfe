// Constant folding for SPIR-V's scalar integer and boolean instructions.

#include "passes/analysis/Arithmetic.h"

namespace structurize {

static std::optional<APInt> divide(Op Opcode, const APInt &A, const APInt &B) {
  bool IsSigned = Opcode != Op::OpUDiv && Opcode != Op::OpUMod;
  if (B.isZero() || (IsSigned && A.isMinSignedValue() && B.isAllOnes()))
    return std::nullopt;
  // Vulkan leaves the remainders of negative numbers undefined.
  if ((Opcode == Op::OpSRem || Opcode == Op::OpSMod) &&
      (A.isNegative() || B.isNegative()))
    return std::nullopt;
  if (Opcode == Op::OpSDiv)
    return A.sdiv(B);
  return Opcode == Op::OpUDiv ? A.udiv(B) : A.urem(B);
}

static std::optional<APInt> evaluateSameWidth(Op Opcode, const APInt &A,
                                              const APInt &B) {
  auto AsBoolean = [](bool Holds) { return APInt(1, Holds ? 1 : 0); };
  switch (Opcode) {
  case Op::OpIAdd:
    return A + B;
  case Op::OpISub:
    return A - B;
  case Op::OpIMul:
    return A * B;
  case Op::OpUDiv:
  case Op::OpSDiv:
  case Op::OpUMod:
  case Op::OpSRem:
  case Op::OpSMod:
    return divide(Opcode, A, B);
  case Op::OpBitwiseAnd:
  case Op::OpLogicalAnd:
    return A & B;
  case Op::OpBitwiseOr:
  case Op::OpLogicalOr:
    return A | B;
  case Op::OpBitwiseXor:
    return A ^ B;
  case Op::OpIEqual:
  case Op::OpLogicalEqual:
    return AsBoolean(A == B);
  case Op::OpINotEqual:
  case Op::OpLogicalNotEqual:
    return AsBoolean(A != B);
  case Op::OpULessThan:
    return AsBoolean(A.ult(B));
  case Op::OpULessThanEqual:
    return AsBoolean(A.ule(B));
  case Op::OpUGreaterThan:
    return AsBoolean(A.ugt(B));
  case Op::OpUGreaterThanEqual:
    return AsBoolean(A.uge(B));
  case Op::OpSLessThan:
    return AsBoolean(A.slt(B));
  case Op::OpSLessThanEqual:
    return AsBoolean(A.sle(B));
  case Op::OpSGreaterThan:
    return AsBoolean(A.sgt(B));
  case Op::OpSGreaterThanEqual:
    return AsBoolean(A.sge(B));
  default:
    return std::nullopt;
  }
}

static std::optional<APInt>
evaluateAnyWidth(Op Opcode, ArrayRef<APInt> Operands, unsigned ResultWidth) {
  const APInt &A = Operands.front();
  const APInt &B = Operands.back();
  switch (Opcode) {
  case Op::OpSNegate:
    return -A;
  case Op::OpNot:
  case Op::OpLogicalNot:
    return ~A;
  case Op::OpBitcast:
    return A;
  case Op::OpUConvert:
    return A.zextOrTrunc(ResultWidth);
  case Op::OpSConvert:
    return A.sextOrTrunc(ResultWidth);
  case Op::OpShiftLeftLogical:
  case Op::OpShiftRightLogical:
  case Op::OpShiftRightArithmetic:
    if (B.uge(A.getBitWidth()))
      return std::nullopt;
    if (Opcode == Op::OpShiftLeftLogical)
      return A.shl(B);
    return Opcode == Op::OpShiftRightLogical ? A.lshr(B) : A.ashr(B);
  default:
    if (A.getBitWidth() != B.getBitWidth())
      return std::nullopt;
    return evaluateSameWidth(Opcode, A, B);
  }
}

std::optional<APInt> evaluate(Op Opcode, ArrayRef<APInt> Operands,
                              unsigned ResultWidth) {
  assert(!Operands.empty() && "expected an operand");
  std::optional<APInt> Result = evaluateAnyWidth(Opcode, Operands, ResultWidth);
  return Result && Result->getBitWidth() == ResultWidth ? Result : std::nullopt;
}

} // namespace structurize
