// A space is named where a tensor is allocated or made of a buffer. It spreads
// from there along edges, and to each result from the op's destination, or from
// what its region yields, or else from its first tensor.

#include "target/scf/MemorySpaces.h"

#include "target/scf/TensorWebs.h"

namespace structurize {

static mlir::Attribute declaredSpaceOf(Value V) {
  if (auto Allocation = V.getDefiningOp<bufferization::AllocTensorOp>())
    return Allocation.getMemorySpaceAttr();
  auto Wrapped = V.getDefiningOp<bufferization::ToTensorOp>();
  auto Buffer =
      Wrapped ? dyn_cast<mlir::BaseMemRefType>(Wrapped.getBuffer().getType())
              : nullptr;
  return Buffer ? Buffer.getMemorySpace() : nullptr;
}

static Value spaceSourceOf(mlir::OpResult Result) {
  if (OpOperand *Tied = tiedOperandOf(Result))
    return Tied->get();
  Operation *Inst = Result.getOwner();
  unsigned Number = Result.getResultNumber();
  if (isa<mlir::RegionBranchOpInterface>(Inst))
    for (Region &Body : Inst->getRegions())
      for (Block &B : Body)
        if (!B.empty() && B.hasNoSuccessors() &&
            Number < B.back().getNumOperands() &&
            isTensor(B.back().getOperand(Number)))
          return B.back().getOperand(Number);
  auto Tensors = llvm::make_filter_range(Inst->getOperands(), isTensor);
  return Tensors.empty() ? Value() : *Tensors.begin();
}

DenseMap<Value, mlir::Attribute> findMemorySpaces(ScfTarget &Target) {
  DenseMap<Value, mlir::Attribute> SpaceOf;
  DenseMap<Value, SmallVector<Value, 1>> MadeFrom;
  SmallVector<Value> Worklist;
  auto Assign = [&](Value V, mlir::Attribute Space) {
    if (Space && SpaceOf.try_emplace(V, Space).second)
      Worklist.push_back(V);
  };
  Target.Glue.Body.walk([&](Operation *Inst) {
    for (Value Operand : llvm::make_filter_range(Inst->getOperands(), isTensor))
      Assign(Operand, declaredSpaceOf(Operand));
    for (mlir::OpResult Result : Inst->getResults())
      if (isTensor(Result)) {
        Assign(Result, declaredSpaceOf(Result));
        MadeFrom[spaceSourceOf(Result)].push_back(Result);
      }
  });
  for (Block &B : Target.Glue.Body) {
    for (const Jump &Edge : Target.getJumps(&B.back()))
      for (auto [Argument, Passed] :
           llvm::zip_equal(Edge.Target->getArguments(), Edge.Arguments))
        if (isTensor(Argument))
          MadeFrom[Passed].push_back(Argument);
  }
  while (!Worklist.empty()) {
    Value Source = Worklist.pop_back_val();
    for (Value Made : MadeFrom.lookup(Source))
      Assign(Made, SpaceOf.lookup(Source));
  }
  return SpaceOf;
}

} // namespace structurize
