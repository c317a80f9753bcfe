// The pass --structurize-cf. It lifts every region that has several blocks, and
// changes nothing if it fails.
//
// Lifting edits a region in place, so that promise takes some care. All
// branches are checked first. After that, a region can fail in two ways: its
// lanes may be in doubt, or one of its ops may not verify once it is nested.
// The regions for which either is possible are copied and lifted first, and are
// restored from the copies on a failure. Most regions need no copy.

#include "lift/NormalizeEdges.h"
#include "spirv-structurize/mlir/Passes.h"
#include "support/Limits.h"
#include "target/scf/LlvmBranches.h"
#include "target/scf/ScfSteps.h"
#include "target/spirv/lift/Lift.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace structurize {

#define GEN_PASS_DEF_STRUCTURIZECFPASS
#include "spirv-structurize/mlir/Passes.h.inc"

/// Returns the op for whose sake Body is left alone, or null. That is so if all
/// its branches are of the dialect of the op around it, as in a
/// spirv.mlir.loop, and are not just those of llvm that can be lifted.
static Operation *findReasonToSkip(Region &Body) {
  auto Branches = llvm::make_filter_range(
      Body, [](Block &B) { return !B.hasNoSuccessors(); });
  if (Branches.empty() || !llvm::all_of(Branches, [&](Block &B) {
        return B.back().getName().getDialectNamespace() ==
               Body.getParentOp()->getName().getDialectNamespace();
      }))
    return nullptr;
  return isa<LLVM::LLVMFuncOp>(Body.getParentOp()) ? findLlvmObstacle(Body)
                                                   : &Branches.begin()->back();
}

/// Returns whether Inst is known to stay valid if it is nested in an op of scf,
/// or if its own region is lifted. For other dialects only the verifier can
/// tell. The ops of affine, for one, restrict where their operands are defined.
static bool isFreelyNestable(Operation *Inst) {
  static constexpr StringRef NestableDialects[] = {
      "arith", "cf",     "complex", "func",   "index", "llvm",
      "math",  "memref", "scf",     "tensor", "ub",    "vector"};
  return llvm::is_contained(NestableDialects,
                            Inst->getName().getDialectNamespace());
}

static bool isSureToVerify(Region *Outer) {
  auto Check = [](Operation *Inst) {
    return mlir::WalkResult(mlir::success(isFreelyNestable(Inst)));
  };
  return isFreelyNestable(Outer->getParentOp()) &&
         !Outer->walk(Check).wasInterrupted();
}

static bool needsLifting(Region *Body) {
  return !Body->empty() && !Body->hasOneBlock() && !findReasonToSkip(*Body);
}

/// Fails with an error if some region has a branch that cannot be lifted, and
/// warns once for each reason to leave a region alone. It changes nothing.
static LogicalResult checkAllRegions(Operation *Root) {
  DenseSet<mlir::OperationName> Reported;
  auto Check = [&](Region *Body) -> mlir::WalkResult {
    if (needsLifting(Body))
      return checkCfBranches(*Body);
    if (Operation *Reason = findReasonToSkip(*Body);
        Reason && Reported.insert(Reason->getName()).second)
      mlir::emitWarning(Reason->getLoc())
          << "this '" << Reason->getName() << "' keeps its '"
          << Body->getParentOp()->getName()
          << "' from being lifted to scf; all such regions are left as they "
             "are";
    return mlir::success();
  };
  return mlir::failure(Root->walk(Check).wasInterrupted());
}

static LogicalResult liftWithInnerRegions(Region &Outer,
                                          const ScfOptions &Options) {
  // Inner regions are cleaned first, because an unreachable block in one may
  // use any value around it, even one that is about to be erased.
  Outer.walk([](Region *Body) {
    if (needsLifting(Body))
      eraseUnreachableBlocks(*Body);
  });
  auto Lift = [&](Region *Body) -> mlir::WalkResult {
    return needsLifting(Body) ? liftRegion(*Body, Options) : mlir::success();
  };
  return mlir::failure(
      Outer.walk<mlir::WalkOrder::PreOrder>(Lift).wasInterrupted());
}

/// Lifts the regions, and restores all of them if one is refused or does not
/// verify.
static LogicalResult liftWithRollback(ArrayRef<Region *> Regions,
                                      const ScfOptions &Options) {
  std::deque<Region> Originals;
  auto RollBack = [&] {
    for (auto [Changed, Original] : llvm::zip(Regions, Originals))
      Changed->takeBody(Original);
    return mlir::failure();
  };
  llvm::SetVector<Operation *> Parents;
  for (Region *Outer : Regions) {
    mlir::IRMapping Copies;
    Outer->cloneInto(&Originals.emplace_back(), Copies);
    if (failed(liftWithInnerRegions(*Outer, Options)))
      return RollBack();
    Parents.insert(Outer->getParentOp());
  }
  for (Operation *Parent : Parents)
    if (failed(mlir::verify(Parent))) {
      mlir::emitError(Parent->getLoc(),
                      "this would not be valid once lifted to scf");
      return RollBack();
    }
  return mlir::success();
}

static LogicalResult liftAllRegions(Operation *Root,
                                    const ScfOptions &Options) {
  if (failed(checkAllRegions(Root)))
    return mlir::failure();
  SmallVector<Region *> Infallible, Fallible;
  Root->walk<mlir::WalkOrder::PreOrder>([&](Region *Body) {
    if (!needsLifting(Body))
      return mlir::WalkResult::advance();
    bool IsInfallible =
        isSureToVerify(Body) && !containsSensitiveOp(*Body, Options.Callees);
    (IsInfallible ? Infallible : Fallible).push_back(Body);
    return mlir::WalkResult::skip();
  });
  return mlir::success(succeeded(liftWithRollback(Fallible, Options)) &&
                       llvm::all_of(Infallible, [&](Region *Outer) {
                         return succeeded(
                             liftWithInnerRegions(*Outer, Options));
                       }));
}

namespace {

struct StructurizeCf : impl::StructurizeCfPassBase<StructurizeCf> {
  using Base::Base;

  void runOnOperation() override {
    Operation *Root = getOperation();
    auto Exits = parseLoopExits(loopExits);
    if (!Exits || (maxDepth != 0 && maxDepth < MinScfDepth) ||
        maxDepth > limits::Nesting) {
      mlir::emitError(Root->getLoc(), "loop-exits is inside or after, and "
                                      "max-depth is from 4 to 1023");
      return signalPassFailure();
    }
    CalleeTable Callees(Root);
    ScfOptions Options{.MaxDepth = maxDepth,
                       .Exits = *Exits,
                       .GuessesLanes = guessLanes,
                       .AllowsIndexSwitch = indexSwitch,
                       .Copies = copyTensors ? TensorCopies::Allowed
                                             : TensorCopies::Forbidden,
                       .Callees = Callees};
    if (failed(liftAllRegions(Root, Options)))
      signalPassFailure();
  }
};

} // namespace
} // namespace structurize
