// The pass: lifts every region that has several blocks, or changes nothing.

#include "lift/Lift.h"
#include "scf/Steps.h"
#include "spirv-structurize/mlir/Passes.h"
#include "support/Limits.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace structurize {

#define GEN_PASS_DEF_STRUCTURIZECFPASS
#include "spirv-structurize/mlir/Passes.h.inc"

/// Such as the body of an llvm.func or a spirv.mlir.loop.
static bool hasOwnBranches(Region &Body) {
  auto Branches = llvm::make_filter_range(
      Body, [](Block &Own) { return !Own.hasNoSuccessors(); });
  return !Branches.empty() && llvm::all_of(Branches, [&](Block &Own) {
    return Own.back().getName().getDialectNamespace() ==
           Body.getParentOp()->getName().getDialectNamespace();
  });
}

/// Only its verifier knows whether any other op may be nested, or may have its
/// region changed. The ops of affine, for one, ask where their operands stand.
static bool mayStandAnywhere(Operation *Inst) {
  return llvm::is_contained({"arith", "cf", "complex", "func", "index", "math",
                             "memref", "scf", "tensor", "ub", "vector"},
                            Inst->getName().getDialectNamespace());
}

static bool isSureToVerify(Region *Outer) {
  auto Check = [](Operation *Inst) {
    return mlir::WalkResult(mlir::success(mayStandAnywhere(Inst)));
  };
  return mayStandAnywhere(Outer->getParentOp()) &&
         !Outer->walk(Check).wasInterrupted();
}

static bool needsLifting(Region *Body) {
  return !Body->empty() && !Body->hasOneBlock() && !hasOwnBranches(*Body);
}

/// Says what cannot be lifted, and what is left alone.
static LogicalResult checkNest(Operation *Root) {
  bool HasWarned = false;
  auto Check = [&](Region *Body) -> mlir::WalkResult {
    if (needsLifting(Body))
      return checkCfBranches(*Body);
    if (hasOwnBranches(*Body) && !std::exchange(HasWarned, true))
      mlir::emitWarning(Body->getLoc())
          << "'" << Body->getParentOp()->getName()
          << "' has branches of its own dialect, and none of cf; all such "
             "regions are left as they are";
    return mlir::success();
  };
  return mlir::failure(Root->walk(Check).wasInterrupted());
}

static LogicalResult liftNest(Region &Outer, const ScfOptions &Options) {
  // Inner ones first: a dead block may use any value around it.
  Outer.walk([](Region *Body) {
    if (needsLifting(Body))
      eraseDeadBlocks(*Body);
  });
  auto Lift = [&](Region *Body) -> mlir::WalkResult {
    return needsLifting(Body) ? liftRegion(*Body, Options) : mlir::success();
  };
  return mlir::failure(
      Outer.walk<mlir::WalkOrder::PreOrder>(Lift).wasInterrupted());
}

/// Puts all the regions back as they were if one of them is refused, or does
/// not verify.
static LogicalResult liftOnTrial(ArrayRef<Region *> Nests,
                                 const ScfOptions &Options) {
  std::deque<Region> Originals;
  auto PutBack = [&] {
    for (auto [Changed, Original] : llvm::zip(Nests, Originals))
      Changed->takeBody(Original);
    return mlir::failure();
  };
  llvm::SetVector<Operation *> Parents;
  for (Region *Outer : Nests) {
    mlir::IRMapping Copies;
    Outer->cloneInto(&Originals.emplace_back(), Copies);
    if (failed(liftNest(*Outer, Options)))
      return PutBack();
    Parents.insert(Outer->getParentOp());
  }
  for (Operation *Parent : Parents)
    if (failed(mlir::verify(Parent))) {
      mlir::emitError(Parent->getLoc(),
                      "this would not be valid once lifted to scf");
      return PutBack();
    }
  return mlir::success();
}

static LogicalResult liftAllRegions(Operation *Root,
                                    const ScfOptions &Options) {
  if (failed(checkNest(Root)))
    return mlir::failure();
  SmallVector<Region *> Sure, Doubtful;
  Root->walk<mlir::WalkOrder::PreOrder>([&](Region *Body) {
    if (!needsLifting(Body))
      return mlir::WalkResult::advance();
    bool IsSure =
        isSureToVerify(Body) && !holdsSensitiveOp(*Body, Options.Callees);
    (IsSure ? Sure : Doubtful).push_back(Body);
    return mlir::WalkResult::skip();
  });
  return mlir::success(succeeded(liftOnTrial(Doubtful, Options)) &&
                       llvm::all_of(Sure, [&](Region *Outer) {
                         return succeeded(liftNest(*Outer, Options));
                       }));
}

namespace {

struct StructurizeCf : impl::StructurizeCfPassBase<StructurizeCf> {
  using Base::Base;

  void runOnOperation() override {
    Operation *Root = getOperation();
    auto Exits = parseLoopExits(loopExits);
    if (!Exits || (maxDepth != 0 && maxDepth < LeastScfDepth) ||
        maxDepth > limits::Nesting) {
      mlir::emitError(Root->getLoc(), "loop-exits is inside or after, and "
                                      "max-depth is from 4 to 1023");
      return signalPassFailure();
    }
    CalleeTable Callees(Root);
    if (failed(liftAllRegions(Root, {maxDepth, *Exits, guessLanes, Callees})))
      signalPassFailure();
  }
};

} // namespace
} // namespace structurize
