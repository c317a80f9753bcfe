// Nothing marks a value as a flag. Flags are found from their use: they are the
// added values that the condition of an added branch is computed from.

#include "target/spirv/write/DebugNames.h"

#include "target/spirv/ir/Origins.h"

namespace structurize {

/// Whether V was added, and carries no value of the input.
static bool isWhollyNew(Value V) {
  return sourceId(V) == 0 && isAdded(V.getLoc());
}

static DenseSet<Value> findFlags(const FlowGraph &Flow) {
  DenseSet<Value> Flags;
  SmallVector<Value> Worklist;
  for (Node N : Flow.nodes())
    if (Operation *Branch = Flow.boundary(N);
        Branch->getNumSuccessors() > 1 && isAdded(Branch->getLoc()))
      Worklist.push_back(Branch->getOperand(0));
  while (!Worklist.empty()) {
    Value V = Worklist.pop_back_val();
    if (!isWhollyNew(V) || !Flags.insert(V).second)
      continue;
    if (auto Select = V.getDefiningOp<spirv::SelectOp>())
      Worklist.append({Select.getTrueValue(), Select.getFalseValue()});
    else if (Operation *Definition = V.getDefiningOp())
      llvm::append_range(Worklist, Definition->getOperands());
    else if (auto Phi = cast<BlockArgument>(V); !Phi.getOwner()->isEntryBlock())
      for (const FlowGraph::Edge &E :
           Flow.incoming(Flow.nodeOf(Phi.getOwner())))
        Worklist.push_back(E.operand(Phi).get());
  }
  return Flags;
}

/// Returns an input value that the added variable holds, or NoId. Of several,
/// it takes the highest id, so that the order of the uses does not matter.
static Id contentOf(Value Variable) {
  Id Content;
  for (Operation *User : Variable.getUsers())
    if (auto Load = dyn_cast<spirv::LoadOp>(User))
      Content = std::max(Content, sourceId(Load.getResult()));
  return Content;
}

void nameAddedValues(const FlowGraph &Flow, ModuleWriter &Module,
                     function_ref<Id(Value)> IdOf) {
  const structurize::Module &Source = Module.source();
  DenseSet<Value> Flags = findFlags(Flow);
  auto NameValue = [&](Value V) {
    if (!isAdded(V.getLoc()))
      return;
    Id ValueId = IdOf(V);
    if (Flags.contains(V))
      Module.added().name(ValueId, "flag_" + Twine(ValueId));
    else if (V.getDefiningOp<spirv::VariableOp>())
      Module.added().name(ValueId, savedName(Source, contentOf(V), ValueId));
    else if (StringRef OriginalName = Source.name(sourceId(V));
             !OriginalName.empty())
      Module.added().name(ValueId, OriginalName);
  };
  for (Operation &Inst : *Flow.block(FirstNode))
    if (isa<spirv::VariableOp>(Inst))
      NameValue(Inst.getResult(0));
  for (Node N : Flow.nodes())
    for (BlockArgument Phi : Flow.arguments(N))
      NameValue(Phi);
}

} // namespace structurize
