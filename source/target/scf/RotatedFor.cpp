// Moves the body of a rotated loop into an scf.for.

#include "target/scf/RotatedFor.h"

namespace structurize {

/// MLIR 22 also calls tensor.extract and affine.apply speculatable, though they
/// can read out of bounds or divide by zero. So only some dialects are
/// believed.
bool isSafeToSpeculate(Operation &Inst) {
  return isLaneLocal(Inst) && isSpeculatable(&Inst) &&
         llvm::is_contained({"arith", "index", "llvm"},
                            Inst.getName().getDialectNamespace());
}

static bool hoistIfInvariant(Value V, scf::WhileOp Loop, unsigned Depth) {
  if (Loop.isDefinedOutsideOfLoop(V))
    return true;
  Operation *Inst = V.getDefiningOp();
  if (!Inst || Depth == 0 || !isSafeToSpeculate(*Inst) ||
      !llvm::all_of(Inst->getOperands(), [&](Value Operand) {
        return hoistIfInvariant(Operand, Loop, Depth - 1);
      }))
    return false;
  Inst->moveBefore(Loop);
  return true;
}

bool hoistIfInvariant(Value V, scf::WhileOp Loop) {
  constexpr unsigned MaxDepth = 4;
  return hoistIfInvariant(V, Loop, MaxDepth);
}

/// Returns whether control is sure to get past Inst, given that it gets past
/// the ops inside.
static bool alwaysCompletes(Operation *Inst) {
  if (isa<scf::WhileOp, cf::AssertOp, LLVM::Trap, LLVM::DebugTrap,
          LLVM::UBSanTrap>(Inst) ||
      Inst->getNumSuccessors() != 0)
    return false;
  if (isa<mlir::CallOpInterface>(Inst) || !Inst->isRegistered())
    return Inst->hasAttr("will_return") && Inst->hasAttr("no_unwind");
  return isa<mlir::MemoryEffectOpInterface>(Inst) ||
         Inst->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
         Inst->getName().getStringRef().starts_with("llvm.intr.");
}

bool alwaysReachesTest(scf::WhileOp Loop) {
  return !Loop.getBefore()
              .walk([](Operation *Inst) {
                return mlir::WalkResult(mlir::success(alwaysCompletes(Inst)));
              })
              .wasInterrupted();
}

void RotatedForBuilder::replaceLoop(const ForRange &Range,
                                    BlockArgument Counter,
                                    function_ref<Value(Value)> CounterOf) {
  scf::YieldOp Yield = Loop.getYieldOp();
  Glue.markErasableIfPure(Loop.getConditionOp().getCondition());
  SmallVector<BlockArgument> Carried;
  SmallVector<Value> Initial, Next;
  llvm::SmallDenseMap<Value, unsigned> ResultOf;
  auto Carry = [&](Value First, Value Later) {
    ResultOf.try_emplace(Later, Next.size());
    Initial.push_back(First);
    Next.push_back(Later);
  };
  for (auto [Argument, First, Later] : llvm::zip_equal(
           Loop.getBeforeArguments(), Loop.getInits(), Yield.getOperands())) {
    if (Argument == Counter) {
      Glue.markErasableIfPure(sourceOf(Later, Loop));
      continue;
    }
    Carried.push_back(Argument);
    Carry(First, sourceOf(Later, Loop));
  }
  // Any other value of the last iteration can leave only by being carried.
  auto Results =
      llvm::zip_equal(Loop.getResults(), Loop.getConditionOp().getArgs());
  for (auto [Result, Passed] : Results)
    if (!Result.use_empty() && !ResultOf.contains(Passed))
      Carry(Glue.unused(Passed.getType()), Passed);

  auto For = scf::ForOp::create(
      Builder, Loop.getLoc(), Range.Lower, Range.Upper, Range.Step, Initial,
      [](OpBuilder &, Location, Value, ValueRange) {}, Range.IsUnsigned);
  for (auto [Result, Passed] : Results)
    if (!Result.use_empty())
      Result.replaceAllUsesWith(For.getResult(ResultOf.at(Passed)));
  Yield->setOperands(Next);
  for (auto [Old, New] : llvm::zip(Carried, For.getRegionIterArgs()))
    Old.replaceAllUsesWith(New);
  Builder.setInsertionPointToStart(For.getBody());
  if (Counter)
    Counter.replaceAllUsesWith(CounterOf(For.getInductionVar()));
  moveLoopBody(Loop, For, Glue);
}

} // namespace structurize
