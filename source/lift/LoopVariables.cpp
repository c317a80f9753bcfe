// Finds the values that a dispatch loop has to carry. Each case of such a loop
// is a tree of blocks, so whatever ran earlier in the same iteration dominates
// the code that runs now. A use that its definition does not dominate therefore
// reads the value of an earlier iteration.

#include "lift/LoopVariables.h"

#include "engine/graph/Dominators.h"
#include "lift/Blocks.h"

#include "mlir/IR/BuiltinOps.h"

namespace structurize {

static Operation *createCast(OpBuilder Builder, Value Original,
                             ValueRange Operands) {
  return mlir::UnrealizedConversionCastOp::create(Builder, Original.getLoc(),
                                                  Original.getType(), Operands);
}

LoopVariables::LoopVariables(const RegionGraph &Flow,
                             const engine::Plan &Planned) {
  if (!Planned.breaksDominance())
    return;
  Tree Dominators = dominatorTree(Planned.Graph);
  auto AtStart = OpBuilder::atBlockBegin(Flow.Blocks[FirstNode]);
  for (Node Definition : Flow.Graph.nodes().withoutFirst())
    forEachValue(*Flow.Blocks[Definition], [&](Value V) {
      Value Placeholder;
      for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
        if (Dominators.encloses(Definition, Flow.nodeOf(Use.getOwner())))
          continue;
        if (!Placeholder)
          Placeholder = createCast(AtStart, V, {})->getResult(0);
        Use.set(Placeholder);
      }
      if (!Placeholder)
        return;
      Writes.push_back(
          createCast(OpBuilder(&Flow.Blocks[Definition]->back()), V, V));
      Previous[Writes.back()->getResult(0)] = Placeholder;
    });
}

SmallVector<Value> LoopVariables::currentValuesIn(Block &B) const {
  SmallVector<Value> Current;
  forEachValue(B, [&](Value V) {
    if (previous(V))
      Current.push_back(V);
  });
  return Current;
}

void LoopVariables::finish(Value Current) {
  assert(Previous.at(Current).use_empty() && "the loop has replaced its uses");
  Previous.at(Current).getDefiningOp()->erase();
  Previous.erase(Current);
}

void LoopVariables::eraseWrites() {
  for (Operation *Write : Writes) {
    Write->replaceAllUsesWith(Write->getOperands());
    Write->erase();
  }
}

} // namespace structurize
