// The closed form is MLIR's to verify. The other two differ from it in where a
// value may be used, so they get the ops' own verifiers, and FlowGraph's
// dominance in place of MLIR's.

#include "ir/Verify.h"

#include "ir/FlowGraph.h"
#include "ir/Types.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"

namespace structurize {

/// Such an op is right, and its verifier refuses it.
static bool outgrowsDialect(Operation *Inst) {
  return isa_and_nonnull<spirv::SPIRVDialect>(Inst->getDialect()) &&
         (llvm::any_of(Inst->getOperandTypes(), needsExtension) ||
          llvm::any_of(Inst->getResultTypes(), needsExtension));
}

static LogicalResult verifyItself(Operation *Inst, FuncOp Function) {
  if (llvm::is_contained(Inst->getOperands(), Value()))
    return Inst->emitOpError("has lost an operand");
  // The dialect refuses this, and closing moves it to a block of its own.
  if (isa<spirv::UnreachableOp>(Inst) && Inst == &Function.front().back())
    return mlir::success();
  return mlir::success(
      (succeeded(Inst->getName().verifyInvariants(Inst)) &&
       succeeded(Inst->getName().verifyRegionInvariants(Inst))) ||
      outgrowsDialect(Inst));
}

static LogicalResult verifyPlace(Operation *Inst, Form Expected) {
  if (Inst == &Inst->getBlock()->back() &&
      !Inst->hasTrait<mlir::OpTrait::IsTerminator>())
    return Inst->emitOpError("ends a block, and is no terminator");
  for (Region &Nested : Inst->getRegions())
    if (Nested.empty() || llvm::any_of(Nested, std::mem_fn(&Block::empty)))
      return Inst->emitOpError("has an empty region or block");
  if (Expected == Form::Closed)
    return mlir::success();
  if (Expected == Form::Open) {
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
  Block *Home = V.getParentBlock();
  if (!Home || Flow.block(Flow.nodeOf(Home)) != Home)
    return false;
  if (Home != User.getBlock())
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

static LogicalResult verifyUnclosed(FuncOp Function, Form Expected) {
  if (llvm::any_of(Function.getBody(), std::mem_fn(&Block::empty)))
    return Function.emitOpError("has an empty block");
  auto Check = [&](Operation *Inst) -> mlir::WalkResult {
    return failed(verifyPlace(Inst, Expected)) ? mlir::failure()
                                               : verifyItself(Inst, Function);
  };
  if (Function.getBody()
          .walk<mlir::WalkOrder::PreOrder>(Check)
          .wasInterrupted())
    return mlir::failure();
  if (Expected != Form::FlatWithBrokenDominance)
    if (OpOperand *Use = findUndominatedUse(Function))
      return notDominated(*Use);
  return mlir::success();
}

/// MLIR's verifier cannot be told to pass over an op, so a function with one
/// that outgrows the dialect gets its checks one op at a time.
static LogicalResult verifyClosed(FuncOp Function) {
  auto FindOdd = [](Operation *Inst) {
    return mlir::WalkResult(mlir::failure(outgrowsDialect(Inst)));
  };
  if (!Function.walk(FindOdd).wasInterrupted())
    return mlir::verify(Function);
  mlir::DominanceInfo Dominance;
  auto Check = [&](Operation *Inst) -> mlir::WalkResult {
    if (failed(verifyPlace(Inst, Form::Closed)) ||
        failed(verifyItself(Inst, Function)))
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

Error verifyForm(FuncOp Function, Form Expected, StringRef Stage) {
  std::string Complaint;
  mlir::ScopedDiagnosticHandler Listener(
      Function.getContext(),
      [&](mlir::Diagnostic &Said) { Complaint = Said.str(); });
  if (succeeded(Expected == Form::Closed ? verifyClosed(Function)
                                         : verifyUnclosed(Function, Expected)))
    return Error::success();
  return fail(Fault::Internal,
              "the IR is broken after " + Stage + ": " + Complaint);
}

void printInAnyForm(Operation *Root, llvm::raw_ostream &Out) {
  Root->print(Out, mlir::OpPrintingFlags().assumeVerified().useLocalScope());
}

} // namespace structurize
