// The pass: lifts every region that has several blocks, or else changes
// nothing.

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

namespace {

class StructurizeCf : public impl::StructurizeCfPassBase<StructurizeCf> {
public:
  using Base::Base;

  void runOnOperation() override {
    if (maxDepth < 1 || maxDepth > limits::Nesting) {
      mlir::emitError(getOperation()->getLoc(), "max-depth is from 1 to 1023");
      return signalPassFailure();
    }
    SmallVector<Region *> Outermost;
    bool HasWarned = false;
    getOperation()->walk<mlir::WalkOrder::PreOrder>([&](Region *Body) {
      if (!hasBranches(*Body, HasWarned))
        return mlir::WalkResult::advance();
      Outermost.push_back(Body);
      return mlir::WalkResult::skip();
    });
    if (Outermost.empty())
      return markAllAnalysesPreserved();

    std::deque<Region> Originals;
    for (Region *Body : Outermost) {
      mlir::IRMapping Copies;
      Body->cloneInto(&Originals.emplace_back(), Copies);
    }
    if (succeeded(liftAll(Outermost, HasWarned)))
      return;
    for (auto [Changed, Original] : llvm::zip(Outermost, Originals))
      Changed->takeBody(Original);
    signalPassFailure();
  }

private:
  static bool hasBranches(Region &Body, bool &HasWarned) {
    if (Body.empty() || Body.hasOneBlock())
      return false;
    if (!hasOwnBranches(Body))
      return true;
    if (!std::exchange(HasWarned, true))
      mlir::emitWarning(Body.getLoc())
          << "'" << Body.getParentOp()->getName()
          << "' has branches of its own dialect, and none of cf; all such "
             "regions are left as they are";
    return false;
  }

  LogicalResult liftAll(ArrayRef<Region *> Outermost, bool &HasWarned) {
    auto Lift = [&](Region *Body) {
      return hasBranches(*Body, HasWarned)
                 ? mlir::WalkResult(liftRegion(*Body, maxDepth))
                 : mlir::WalkResult::advance();
    };
    llvm::SetVector<Operation *> Changed;
    for (Region *Outer : Outermost) {
      // Inner ones first: a dead block may use any value around it.
      Outer->walk([&](Region *Body) {
        if (hasBranches(*Body, HasWarned))
          eraseDeadBlocks(*Body);
      });
      if (Outer->walk<mlir::WalkOrder::PreOrder>(Lift).wasInterrupted())
        return mlir::failure();
      Changed.insert(Outer->getParentOp());
    }
    // Only an op's verifier knows whether it may stand inside another one.
    for (Operation *Parent : Changed)
      if (failed(mlir::verify(Parent)))
        return mlir::emitError(Parent->getLoc(),
                               "this would not be valid once lifted to scf");
    return mlir::success();
  }
};

} // namespace
} // namespace structurize
