// Integer ranges come from MLIR's range inference. Floats get a range only if
// they are built from constants and converted integers by adding, subtracting
// and multiplying. Their bounds are rounded outwards, so they hold for any
// rounding and for fused operations too.
//
// For example, if the integer i is in [0, 9], then `float(i) * 0.5` is in
// [0.0, 4.5], and so `float(i) * 0.5 < 5.0` is true.

#include "passes/analysis/Ranges.h"

#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"

namespace structurize {

IntegerRange narrowRange(const IntegerRange &Range, const IntegerRange &Limit) {
  auto IsEmpty = [](const IntegerRange &R) {
    return R.umin().ugt(R.umax()) || R.smin().sgt(R.smax());
  };
  IntegerRange Common = Range.intersection(Limit);
  if (IsEmpty(Common))
    return Range;
  Common =
      Common
          .intersection(
              IntegerRange::fromUnsigned(Common.umin(), Common.umax()))
          .intersection(IntegerRange::fromSigned(Common.smin(), Common.smax()));
  return IsEmpty(Common) ? Range : Common;
}

IntegerRange shiftRange(const IntegerRange &Range, const APInt &Offset) {
  IntegerRange Shifted = IntegerRange::maxRange(Offset.getBitWidth());
  for (const auto &[From, To] :
       {std::pair(Range.umin() + Offset, Range.umax() + Offset),
        std::pair(Range.smin() + Offset, Range.smax() + Offset)}) {
    if (From.ule(To))
      Shifted = narrowRange(Shifted, IntegerRange::fromUnsigned(From, To));
    if (From.sle(To))
      Shifted = narrowRange(Shifted, IntegerRange::fromSigned(From, To));
  }
  return Shifted;
}

IntegerRange excludeFromRange(const IntegerRange &Range,
                              const APInt &Excluded) {
  auto OneIfExcluded = [&](const APInt &End) {
    return End == Excluded ? 1 : 0;
  };
  return narrowRange(Range, {Range.umin() + OneIfExcluded(Range.umin()),
                             Range.umax() - OneIfExcluded(Range.umax()),
                             Range.smin() + OneIfExcluded(Range.smin()),
                             Range.smax() - OneIfExcluded(Range.smax())});
}

static IntegerRange rangeOfSum(Term Sum, RangeLookup RangeOfOperand) {
  using namespace mlir::intrange;
  IntegerRange Total = IntegerRange::constant(APInt::getZero(Sum->Width));
  for (auto [Part, Factor] : llvm::zip(Sum->Operands, Sum->Factors)) {
    IntegerRange Scaled =
        inferMul({RangeOfOperand(Part), IntegerRange::constant(Factor.abs())});
    Total = Factor.isNegative() ? inferSub({Total, Scaled})
                                : inferAdd({Total, Scaled});
  }
  return shiftRange(Total, Sum->Bits);
}

IntegerRange inferRange(Term Integer, RangeLookup RangeOfOperand) {
  using namespace mlir::intrange;
  using enum spv::Op;
  IntegerRange FullRange = IntegerRange::maxRange(Integer->Width);
  if (Integer->Kind == TermKind::Sum)
    return rangeOfSum(Integer, RangeOfOperand);
  if (Integer->Operands.empty() || Integer->Operands[0]->Width == 0)
    return FullRange;
  if (Integer->is(OpUConvert) || Integer->is(OpSConvert)) {
    IntegerRange From = RangeOfOperand(Integer->Operands[0]);
    return Integer->Width < Integer->Operands[0]->Width
               ? truncRange(From, Integer->Width)
           : Integer->is(OpUConvert) ? extUIRange(From, Integer->Width)
                                     : extSIRange(From, Integer->Width);
  }
  // What follows takes two operands, or the two arms of a select.
  ArrayRef<Term> LastTwo = ArrayRef(Integer->Operands).take_back(2);
  if (LastTwo.size() != 2 || LastTwo[0]->Width != Integer->Width ||
      LastTwo[1]->Width != Integer->Width)
    return FullRange;
  std::array Ranges{RangeOfOperand(LastTwo[0]), RangeOfOperand(LastTwo[1])};
  switch (Integer->Kind) {
  case TermKind::UMin:
    return inferMinU(Ranges);
  case TermKind::UMax:
    return inferMaxU(Ranges);
  case TermKind::SMin:
    return inferMinS(Ranges);
  case TermKind::SMax:
    return inferMaxS(Ranges);
  default:
    break;
  }
  bool IsValidShift = Ranges[1].umax().ult(Integer->Width);
  switch (Integer->Opcode) {
  case OpSelect:
    return Ranges[0].rangeUnion(Ranges[1]);
  case OpIMul:
    return inferMul(Ranges);
  case OpUDiv:
    return inferDivU(Ranges);
  case OpSDiv:
    return inferDivS(Ranges);
  case OpUMod:
    return inferRemU(Ranges);
  case OpBitwiseAnd:
    return inferAnd(Ranges);
  case OpBitwiseOr:
    return inferOr(Ranges);
  case OpShiftRightLogical:
    return IsValidShift ? inferShrU(Ranges) : FullRange;
  case OpShiftRightArithmetic:
    return IsValidShift ? inferShrS(Ranges) : FullRange;
  default:
    return FullRange;
  }
}

namespace {
/// Both bounds are zero or normal, so a value stays in the range even if a
/// driver flushes denormals to zero.
struct FloatRange {
  llvm::APFloat Low;
  llvm::APFloat High;
};
} // namespace

static std::optional<FloatRange> makeFloatRange(const llvm::APFloat &Low,
                                                const llvm::APFloat &High) {
  if ((Low.isZero() || Low.isNormal()) && (High.isZero() || High.isNormal()))
    return FloatRange{Low, High};
  return std::nullopt;
}

/// A sum, a difference and a product take their extremes where each operand is
/// at one of its bounds, so it is enough to try those four pairs.
static std::optional<FloatRange>
combineFloatRanges(Op Opcode, const FloatRange &Left, const FloatRange &Right) {
  auto Bound = [&](llvm::RoundingMode Towards, auto Choose) {
    std::optional<llvm::APFloat> Extreme;
    for (const llvm::APFloat &B : {Right.Low, Right.High})
      for (llvm::APFloat A : {Left.Low, Left.High}) {
        if (Opcode == Op::OpFMul)
          A.multiply(B, Towards);
        else
          A.add(Opcode == Op::OpFSub ? -B : B, Towards);
        Extreme = Extreme ? Choose(*Extreme, A) : A;
      }
    return *Extreme;
  };
  return makeFloatRange(
      Bound(llvm::RoundingMode::TowardNegative, llvm::minimum),
      Bound(llvm::RoundingMode::TowardPositive, llvm::maximum));
}

static std::optional<FloatRange>
rangeOfFloat(Term Float, RangeLookup RangeOfInteger, unsigned Depth = 0) {
  using enum spv::Op;
  constexpr unsigned MaxDepth = 5;
  auto ResultType = dyn_cast_or_null<mlir::FloatType>(Float->NonIntegerType);
  if (!ResultType || Depth == MaxDepth)
    return std::nullopt;
  if (Float->Kind == TermKind::FloatConstant) {
    llvm::APFloat Exact(ResultType.getFloatSemantics(), Float->Bits);
    return makeFloatRange(Exact, Exact);
  }
  if ((Float->is(OpConvertUToF) || Float->is(OpConvertSToF)) &&
      Float->Operands.size() == 1 && Float->Operands[0]->Width != 0) {
    bool IsSigned = Float->is(OpConvertSToF);
    IntegerRange From = RangeOfInteger(Float->Operands[0]);
    llvm::APFloat Low(ResultType.getFloatSemantics());
    llvm::APFloat High = Low;
    Low.convertFromAPInt(IsSigned ? From.smin() : From.umin(), IsSigned,
                         llvm::RoundingMode::TowardNegative);
    High.convertFromAPInt(IsSigned ? From.smax() : From.umax(), IsSigned,
                          llvm::RoundingMode::TowardPositive);
    return makeFloatRange(Low, High);
  }
  if (!(Float->is(OpFAdd) || Float->is(OpFSub) || Float->is(OpFMul)) ||
      Float->Operands.size() != 2 ||
      Float->Operands[0]->NonIntegerType != ResultType ||
      Float->Operands[1]->NonIntegerType != ResultType)
    return std::nullopt;
  auto Left = rangeOfFloat(Float->Operands[0], RangeOfInteger, Depth + 1);
  auto Right = rangeOfFloat(Float->Operands[1], RangeOfInteger, Depth + 1);
  return Left && Right ? combineFloatRanges(Float->Opcode, *Left, *Right)
                       : std::nullopt;
}

std::optional<bool> decideFloatComparison(Term Comparison,
                                          RangeLookup RangeOfInteger) {
  auto Left = rangeOfFloat(Comparison->Operands[0], RangeOfInteger);
  auto Right = rangeOfFloat(Comparison->Operands[1], RangeOfInteger);
  if (!Left || !Right ||
      Comparison->Operands[0]->NonIntegerType !=
          Comparison->Operands[1]->NonIntegerType)
    return std::nullopt;
  bool MayBeLess = Left->Low < Right->High;
  bool MayBeGreater = Left->High > Right->Low;
  bool MayBeEqual = Left->Low <= Right->High && Left->High >= Right->Low;
  unsigned Possible = (MayBeLess ? PredicateTraits::Less : 0) |
                      (MayBeEqual ? PredicateTraits::Equal : 0) |
                      (MayBeGreater ? PredicateTraits::Greater : 0);
  // No range holds a NaN, so the operands are always ordered.
  unsigned HoldsFor = predicateTraits(Comparison->Opcode).HoldsFor;
  bool MayHold = (Possible & HoldsFor) != 0;
  bool MayFail = (Possible & ~HoldsFor) != 0;
  return MayHold && MayFail ? std::nullopt : std::optional(MayHold);
}

} // namespace structurize
