// Finds who calls whom, and spreads convergence along the calls.

#include "spirv/meaning/CallGraph.h"

#include "spirv/meaning/UniformIndices.h"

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
  ReconvergesMaximally =
      reachedFrom(MaximalEntries, Digraph(M.functions().size(), Calls));
}

void spreadToCallers(Table<Node, Convergence> &Functions, ArrayRef<Arc> Calls) {
  Digraph Graph(Functions.size(), {Calls.begin(), Calls.end()});
  IndexRange<Node> AllFunctions = Functions.keys();
  // A function is queued again only when it gains a kind, so this is linear.
  for (std::vector<Node> Worklist(AllFunctions.begin(), AllFunctions.end());
       !Worklist.empty();) {
    Node Callee = Worklist.back();
    Worklist.pop_back();
    for (Node Caller : Graph.predecessors(Callee))
      if (Functions[Callee].has(~Functions[Caller].Kinds)) {
        Functions[Caller].Kinds |= Functions[Callee].Kinds;
        Worklist.push_back(Caller);
      }
  }
}

const Table<Node, Convergence> &CallGraph::functionConvergence() const {
  if (FunctionConvergence.size() == M.functions().size())
    return FunctionConvergence;
  UniformAccesses = findUniformAccesses(
      M, [&]() -> const Decorations & { return decorations(); });
  for (const Function &F : M.functions()) {
    Convergence Sum{F.Blocks.empty() ? unsigned(Convergence::SeesOthers) : 0};
    for (const Instruction &I : F.All) {
      if (auto [It, IsNew] = CooperationCache.try_emplace(I.Opcode); IsNew)
        It->second = cooperationOf(I.opcode());
      Sum.Kinds |= convergenceWithoutCallee(I).Kinds;
    }
    FunctionConvergence.add(Sum);
  }
  spreadToCallers(FunctionConvergence, Calls);
  return FunctionConvergence;
}

Convergence CallGraph::convergenceWithoutCallee(const Instruction &I) const {
  auto Cached = CooperationCache.find(I.Opcode);
  Convergence Result = structurize::convergenceOf(
      M, I,
      Cached != CooperationCache.end() ? Cached->second
                                       : cooperationOf(I.opcode()));
  if (UniformAccesses.contains(&I))
    Result.Kinds |= Convergence::NeedsUniformValue;
  return Result;
}

Convergence CallGraph::convergenceOf(const Instruction &I) const {
  const Table<Node, Convergence> &Functions = functionConvergence();
  Convergence Result = convergenceWithoutCallee(I);
  if (I.is(Op::OpFunctionCall)) {
    const Instruction *Callee = M.definition(I.id(3), Op::OpFunction);
    Result.Kinds |= Callee ? Functions[Callee->InFunction].Kinds
                           : unsigned(Convergence::SeesOthers);
  }
  return Result;
}

const Instruction *CallGraph::findFirst(const BasicBlock &Block,
                                        unsigned Kinds) const {
  const Instruction *It = llvm::find_if(Block.Body, [&](const Instruction &I) {
    return convergenceOf(I).has(Kinds);
  });
  return It == Block.Body.end() ? nullptr : It;
}

} // namespace structurize
