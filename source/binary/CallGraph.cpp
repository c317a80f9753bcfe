// Finds who calls whom, and spreads convergence along the calls.

#include "binary/CallGraph.h"

namespace structurize {

static NodeSet reachedFrom(ArrayRef<Node> Roots, const Digraph &Graph) {
  NodeSet Seen(Graph.size());
  for (Node Root : Roots)
    searchDepthFirst(Graph, Root, Seen, [](Node, Node) {}, [](Node) {});
  return Seen;
}

CallGraph::CallGraph(const Module &M) : M(M) {
  std::vector<Arc> Calls;
  std::vector<Node> MaximalEntries;
  std::vector<Node> ConvergentLeaves;
  for (const Instruction &I : M.instructions()) {
    if (I.is(Op::OpExecutionMode) && I[2] == MaximallyReconvergesMode)
      if (const Instruction *Entry = M.definition(I.id(1), Op::OpFunction))
        MaximalEntries.push_back(Entry->InFunction);
    if (I.InFunction == NoNode)
      continue;
    if (I.is(Op::OpFunctionCall))
      if (const Instruction *Callee = M.definition(I.id(3), Op::OpFunction))
        Calls.push_back({I.InFunction, Callee->InFunction});
    if (isConvergentItself(I) || M.functions()[I.InFunction].Blocks.empty())
      ConvergentLeaves.push_back(I.InFunction);
  }
  size_t Size = M.functions().size();
  Maximal = reachedFrom(MaximalEntries, Digraph(Size, Calls));
  for (Arc &Call : Calls)
    std::swap(Call.From, Call.To);
  Convergent = reachedFrom(ConvergentLeaves, Digraph(Size, Calls));
}

bool CallGraph::isConvergentItself(const Instruction &I) const {
  Op Opcode = I.opcode();
  if (Opcode == Op::OpExtInst) {
    const Instruction *Set = M.definition(I.id(3), Op::OpExtInstImport);
    return Set && Set->string(2).contains("ballot");
  }
  auto [Known, IsNew] = KnownOpcodes.try_emplace(static_cast<uint32_t>(Opcode));
  if (IsNew)
    Known->second = isConvergentName(opcodeName(Opcode));
  return Known->second;
}

bool CallGraph::isConvergent(const Instruction &I) const {
  if (!I.is(Op::OpFunctionCall))
    return isConvergentItself(I);
  const Instruction *Callee = M.definition(I.id(3), Op::OpFunction);
  return !Callee || Convergent[Callee->InFunction];
}

} // namespace structurize
