// Finds who calls whom, and spreads convergence along the calls.

#include "meaning/CallGraph.h"

#include "meaning/UniformIndices.h"

namespace structurize {

static NodeSet reachedFrom(ArrayRef<Node> Roots, const Digraph &Graph) {
  NodeSet Seen(Graph.size());
  for (Node Root : Roots)
    searchDepthFirst(Graph, Root, Seen, [](Node, Node) {}, [](Node) {});
  return Seen;
}

CallGraph::CallGraph(const Module &M) : M(M) {
  std::vector<Node> MaximalEntries;
  for (const Instruction &I : M.instructions()) {
    if (I.is(Op::OpExecutionMode) && I[2] == MaximallyReconvergesMode)
      if (const Instruction *Entry = M.definition(I.id(1), Op::OpFunction))
        MaximalEntries.push_back(Entry->InFunction);
    if (I.is(Op::OpFunctionCall) && I.InFunction != NoNode)
      if (const Instruction *Callee = M.definition(I.id(3), Op::OpFunction))
        Calls.push_back({I.InFunction, Callee->InFunction});
  }
  Maximal = reachedFrom(MaximalEntries, Digraph(M.functions().size(), Calls));
}

void spreadToCallers(Table<Node, Convergence> &Functions, ArrayRef<Arc> Calls) {
  Digraph Graph(Functions.size(), {Calls.begin(), Calls.end()});
  IndexRange<Node> All = Functions.keys();
  // A function comes back at most once for each kind.
  for (std::vector<Node> Work(All.begin(), All.end()); !Work.empty();) {
    Node Callee = Work.back();
    Work.pop_back();
    for (Node Caller : Graph.predecessors(Callee))
      if (Functions[Callee].has(~Functions[Caller].Kinds)) {
        Functions[Caller].Kinds |= Functions[Callee].Kinds;
        Work.push_back(Caller);
      }
  }
}

const Table<Node, Convergence> &CallGraph::reached() const {
  if (Reached.size() == M.functions().size())
    return Reached;
  UniformAccesses = findUniformAccesses(
      M, [&]() -> const Decorations & { return decorations(); });
  for (const Function &F : M.functions()) {
    Convergence Sum{F.Blocks.empty() ? unsigned(Convergence::SeesOthers) : 0};
    for (const Instruction &I : F.All)
      Sum.Kinds |= convergenceIn(I).Kinds;
    Reached.add(Sum);
  }
  spreadToCallers(Reached, Calls);
  return Reached;
}

Convergence CallGraph::convergenceIn(const Instruction &I) const {
  auto [Known, IsNew] = KnownOpcodes.try_emplace(I.Opcode);
  if (IsNew)
    Known->second = cooperationOf(I.opcode());
  Convergence Found = structurize::convergenceOf(M, I, Known->second);
  if (UniformAccesses.contains(&I))
    Found.Kinds |= Convergence::NeedsUniformValue;
  return Found;
}

Convergence CallGraph::convergenceOf(const Instruction &I) const {
  const Table<Node, Convergence> &Functions = reached();
  Convergence Found = convergenceIn(I);
  if (I.is(Op::OpFunctionCall)) {
    const Instruction *Callee = M.definition(I.id(3), Op::OpFunction);
    Found.Kinds |= Callee ? Functions[Callee->InFunction].Kinds
                          : unsigned(Convergence::SeesOthers);
  }
  return Found;
}

const Instruction *CallGraph::first(const BasicBlock &Block,
                                    unsigned Kinds) const {
  const Instruction *Found =
      llvm::find_if(Block.Body, [&](const Instruction &I) {
        return convergenceOf(I).has(Kinds);
      });
  return Found == Block.Body.end() ? nullptr : Found;
}

} // namespace structurize
