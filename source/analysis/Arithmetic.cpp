// Folds SPIR-V's scalar arithmetic, and turns conditions into comparisons.

#include "analysis/Arithmetic.h"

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

static std::optional<APInt> evaluateBinary(Op Opcode, const APInt &A,
                                           const APInt &B) {
  auto Truth = [](bool Holds) { return APInt(1, Holds ? 1 : 0); };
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
    return Truth(A == B);
  case Op::OpINotEqual:
  case Op::OpLogicalNotEqual:
    return Truth(A != B);
  case Op::OpULessThan:
    return Truth(A.ult(B));
  case Op::OpULessThanEqual:
    return Truth(A.ule(B));
  case Op::OpUGreaterThan:
    return Truth(A.ugt(B));
  case Op::OpUGreaterThanEqual:
    return Truth(A.uge(B));
  case Op::OpSLessThan:
    return Truth(A.slt(B));
  case Op::OpSLessThanEqual:
    return Truth(A.sle(B));
  case Op::OpSGreaterThan:
    return Truth(A.sgt(B));
  case Op::OpSGreaterThanEqual:
    return Truth(A.sge(B));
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
    return evaluateBinary(Opcode, A, B);
  }
}

std::optional<APInt> evaluate(Op Opcode, ArrayRef<APInt> Operands,
                              unsigned ResultWidth) {
  std::optional<APInt> Result = evaluateAnyWidth(Opcode, Operands, ResultWidth);
  return Result && Result->getBitWidth() == ResultWidth ? Result : std::nullopt;
}

bool isSameValue(Value A, Value B) {
  return A == B || (A.getType() == B.getType() && constantOf(A) &&
                    constantOf(A) == constantOf(B));
}

Op oppositeOf(Op RealComparison) {
  using enum spv::Op;
  static constexpr std::pair<Op, Op> Opposites[] = {
      {OpFOrdEqual, OpFUnordNotEqual},
      {OpFOrdNotEqual, OpFUnordEqual},
      {OpFOrdLessThan, OpFUnordGreaterThanEqual},
      {OpFOrdLessThanEqual, OpFUnordGreaterThan},
      {OpFOrdGreaterThan, OpFUnordLessThanEqual},
      {OpFOrdGreaterThanEqual, OpFUnordLessThan}};
  for (auto [Ordered, Unordered] : Opposites)
    if (RealComparison == Ordered || RealComparison == Unordered)
      return RealComparison == Ordered ? Unordered : Ordered;
  llvm_unreachable("not a comparison of floats");
}

namespace {

struct Relatives {
  Op Own;
  Op Negated;
  Op Swapped;
};

} // namespace

static const Relatives *relativesOf(Op Predicate) {
  using enum spv::Op;
  static constexpr Relatives Table[] = {
      {OpIEqual, OpINotEqual, OpIEqual},
      {OpINotEqual, OpIEqual, OpINotEqual},
      {OpULessThan, OpUGreaterThanEqual, OpUGreaterThan},
      {OpULessThanEqual, OpUGreaterThan, OpUGreaterThanEqual},
      {OpUGreaterThan, OpULessThanEqual, OpULessThan},
      {OpUGreaterThanEqual, OpULessThan, OpULessThanEqual},
      {OpSLessThan, OpSGreaterThanEqual, OpSGreaterThan},
      {OpSLessThanEqual, OpSGreaterThan, OpSGreaterThanEqual},
      {OpSGreaterThan, OpSLessThanEqual, OpSLessThan},
      {OpSGreaterThanEqual, OpSLessThan, OpSLessThanEqual}};
  const Relatives *Found = llvm::find_if(
      Table, [&](const Relatives &Row) { return Row.Own == Predicate; });
  return Found == std::end(Table) ? nullptr : Found;
}

std::optional<Comparison> Comparison::of(Value Condition, bool Truth) {
  Operation *Test = Condition.getDefiningOp();
  for (; Test && opcodeOf(Test) == Op::OpLogicalNot && isScalarArithmetic(Test);
       Test = Test->getOperand(0).getDefiningOp())
    Truth = !Truth;
  const Relatives *Row = Test ? relativesOf(opcodeOf(Test)) : nullptr;
  if (!Row || !isScalarArithmetic(Test) || Test->getNumOperands() != 2)
    return std::nullopt;
  return Comparison{Truth ? Row->Own : Row->Negated, Test->getOperand(0),
                    Test->getOperand(1)};
}

Comparison Comparison::swapped() const {
  return {relativesOf(Predicate)->Swapped, Right, Left};
}

} // namespace structurize
