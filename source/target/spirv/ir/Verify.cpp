// MLIR's verifier checks the closed form. The flat and open forms break its
// rules of scoping, so they are checked with each op's own verifier, and with
// the dominance of FlowGraph in place of MLIR's.

#include "target/spirv/ir/Verify.h"

#include "target/spirv/ir/FlowGraph.h"
#include "target/spirv/ir/PlaceholderTypes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"

#include <thread>

namespace structurize {

/// Whether Inst is an op of the spirv dialect on a type from an extension. That
/// is valid SPIR-V, although the op's verifier refuses it.
static bool hasUnsupportedType(Operation *Inst) {
  return isa_and_nonnull<spirv::SPIRVDialect>(Inst->getDialect()) &&
         (llvm::any_of(Inst->getOperandTypes(), needsExtension) ||
          llvm::any_of(Inst->getResultTypes(), needsExtension));
}

static LogicalResult verifyOpInvariants(Operation *Inst, FuncOp Function) {
  if (llvm::is_contained(Inst->getOperands(), Value()))
    return Inst->emitOpError("has lost an operand");
  // The dialect refuses this op in an entry block. It is harmless there, since
  // closeRegions moves it to a block of its own.
  if (isa<spirv::UnreachableOp>(Inst) && Inst == &Function.front().back())
    return mlir::success();
  return mlir::success(
      (succeeded(Inst->getName().verifyInvariants(Inst)) &&
       succeeded(Inst->getName().verifyRegionInvariants(Inst))) ||
      hasUnsupportedType(Inst));
}

static LogicalResult verifyPlacement(Operation *Inst, FunctionForm Expected) {
  if (Inst == &Inst->getBlock()->back() &&
      !Inst->hasTrait<mlir::OpTrait::IsTerminator>())
    return Inst->emitOpError("ends a block, and is no terminator");
  for (Region &Nested : Inst->getRegions())
    if (Nested.empty() || llvm::any_of(Nested, std::mem_fn(&Block::empty)))
      return Inst->emitOpError("has an empty region or block");
  if (Expected == FunctionForm::Closed)
    return mlir::success();
  if (Expected == FunctionForm::Open) {
    if (Inst->getNumRegions() != 0 &&
        (!isa<ConstructOpInterface>(Inst) || Inst->getNumResults() != 0))
      return Inst->emitOpError("has a region, and is no construct without "
                               "results");
    return mlir::success();
  }
  if (Inst->getNumRegions() != 0 || isa<ExitOpInterface, spirv::MergeOp>(Inst))
    return Inst->emitOpError("cannot stand in a flat function");
  if (isa<LabelOp>(Inst) && Inst->getPrevNode())
    return Inst->emitOpError("does not start its block");
  return mlir::success();
}

static bool isAvailable(const FlowGraph &Flow, Value V, Operation &User,
                        Node At) {
  Block *DefiningBlock = V.getParentBlock();
  if (!DefiningBlock || Flow.block(Flow.nodeOf(DefiningBlock)) != DefiningBlock)
    return false;
  if (DefiningBlock != User.getBlock())
    return !Flow.isReachable(At) || Flow.dominates(Flow.nodeOf(V), At);
  return !V.getDefiningOp() || V.getDefiningOp()->isBeforeInBlock(&User);
}

static LogicalResult notDominated(OpOperand &Use) {
  return Use.getOwner()->emitOpError("has an operand, #")
         << Use.getOperandNumber() << ", that does not dominate it";
}

OpOperand *findUndominatedUse(FuncOp Function) {
  FlowGraph Flow(Function);
  for (Node At : Flow.nodes()) {
    auto WithBoundary = llvm::make_range(
        Flow.ops(At).begin(), std::next(Flow.boundary(At)->getIterator()));
    for (Operation &User : WithBoundary)
      for (OpOperand &Use : User.getOpOperands())
        if (!isAvailable(Flow, Use.get(), User, At))
          return &Use;
  }
  return nullptr;
}

static LogicalResult verifyUnclosed(FuncOp Function, FunctionForm Expected) {
  if (llvm::any_of(Function.getBody(), std::mem_fn(&Block::empty)))
    return Function.emitOpError("has an empty block");
  auto Check = [&](Operation *Inst) -> mlir::WalkResult {
    return failed(verifyPlacement(Inst, Expected))
               ? mlir::failure()
               : verifyOpInvariants(Inst, Function);
  };
  if (Function.getBody()
          .walk<mlir::WalkOrder::PreOrder>(Check)
          .wasInterrupted())
    return mlir::failure();
  if (Expected != FunctionForm::FlatWithBrokenDominance)
    if (OpOperand *Use = findUndominatedUse(Function))
      return notDominated(*Use);
  return mlir::success();
}

/// MLIR's verifier cannot be told to skip an op. So if one has an unsupported
/// type, the same checks are made here, one op at a time.
static LogicalResult verifyClosed(FuncOp Function) {
  auto FindUnsupported = [](Operation *Inst) {
    return mlir::WalkResult(mlir::failure(hasUnsupportedType(Inst)));
  };
  if (!Function.walk(FindUnsupported).wasInterrupted())
    return mlir::verify(Function);
  mlir::DominanceInfo Dominance;
  auto Check = [&](Operation *Inst) -> mlir::WalkResult {
    if (failed(verifyPlacement(Inst, FunctionForm::Closed)) ||
        failed(verifyOpInvariants(Inst, Function)))
      return mlir::failure();
    for (OpOperand &Use : Inst->getOpOperands())
      if (Dominance.isReachableFromEntry(Inst->getBlock()) &&
          !Dominance.properlyDominates(Use.get(), Inst))
        return notDominated(Use);
    return mlir::success();
  };
  return mlir::failure(Function.getBody()
                           .walk<mlir::WalkOrder::PreOrder>(Check)
                           .wasInterrupted());
}

Error verifyForm(FuncOp Function, FunctionForm Expected, StringRef Stage) {
  std::string Message;
  // Other threads may be verifying other functions of the context.
  std::thread::id Caller = std::this_thread::get_id();
  mlir::ScopedDiagnosticHandler Handler(
      Function.getContext(), [&](mlir::Diagnostic &Diagnostic) {
        if (std::this_thread::get_id() != Caller)
          return mlir::failure();
        Message = Diagnostic.str();
        return mlir::success();
      });
  if (succeeded(Expected == FunctionForm::Closed
                    ? verifyClosed(Function)
                    : verifyUnclosed(Function, Expected)))
    return Error::success();
  return fail(Fault::Internal,
              "the IR is broken after " + Stage + ": " + Message);
}

void printInAnyForm(Operation *Root, llvm::raw_ostream &Out) {
  Root->print(Out, mlir::OpPrintingFlags().assumeVerified().useLocalScope());
}

} // namespace structurize
