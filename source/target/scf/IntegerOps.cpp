// Matches the integer ops of arith and llvm.

#include "target/scf/IntegerOps.h"

#include "mlir/IR/Matchers.h"

namespace structurize {

unsigned widthOf(Type T) {
  return T.isInteger() ? T.getIntOrFloatBitWidth()
                       : mlir::IndexType::kInternalStorageBitWidth;
}

std::optional<APInt> constantValueOf(Value V) {
  APInt Number;
  if (!V.getType().isIntOrIndex() ||
      !mlir::matchPattern(V, mlir::m_ConstantInt(&Number)))
    return std::nullopt;
  // The attribute of an llvm.mlir.constant may have another type than the op.
  return Number.sextOrTrunc(widthOf(V.getType()));
}

IntegerComparison IntegerComparison::mirrored() const {
  constexpr std::pair<Predicate, Predicate> Pairs[] = {
      {Predicate::slt, Predicate::sgt},
      {Predicate::sle, Predicate::sge},
      {Predicate::ult, Predicate::ugt},
      {Predicate::ule, Predicate::uge}};
  for (auto [Less, Greater] : Pairs)
    if (Kind == Less || Kind == Greater)
      return {Kind == Less ? Greater : Less, Right, Left};
  return {Kind, Right, Left};
}

bool IntegerComparison::isUnsigned() const {
  using enum arith::CmpIPredicate;
  return llvm::is_contained({ult, ule, ugt, uge}, Kind);
}

bool IntegerComparison::holdsIfEqual() const {
  using enum arith::CmpIPredicate;
  return llvm::is_contained({eq, sle, ule, sge, uge}, Kind);
}

bool IntegerComparison::isLess() const {
  using enum arith::CmpIPredicate;
  return llvm::is_contained({slt, ult, sle, ule}, Kind);
}

static std::optional<IntegerComparison> matchPlainComparison(Value V) {
  if (auto Test = V.getDefiningOp<arith::CmpIOp>())
    return {{Test.getPredicate(), Test.getLhs(), Test.getRhs()}};
  if (auto Test = V.getDefiningOp<LLVM::ICmpOp>())
    return {{*arith::symbolizeCmpIPredicate(stringifyEnum(Test.getPredicate())),
             Test.getLhs(), Test.getRhs()}};
  return std::nullopt;
}

std::optional<IntegerComparison> matchComparison(Value V) {
  Operation *Inst = V.getDefiningOp();
  if (!isa_and_nonnull<arith::XOrIOp, LLVM::XOrOp>(Inst) ||
      !mlir::matchPattern(Inst->getOperand(1), mlir::m_One()))
    return matchPlainComparison(V);
  std::optional<IntegerComparison> Negated =
      matchPlainComparison(Inst->getOperand(0));
  return Negated ? std::optional(Negated->inverted()) : std::nullopt;
}

/// LLVM writes every constant offset from a pointer in bytes. Only one that
/// stays within its object is known not to wrap, at whatever width.
static std::optional<ConstantOffset> matchByteOffset(LLVM::GEPOp Address) {
  if (!Address.getElemType().isInteger(8) || Address.getIndices().size() != 1 ||
      !bitEnumContainsAll(Address.getNoWrapFlags(),
                          LLVM::GEPNoWrapFlags::inbounds))
    return std::nullopt;
  std::optional<APInt> Bytes =
      Address.getDynamicIndices().empty()
          ? cast<mlir::IntegerAttr>(Address.getIndices()[0]).getValue()
          : constantValueOf(Address.getDynamicIndices()[0]);
  // An address may have as few as 16 bits, to which the offset is truncated.
  if (!Bytes || Bytes->isZero() || !Bytes->isSignedIntN(16))
    return std::nullopt;
  return {{Address.getBase(), Bytes->sextOrTrunc(widthOf(Address.getType())),
           /*NoSignedWrap=*/false, /*NoUnsignedWrap=*/true}};
}

std::optional<ConstantOffset> matchConstantOffset(Value V) {
  Operation *Inst = V.getDefiningOp();
  if (auto Address = dyn_cast_or_null<LLVM::GEPOp>(Inst))
    return matchByteOffset(Address);
  bool IsAdd = isa_and_nonnull<arith::AddIOp, LLVM::AddOp>(Inst);
  if (!IsAdd && !isa_and_nonnull<arith::SubIOp, LLVM::SubOp>(Inst))
    return std::nullopt;
  Value Base = Inst->getOperand(0), Other = Inst->getOperand(1);
  if (IsAdd && !constantValueOf(Other))
    std::swap(Base, Other);
  std::optional<APInt> Constant = constantValueOf(Other);
  if (!Constant || Constant->isZero() || Constant->isMinSignedValue() ||
      (V.getType().isIndex() && !Constant->abs().isSignedIntN(32)))
    return std::nullopt;
  auto WithFlags = [&](auto Flags) {
    // To an unsigned flag, a negative constant is a huge step the other way.
    return ConstantOffset{Base, IsAdd ? *Constant : -*Constant,
                          Flags.hasNoSignedWrap(),
                          Flags.hasNoUnsignedWrap() && !Constant->isNegative()};
  };
  if (auto Flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(Inst))
    return WithFlags(Flags);
  return WithFlags(cast<LLVM::IntegerOverflowFlagsInterface>(Inst));
}

template <typename... OpTypes> static Value operandIfDefinedBy(Value V) {
  return isa_and_nonnull<OpTypes...>(V.getDefiningOp())
             ? V.getDefiningOp()->getOperand(0)
             : Value();
}

Value matchTruncation(Value V) {
  return operandIfDefinedBy<arith::TruncIOp, LLVM::TruncOp>(V);
}
Value matchZeroExtension(Value V) {
  return operandIfDefinedBy<arith::ExtUIOp, LLVM::ZExtOp>(V);
}
Value matchSignExtension(Value V) {
  return operandIfDefinedBy<arith::ExtSIOp, LLVM::SExtOp>(V);
}

static llvm::KnownBits knownBitsOf(Value V, unsigned Depth) {
  using llvm::KnownBits;
  unsigned Width = widthOf(V.getType());
  if (std::optional<APInt> Constant = constantValueOf(V))
    return KnownBits::makeConstant(*Constant);
  Operation *Inst = V.getDefiningOp();
  if (!Inst || Depth == 0 || !V.getType().isIntOrIndex())
    return {Width};
  auto Operand = [&](unsigned Number) {
    return knownBitsOf(Inst->getOperand(Number), Depth - 1);
  };
  if (isa<arith::AndIOp, LLVM::AndOp>(Inst))
    return Operand(0) & Operand(1);
  if (isa<arith::AddIOp, LLVM::AddOp>(Inst))
    return KnownBits::add(Operand(0), Operand(1));
  if (isa<arith::SubIOp, LLVM::SubOp>(Inst))
    return KnownBits::sub(Operand(0), Operand(1));
  if (isa<arith::MulIOp, LLVM::MulOp>(Inst))
    return KnownBits::mul(Operand(0), Operand(1));
  if (isa<arith::ShLIOp, LLVM::ShlOp>(Inst))
    return KnownBits::shl(Operand(0), Operand(1));
  if (isa<arith::SelectOp, LLVM::SelectOp>(Inst))
    return Operand(1).intersectWith(Operand(2));
  if (matchZeroExtension(V) || matchTruncation(V))
    return Operand(0).zextOrTrunc(Width);
  if (matchSignExtension(V))
    return Operand(0).sext(Width);
  if (auto If = dyn_cast<scf::IfOp>(Inst)) {
    unsigned Number = cast<mlir::OpResult>(V).getResultNumber();
    return knownBitsOf(If.thenYield().getOperand(Number), Depth - 1)
        .intersectWith(
            knownBitsOf(If.elseYield().getOperand(Number), Depth - 1));
  }
  return {Width};
}

llvm::KnownBits knownBitsOf(Value V) {
  constexpr unsigned MaxDepth = 6;
  return knownBitsOf(V, MaxDepth);
}

} // namespace structurize
