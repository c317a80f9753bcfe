// Raises a rotated loop whose step s is not known until it runs:
//
//      i = a                            for i = a to max(n, a + 1)
//      do { body(i); i += s nsw }  =>       step max(s, 1) { body(i) }
//      while (i < n)
//
// That is plainly right if s is positive. If it is not, and the first test
// fails, both run once. If that test holds, the loop is undefined: a negative
// step would make the counter wrap, and a step of zero would make a loop run
// for ever that has promised to make progress.

#include "target/scf/Attributes.h"
#include "target/scf/RotatedFor.h"

namespace structurize {

/// Returns whether it is undefined for the loop to run for ever. To LLVM, a
/// loop also makes progress by a call, or by a volatile or atomic access.
static bool mustEnd(scf::WhileOp Loop) {
  auto Annotation =
      Loop->getAttrOfType<LLVM::LoopAnnotationAttr>(LoopAnnotationName);
  if (!Annotation || !Annotation.getMustProgress() ||
      !Annotation.getMustProgress().getValue())
    return false;
  auto IsPlain = [](Operation *Inst) {
    auto IsPlainAccess = [](auto Access) {
      return Access && !Access.getVolatile_() &&
             Access.getOrdering() == LLVM::AtomicOrdering::not_atomic;
    };
    return mlir::WalkResult(mlir::success(
        Inst->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
        isMemoryEffectFree(Inst) ||
        IsPlainAccess(dyn_cast<LLVM::LoadOp>(Inst)) ||
        IsPlainAccess(dyn_cast<LLVM::StoreOp>(Inst))));
  };
  return !Loop->walk(IsPlain).wasInterrupted();
}

static void replaceStridedLoop(scf::WhileOp Loop,
                               const IntegerComparison &Stays,
                               BlockArgument Counter, Value Step,
                               GlueOps &Glue) {
  RotatedForBuilder For(Loop, Glue);
  Value Start = Loop.getInits()[Counter.getArgNumber()];
  bool IsUnsigned = Stays.isUnsigned();
  Value Zero = For.constant(Start.getType(), 0);
  Value One = For.constant(Start.getType(), 1);
  Value End = For.add(Stays.Right, Stays.holdsIfEqual() ? 1 : 0);
  Value Positive = For.maximum(Step, One, IsUnsigned);
  // The step of an scf.for has to be positive even as a signed number.
  bool IsStepSmall = !IsUnsigned || knownBitsOf(Step).isNonNegative();
  if (std::optional<APInt> First = constantValueOf(Start);
      IsStepSmall && First && First->isNonNegative() &&
      !First->isMaxSignedValue())
    return For.replaceLoop({Start,
                            For.maximum(End, For.add(Start, 1), IsUnsigned),
                            Positive, IsUnsigned},
                           Counter, [](Value Induction) { return Induction; });
  // Otherwise the number after the start might wrap, so this counts from zero.
  Value Distance = For.maximum(
      For.create<arith::SubIOp>(For.maximum(End, Start, IsUnsigned), Start),
      One,
      /*IsUnsigned=*/true);
  if (IsStepSmall)
    return For.replaceLoop({Zero, Distance, Positive, /*IsUnsigned=*/true},
                           Counter, [&](Value Induction) {
                             return For.create<arith::AddIOp>(Induction, Start);
                           });
  Value Count =
      For.add(For.create<arith::DivUIOp>(For.add(Distance, -1), Positive), 1);
  For.replaceLoop({Zero, Count, One, /*IsUnsigned=*/true}, {}, {});
}

bool raiseStridedLoop(scf::WhileOp Loop, const IntegerComparison &Stays,
                      GlueOps &Glue) {
  auto Sum = Stays.Left.getDefiningOp<LLVM::AddOp>();
  bool IsUnsigned = Stays.isUnsigned();
  if (!Sum || !Sum.getType().isInteger() || !Stays.isLess() ||
      !(IsUnsigned ? Sum.hasNoUnsignedWrap() : Sum.hasNoSignedWrap()))
    return false;
  for (auto [Counter, Next] : llvm::zip_equal(
           Loop.getBeforeArguments(), Loop.getYieldOp().getOperands())) {
    if (sourceOf(Next, Loop) != Sum ||
        !llvm::is_contained(Sum->getOperands(), Counter))
      continue;
    Value Step = Sum.getLhs() == Counter ? Sum.getRhs() : Sum.getLhs();
    if (!hoistIfInvariant(Step, Loop) || !hoistIfInvariant(Stays.Right, Loop) ||
        !alwaysReachesTest(Loop) || !mustEnd(Loop))
      return false;
    replaceStridedLoop(Loop, Stays, Counter, Step, Glue);
    return true;
  }
  return false;
}

} // namespace structurize
