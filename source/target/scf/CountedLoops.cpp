// What top-tested and rotated loops have in common on their way to scf.for.

#include "target/scf/CountedLoops.h"

#include "target/scf/Attributes.h"
#include "target/scf/ScfSteps.h"

#include "mlir/Interfaces/CallInterfaces.h"

namespace structurize {

/// It is not enough that the op has no memory effect, since MLIR says that of
/// gpu.subgroup_broadcast too. So it also has to be of a dialect whose ops
/// never involve other lanes.
bool isLaneLocal(Operation &Inst) {
  static constexpr StringRef LaneLocalDialects[] = {
      "affine", "arith",  "complex", "index", "llvm",
      "math",   "memref", "tensor",  "ub",    "vector"};
  return Inst.getNumRegions() == 0 && isMemoryEffectFree(&Inst) &&
         !isa<mlir::CallOpInterface, LLVM::CallIntrinsicOp, LLVM::InlineAsmOp,
              LLVM::FreezeOp>(Inst) &&
         llvm::is_contained(LaneLocalDialects,
                            Inst.getName().getDialectNamespace());
}

Value sourceOf(Value V, scf::WhileOp Loop) {
  auto Argument = dyn_cast<BlockArgument>(V);
  return Argument && Argument.getOwner() == Loop.getAfterBody()
             ? Loop.getConditionOp().getArgs()[Argument.getArgNumber()]
             : V;
}

std::optional<ConstantOffset> stepOf(BlockArgument Counter, scf::WhileOp Loop) {
  if (!Counter || Counter.getOwner() != Loop.getBeforeBody())
    return std::nullopt;
  std::optional<ConstantOffset> Step = matchConstantOffset(
      sourceOf(Loop.getYieldOp().getOperand(Counter.getArgNumber()), Loop));
  return Step && sourceOf(Step->Base, Loop) == Counter ? Step : std::nullopt;
}

bool leavesRoomForStep(const IntegerComparison &Test, const APInt &Step) {
  // The value ends up at most this far past the bound. For `i < n` with a step
  // of 3, that is n + 2.
  APInt Overshoot = Step.abs() - (Test.holdsIfEqual() ? 0 : 1);
  if (Overshoot.isZero())
    return true;
  Type T = Test.Right.getType();
  if (!T.isInteger() && !constantValueOf(Test.Right))
    return false;
  llvm::KnownBits Bound = knownBitsOf(Test.Right);
  unsigned Wide = Bound.getBitWidth() + 2;
  APInt Last = Test.isUnsigned()
                   ? (Test.isLess() ? Bound.getMaxValue() : Bound.getMinValue())
                         .zext(Wide)
                   : (Test.isLess() ? Bound.getSignedMaxValue()
                                    : Bound.getSignedMinValue())
                         .sext(Wide);
  Last += Test.isLess() ? Overshoot.zext(Wide) : -Overshoot.zext(Wide);
  // An index may have only 32 bits.
  unsigned Width = T.isIndex() ? 32 : Bound.getBitWidth();
  return Test.isUnsigned() ? Last.isIntN(Width) : Last.isSignedIntN(Width);
}

/// MLIR 22 computes a constant trip count in the counter's own width, and
/// wrongly folds the loop away if Upper - Lower reads as negative. A bound that
/// is unknown here may become a constant later, so the lower one must not be
/// negative, unless both are constants.
bool hasSafeSpan(Value Lower, Value Upper) {
  std::optional<APInt> LowerBits = constantValueOf(Lower);
  std::optional<APInt> UpperBits = constantValueOf(Upper);
  if (!LowerBits)
    return Lower.getType().isInteger() && knownBitsOf(Lower).isNonNegative();
  bool Overflows = false;
  return !LowerBits->isNegative() ||
         (UpperBits &&
          !UpperBits->ssub_ov(*LowerBits, Overflows).isNegative() &&
          !Overflows);
}

void moveLoopBody(scf::WhileOp Loop, scf::ForOp For, GlueOps &Glue) {
  copyAttributes(Loop, For);
  scf::ConditionOp Condition = Loop.getConditionOp();
  for (auto [Old, New] :
       llvm::zip_equal(Loop.getAfterArguments(), Condition.getArgs()))
    Old.replaceAllUsesWith(New);
  Condition.erase();
  for (Block *Part : {Loop.getBeforeBody(), Loop.getAfterBody()})
    For.getBody()->getOperations().splice(For.getBody()->end(),
                                          Part->getOperations());
  Glue.eraseConstruct(Loop);
}

/// An scf.for frees stack memory after each iteration, while an scf.while does
/// not. So a loop that allocates any has to stay as it is.
static DenseSet<Operation *> findOpsAroundStackAllocations(Region &Body) {
  DenseSet<Operation *> Around;
  Body.walk([&](mlir::MemoryEffectOpInterface Inst) {
    SmallVector<mlir::MemoryEffects::EffectInstance> Effects;
    Inst.getEffectsOnResource(
        mlir::SideEffects::AutomaticAllocationScopeResource::get(), Effects);
    for (Operation *Parent = Effects.empty() ? nullptr : Inst->getParentOp();
         Parent && Around.insert(Parent).second;)
      Parent = Parent->getParentOp();
  });
  return Around;
}

void raiseCountedLoops(GlueOps &Glue) {
  SmallVector<scf::WhileOp> Loops = Glue.constructs<scf::WhileOp>();
  llvm::erase_if(Loops, [](scf::WhileOp Loop) {
    return !matchComparison(Loop.getConditionOp().getCondition());
  });
  if (Loops.empty())
    return;
  DenseSet<Operation *> Allocating = findOpsAroundStackAllocations(Glue.Body);
  llvm::erase_if(Loops,
                 [&](scf::WhileOp Loop) { return Allocating.contains(Loop); });
  for (scf::WhileOp Loop : Loops) {
    // A loop whose ops have no effects fits both forms. The one for a test at
    // the top would have to repeat the first region, so it comes second if that
    // is the whole body.
    auto First = raiseTopTestedLoop, Second = raiseRotatedLoop;
    if (llvm::hasSingleElement(*Loop.getAfterBody()))
      std::swap(First, Second);
    if (!First(Loop, Glue))
      Second(Loop, Glue);
  }
}

} // namespace structurize
