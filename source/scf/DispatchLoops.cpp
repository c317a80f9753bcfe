// Finds the values that a dispatch loop has to carry. Each of its cases is a
// tree, so a use that has lost its definition runs in a later iteration.

#include "scf/DispatchLoops.h"

#include "engine/graph/Dominators.h"

#include "mlir/IR/BuiltinOps.h"

namespace structurize {

static Operation *createCast(OpBuilder Builder, Value Like, ValueRange From) {
  return mlir::UnrealizedConversionCastOp::create(Builder, Like.getLoc(),
                                                  Like.getType(), From);
}

LoopVariables::LoopVariables(const RegionGraph &Flow,
                             const engine::Plan &Planned) {
  if (llvm::none_of(Planned.Rounds, [](const engine::Round &Own) {
        return Own.BreaksDominance;
      }))
    return;
  Tree Dominators = dominatorTree(Planned.Graph);
  auto AtStart = OpBuilder::atBlockBegin(Flow.Blocks[FirstNode]);
  for (Node Home : Flow.Graph.nodes().withoutFirst())
    forEachValue(*Flow.Blocks[Home], [&](Value V) {
      Value Earlier;
      for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
        if (Dominators.encloses(Home, Flow.nodeOf(Use.getOwner())))
          continue;
        if (!Earlier)
          Earlier = createCast(AtStart, V, {})->getResult(0);
        Use.set(Earlier);
      }
      if (!Earlier)
        return;
      Writes.push_back(createCast(OpBuilder(&Flow.Blocks[Home]->back()), V, V));
      Previous[Writes.back()->getResult(0)] = Earlier;
    });
}

void LoopVariables::finish(Value Current) {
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
