// Finds who calls whom, and spreads convergence along the calls.

#include "meaning/CallGraph.h"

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
  std::vector<Node> ExchangingLeaves;
  for (const Instruction &I : M.instructions()) {
    if (I.is(Op::OpExecutionMode) && I[2] == MaximallyReconvergesMode)
      if (const Instruction *Entry = M.definition(I.id(1), Op::OpFunction))
        MaximalEntries.push_back(Entry->InFunction);
    if (I.InFunction == NoNode)
      continue;
    if (I.is(Op::OpFunctionCall))
      if (const Instruction *Callee = M.definition(I.id(3), Op::OpFunction))
        Calls.push_back({I.InFunction, Callee->InFunction});
    Cooperation Own = cooperationIn(I);
    if (Own == Cooperation::Exchange)
      ExchangingLeaves.push_back(I.InFunction);
    if (Own != Cooperation::Alone || M.functions()[I.InFunction].Blocks.empty())
      ConvergentLeaves.push_back(I.InFunction);
  }
  size_t Size = M.functions().size();
  Maximal = reachedFrom(MaximalEntries, Digraph(Size, Calls));
  for (Arc &Call : Calls)
    std::swap(Call.From, Call.To);
  Digraph Callers(Size, Calls);
  Convergent = reachedFrom(ConvergentLeaves, Callers);
  Exchanging = reachedFrom(ExchangingLeaves, Callers);
}

Cooperation CallGraph::cooperationIn(const Instruction &I) const {
  auto [Known, IsNew] = KnownOpcodes.try_emplace(I.Opcode);
  if (IsNew)
    Known->second = cooperationOf(I.opcode());
  return Known->second == Cooperation::Alone ? cooperationByOperands(M, I)
                                             : Known->second;
}

bool CallGraph::isConvergent(const Instruction &I) const {
  if (!I.is(Op::OpFunctionCall))
    return cooperationIn(I) != Cooperation::Alone;
  const Instruction *Callee = M.definition(I.id(3), Op::OpFunction);
  return !Callee || Convergent[Callee->InFunction];
}

const Instruction *CallGraph::firstConvergent(const BasicBlock &Own) const {
  const Instruction *Found = llvm::find_if(
      Own.Body, [&](const Instruction &I) { return isConvergent(I); });
  return Found == Own.Body.end() ? nullptr : Found;
}

bool CallGraph::isExchange(const Instruction &I) const {
  if (!I.is(Op::OpFunctionCall))
    return cooperationIn(I) == Cooperation::Exchange;
  const Instruction *Callee = M.definition(I.id(3), Op::OpFunction);
  return Callee && Exchanging[Callee->InFunction];
}

} // namespace structurize
