// A flag is known by its use: an added branch tests it.

#include "write/Names.h"

#include "ir/Origins.h"

namespace structurize {

static bool isOwn(Value V) { return sourceId(V) == 0 && isAdded(V.getLoc()); }

static DenseSet<Value> findFlags(const FlowGraph &Flow) {
  DenseSet<Value> Found;
  SmallVector<Value> Work;
  for (Node N : Flow.nodes())
    if (Operation *End = Flow.boundary(N);
        End->getNumSuccessors() > 1 && isAdded(End->getLoc()))
      Work.push_back(End->getOperand(0));
  while (!Work.empty()) {
    Value V = Work.pop_back_val();
    if (!isOwn(V) || !Found.insert(V).second)
      continue;
    if (auto Select = V.getDefiningOp<spirv::SelectOp>())
      Work.append({Select.getTrueValue(), Select.getFalseValue()});
    else if (Operation *Definition = V.getDefiningOp())
      llvm::append_range(Work, Definition->getOperands());
    else if (auto Phi = cast<BlockArgument>(V); !Phi.getOwner()->isEntryBlock())
      for (const FlowGraph::Edge &E :
           Flow.incoming(Flow.nodeOf(Phi.getOwner())))
        Work.push_back(E.operand(Phi).get());
  }
  return Found;
}

/// The value of the input that an added variable holds, if there is one.
static Id contentOf(Value Variable) {
  Id Held;
  for (Operation *User : Variable.getUsers())
    if (auto Load = dyn_cast<spirv::LoadOp>(User))
      Held = std::max(Held, sourceId(Load.getResult()));
  return Held;
}

void nameAddedValues(const FlowGraph &Flow, ModuleWriter &Module,
                     function_ref<Id(Value)> IdOf) {
  const structurize::Module &Source = Module.source();
  DenseSet<Value> Flags = findFlags(Flow);
  auto Name = [&](Value V, bool IsVariable) {
    if (!isAdded(V.getLoc()))
      return;
    Id Own = IdOf(V);
    if (Flags.contains(V))
      Module.added().name(Own, "flag_" + Twine(Own));
    else if (IsVariable)
      Module.added().name(Own, savedName(Source, contentOf(V), Own));
    else if (StringRef Same = Source.name(sourceId(V)); !Same.empty())
      Module.added().name(Own, Same);
  };
  for (Operation &Inst : *Flow.block(FirstNode))
    if (isa<spirv::VariableOp>(Inst))
      Name(Inst.getResult(0), true);
  for (Node N : Flow.nodes())
    for (BlockArgument Phi : Flow.arguments(N))
      Name(Phi, false);
}

} // namespace structurize
