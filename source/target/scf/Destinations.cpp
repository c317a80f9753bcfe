// Predicts which updates one-shot bufferization makes in place. It must never
// claim one that bufferization would copy, so it goes by the same facts: the
// destinations of ops, the initial values of loops, and what regions and
// callees do with a tensor on its way to their terminator.

#include "target/scf/Destinations.h"

#include "target/scf/Dialects.h"

#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"

namespace structurize {

OpOperand *tiedOperandOf(mlir::OpResult Result) {
  Operation *Inst = Result.getOwner();
  if (auto Update = dyn_cast<mlir::DestinationStyleOpInterface>(Inst))
    return Update.hasPureTensorSemantics() ? Update.getTiedOpOperand(Result)
                                           : nullptr;
  auto Loop = dyn_cast<mlir::LoopLikeOpInterface>(Inst);
  if (!Loop || Result.getResultNumber() >= Loop.getInitsMutable().size())
    return nullptr;
  return &Loop.getInitsMutable()[Result.getResultNumber()];
}

/// Whether an op that writes Written element by element reads Read in step with
/// that, so that the two may be one buffer.
static bool isElementwise(OpOperand &Read, OpOperand &Written) {
  auto Indexed = dyn_cast<mlir::IndexingMapOpInterface>(Written.getOwner());
  auto Update = dyn_cast<mlir::DestinationStyleOpInterface>(Written.getOwner());
  return Indexed && Update && Read.getOwner() == Written.getOwner() &&
         Update.isDpsInput(&Read) &&
         Indexed.getMatchingIndexingMap(&Read).isIdentity() &&
         Indexed.getMatchingIndexingMap(&Written).isIdentity();
}

/// Returns whether Holds is true of each use of V by Inst or inside it. To stay
/// linear, it scans the uses only if they are few, and otherwise walks Inst.
static bool allUsesWithin(Operation *Inst, Value V,
                          function_ref<bool(OpOperand &)> Holds) {
  constexpr unsigned FewUses = 64;
  if (!V.hasNUsesOrMore(FewUses))
    return llvm::all_of(V.getUses(), [&](OpOperand &Use) {
      return !Inst->isAncestor(Use.getOwner()) || Holds(Use);
    });
  auto Check = [&](Operation *User) {
    return mlir::WalkResult(
        mlir::success(llvm::all_of(User->getOpOperands(), [&](OpOperand &Use) {
          return Use.get() != V || Holds(Use);
        })));
  };
  return !Inst->walk(Check).wasInterrupted();
}

/// Returns the operand's tensor, unless its op also needs the old contents.
static Value ifNotReadAgain(OpOperand &Written) {
  return allUsesWithin(Written.getOwner(), Written.get(),
                       [&](OpOperand &Use) {
                         return &Use == &Written || isElementwise(Use, Written);
                       })
             ? Written.get()
             : Value();
}

/// Follows a result of the region back through its updates, to a tensor that no
/// op of the region defines. Returns null if the region uses one of them after
/// its update, or yields one elsewhere.
Value DestinationFinder::followUpdates(Region &Body, unsigned ResultNumber) {
  if (!Body.hasOneBlock() || Body.front().empty() ||
      ResultNumber >= Body.front().back().getNumOperands())
    return {};
  Block &Code = Body.front();
  OpOperand &Yielded = Code.back().getOpOperand(ResultNumber);
  Operation *LastUser = &Code.back();
  for (Value V = Yielded.get(); V; V = destinationOf(V)) {
    auto IsHarmless = [&](OpOperand &Use) {
      Operation *User = Code.findAncestorOpInBlock(*Use.getOwner());
      if (!User || &Use == &Yielded)
        return true;
      if (User == LastUser)
        return User != &Code.back();
      return User->isBeforeInBlock(LastUser) &&
             !Use.getOwner()->hasTrait<mlir::OpTrait::IsTerminator>();
    };
    if (!allUsesWithin(Body.getParentOp(), V, IsHarmless))
      return {};
    LastUser = V.getDefiningOp();
    if (!LastUser || LastUser->getBlock() != &Code)
      return V;
  }
  return {};
}

Value DestinationFinder::findThroughRegions(mlir::OpResult Result) {
  Value Common;
  for (Region &Body : Result.getOwner()->getRegions()) {
    Value Source = followUpdates(Body, Result.getResultNumber());
    if (!Source || (Common && Source != Common))
      return {};
    Common = Source;
  }
  return Common;
}

Value DestinationFinder::findThroughCallee(mlir::OpResult Result,
                                           Region &Callee) {
  auto Parameter = dyn_cast_or_null<BlockArgument>(
      followUpdates(Callee, Result.getResultNumber()));
  auto Function = dyn_cast<mlir::FunctionOpInterface>(Callee.getParentOp());
  if (!Parameter || !Function ||
      Function.getArgAttr(Parameter.getArgNumber(), "bufferization.writable") ==
          mlir::BoolAttr::get(Result.getContext(), false))
    return {};
  return ifNotReadAgain(
      Result.getOwner()->getOpOperand(Parameter.getArgNumber()));
}

Value DestinationFinder::find(mlir::OpResult Result) {
  Operation *Inst = Result.getOwner();
  StringRef Name = Inst->getName().getStringRef();
  if (OpOperand *Tied = tiedOperandOf(Result))
    return ifNotReadAgain(*Tied);
  if (isa<scf::IfOp, scf::ExecuteRegionOp>(Inst) || Name == "vector.mask")
    return findThroughRegions(Result);
  Region *Callee = Name == "func.call" ? Callees.bodyOfCallee(Inst) : nullptr;
  return Callee ? findThroughCallee(Result, *Callee) : Value();
}

Value DestinationFinder::destinationOf(Value V) {
  constexpr unsigned MaxDepth = 16;
  auto Result = dyn_cast<mlir::OpResult>(V);
  if (!Result || Depth == MaxDepth)
    return {};
  // A recursive call finds this entry, which is null until the search ends.
  if (auto [It, IsNew] = Found.try_emplace(V); !IsNew)
    return It->second;
  ++Depth;
  Value Destination = find(Result);
  --Depth;
  if (Destination && Destination.getType() != V.getType())
    Destination = {};
  return Found[V] = Destination;
}

} // namespace structurize
