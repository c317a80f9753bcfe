// Integers use MLIR's inference. The bounds of a float are rounded outwards.

#include "analysis/Ranges.h"

#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"

namespace structurize {

IntegerRange narrowed(const IntegerRange &Own, const IntegerRange &To) {
  auto IsEmpty = [](const IntegerRange &R) {
    return R.umin().ugt(R.umax()) || R.smin().sgt(R.smax());
  };
  IntegerRange Both = Own.intersection(To);
  if (IsEmpty(Both))
    return Own;
  Both = Both.intersection(IntegerRange::fromUnsigned(Both.umin(), Both.umax()))
             .intersection(IntegerRange::fromSigned(Both.smin(), Both.smax()));
  return IsEmpty(Both) ? Own : Both;
}

IntegerRange shifted(const IntegerRange &Own, const APInt &By) {
  IntegerRange Moved = IntegerRange::maxRange(By.getBitWidth());
  for (const auto &[From, To] : {std::pair(Own.umin() + By, Own.umax() + By),
                                 std::pair(Own.smin() + By, Own.smax() + By)}) {
    if (From.ule(To))
      Moved = narrowed(Moved, IntegerRange::fromUnsigned(From, To));
    if (From.sle(To))
      Moved = narrowed(Moved, IntegerRange::fromSigned(From, To));
  }
  return Moved;
}

IntegerRange without(const IntegerRange &Own, const APInt &Excluded) {
  auto Step = [&](const APInt &End) { return End == Excluded ? 1 : 0; };
  return narrowed(
      Own, {Own.umin() + Step(Own.umin()), Own.umax() - Step(Own.umax()),
            Own.smin() + Step(Own.smin()), Own.smax() - Step(Own.smax())});
}

static IntegerRange rangeOfSum(Term Sum, RangeOf OfOperand) {
  using namespace mlir::intrange;
  IntegerRange Own = IntegerRange::constant(APInt::getZero(Sum->Width));
  for (auto [Part, Factor] : llvm::zip(Sum->Operands, Sum->Factors)) {
    IntegerRange Scaled =
        inferMul({OfOperand(Part), IntegerRange::constant(Factor.abs())});
    Own =
        Factor.isNegative() ? inferSub({Own, Scaled}) : inferAdd({Own, Scaled});
  }
  return shifted(Own, Sum->Bits);
}

IntegerRange inferRange(Term Of, RangeOf OfOperand) {
  using namespace mlir::intrange;
  using enum spv::Op;
  IntegerRange Any = IntegerRange::maxRange(Of->Width);
  if (Of->Is == TermNode::Kind::Sum)
    return rangeOfSum(Of, OfOperand);
  if (Of->Operands.empty() || Of->Operands[0]->Width == 0)
    return Any;
  if (Of->is(OpUConvert) || Of->is(OpSConvert)) {
    IntegerRange From = OfOperand(Of->Operands[0]);
    return Of->Width < Of->Operands[0]->Width ? truncRange(From, Of->Width)
           : Of->is(OpUConvert)               ? extUIRange(From, Of->Width)
                                              : extSIRange(From, Of->Width);
  }
  ArrayRef<Term> Last = ArrayRef(Of->Operands).take_back(2);
  if (Last.size() != 2 || Last[0]->Width != Of->Width ||
      Last[1]->Width != Of->Width)
    return Any;
  std::array Both{OfOperand(Last[0]), OfOperand(Last[1])};
  switch (Of->Is) {
  case TermNode::Kind::UMin:
    return inferMinU(Both);
  case TermNode::Kind::UMax:
    return inferMaxU(Both);
  case TermNode::Kind::SMin:
    return inferMinS(Both);
  case TermNode::Kind::SMax:
    return inferMaxS(Both);
  default:
    break;
  }
  bool IsShort = Both[1].umax().ult(Of->Width);
  switch (Of->Opcode) {
  case OpSelect:
    return Both[0].rangeUnion(Both[1]);
  case OpIMul:
    return inferMul(Both);
  case OpUDiv:
    return inferDivU(Both);
  case OpSDiv:
    return inferDivS(Both);
  case OpUMod:
    return inferRemU(Both);
  case OpBitwiseAnd:
    return inferAnd(Both);
  case OpBitwiseOr:
    return inferOr(Both);
  case OpShiftRightLogical:
    return IsShort ? inferShrU(Both) : Any;
  case OpShiftRightArithmetic:
    return IsShort ? inferShrS(Both) : Any;
  default:
    return Any;
  }
}

namespace {
/// Both bounds are zero or normal, so flushing a denormal stays inside.
struct RealRange {
  llvm::APFloat Low;
  llvm::APFloat High;
};
} // namespace

static std::optional<RealRange> between(const llvm::APFloat &Low,
                                        const llvm::APFloat &High) {
  if ((Low.isZero() || Low.isNormal()) && (High.isZero() || High.isNormal()))
    return RealRange{Low, High};
  return std::nullopt;
}

/// The results at the four corners bound a sum, a difference and a product.
static std::optional<RealRange> combineReals(Op Opcode, const RealRange &Left,
                                             const RealRange &Right) {
  auto Bound = [&](llvm::RoundingMode Towards, auto Choose) {
    std::optional<llvm::APFloat> Best;
    for (const llvm::APFloat &B : {Right.Low, Right.High})
      for (llvm::APFloat A : {Left.Low, Left.High}) {
        if (Opcode == Op::OpFMul)
          A.multiply(B, Towards);
        else
          A.add(Opcode == Op::OpFSub ? -B : B, Towards);
        Best = Best ? Choose(*Best, A) : A;
      }
    return *Best;
  };
  return between(Bound(llvm::RoundingMode::TowardNegative, llvm::minimum),
                 Bound(llvm::RoundingMode::TowardPositive, llvm::maximum));
}

static std::optional<RealRange> rangeOfReal(Term Of, RangeOf OfInteger,
                                            unsigned Depth = 0) {
  using enum spv::Op;
  constexpr unsigned Deepest = 5;
  auto Own = dyn_cast_or_null<mlir::FloatType>(Of->Other);
  if (!Own || Depth == Deepest)
    return std::nullopt;
  if (Of->Is == TermNode::Kind::Real) {
    llvm::APFloat Exact(Own.getFloatSemantics(), Of->Bits);
    return between(Exact, Exact);
  }
  if ((Of->is(OpConvertUToF) || Of->is(OpConvertSToF)) &&
      Of->Operands.size() == 1 && Of->Operands[0]->Width != 0) {
    bool IsSigned = Of->is(OpConvertSToF);
    IntegerRange From = OfInteger(Of->Operands[0]);
    llvm::APFloat Low(Own.getFloatSemantics());
    llvm::APFloat High = Low;
    Low.convertFromAPInt(IsSigned ? From.smin() : From.umin(), IsSigned,
                         llvm::RoundingMode::TowardNegative);
    High.convertFromAPInt(IsSigned ? From.smax() : From.umax(), IsSigned,
                          llvm::RoundingMode::TowardPositive);
    return between(Low, High);
  }
  if (!(Of->is(OpFAdd) || Of->is(OpFSub) || Of->is(OpFMul)) ||
      Of->Operands.size() != 2 || Of->Operands[0]->Other != Own ||
      Of->Operands[1]->Other != Own)
    return std::nullopt;
  auto Left = rangeOfReal(Of->Operands[0], OfInteger, Depth + 1);
  auto Right = rangeOfReal(Of->Operands[1], OfInteger, Depth + 1);
  return Left && Right ? combineReals(Of->Opcode, *Left, *Right) : std::nullopt;
}

std::optional<bool> decideReals(Term Comparison, RangeOf OfInteger) {
  auto Left = rangeOfReal(Comparison->Operands[0], OfInteger);
  auto Right = rangeOfReal(Comparison->Operands[1], OfInteger);
  if (!Left || !Right ||
      Comparison->Operands[0]->Other != Comparison->Operands[1]->Other)
    return std::nullopt;
  bool MayBeLess = Left->Low < Right->High;
  bool MayBeMore = Left->High > Right->Low;
  bool MayBeEqual = Left->Low <= Right->High && Left->High >= Right->Low;
  bool TakesLess = !Comparison->is(Op::OpFOrdEqual);
  bool TakesMore = Comparison->is(Op::OpFOrdNotEqual);
  bool TakesEqual = !TakesMore && !Comparison->is(Op::OpFOrdLessThan);
  auto MayGive = [&](bool Truth) {
    return (MayBeLess && TakesLess == Truth) ||
           (MayBeMore && TakesMore == Truth) ||
           (MayBeEqual && TakesEqual == Truth);
  };
  return MayGive(true) && MayGive(false) ? std::nullopt
                                         : std::optional(MayGive(true));
}

} // namespace structurize
