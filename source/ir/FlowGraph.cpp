#include "ir/FlowGraph.h"

#include "graph/Dominators.h"
#include "ir/Jumps.h"

#include "llvm/ADT/MapVector.h"

#include <numeric>

namespace structurize {

void FlowGraph::cutRuns(FuncOp Function, std::vector<Edge> &Found) {
  auto FallInto = [&] { Found.push_back({size() - 1, size(), nullptr, 0, 0}); };
  Block *Current = &Function.front();
  Operation *After = nullptr;
  while (true) {
    if (!After)
      FirstRun[Current] = size();
    // A label that comes first in a run does not end it.
    Operation *Inst = After ? After->getNextNode() : &Current->front();
    if (isa<LabelOp>(Inst) && !isa_and_nonnull<LabelOp>(After))
      Inst = Inst->getNextNode();
    while (Inst != &Current->back() && Inst->getNumRegions() == 0 &&
           !isa<LabelOp>(Inst))
      Inst = Inst->getNextNode();
    Runs.push_back({Current, After, Inst});

    if (Inst->getNumRegions() != 0) {
      FallInto();
      Current = cast<ConstructOpInterface>(Inst).getEntry();
      After = nullptr;
    } else if (Inst != &Current->back()) {
      FallInto();
      After = Inst;
    } else if (Block *Next = Current->getNextNode()) {
      Current = Next;
      After = nullptr;
    } else if (Current->getParentOp() != Function) {
      FallInto();
      After = Current->getParentOp();
      Current = After->getBlock();
    } else {
      return;
    }
  }
}

FlowGraph::FlowGraph(FuncOp Function, Form Known) {
  std::vector<Edge> Found;
  if (Known == Form::Any) {
    cutRuns(Function, Found);
  } else {
    for (Block &B : Function.getBody())
      Runs.push_back({&B, nullptr, &B.back()});
    FirstRun.reserve(size());
    for (Node N : llvm::seq(size()))
      FirstRun[block(N)] = N;
  }
  for (Node From : llvm::seq(size())) {
    unsigned Index = 0;
    if (boundary(From) == &block(From)->back())
      forEachJump(boundary(From), [&](Block *Target, unsigned FirstOperand) {
        Found.push_back(
            {From, nodeOf(Target), boundary(From), Index++, FirstOperand});
      });
  }

  std::vector<Arc> Arcs;
  FirstEdge.assign(size() + 1, 0);
  for (const Edge &E : Found) {
    Arcs.push_back({E.From, E.To});
    ++FirstEdge[E.To];
  }
  Graph = Digraph(size(), Arcs);
  std::partial_sum(FirstEdge.begin(), FirstEdge.end(), FirstEdge.begin());
  Edges.resize(Found.size());
  for (const Edge &E : llvm::reverse(Found))
    Edges[--FirstEdge[E.To]] = E;
}

llvm::iterator_range<Block::iterator> FlowGraph::ops(Node N) const {
  const Run &Own = Runs[N];
  Block::iterator Begin = Own.Within->begin();
  if (Own.After)
    Begin =
        std::next(Own.After->getIterator(), isa<LabelOp>(Own.After) ? 0 : 1);
  return {Begin, Own.Boundary->getIterator()};
}

Node FlowGraph::nodeOf(Operation *Inst) const {
  Node First = nodeOf(Inst->getBlock());
  if (boundary(First) == &Inst->getBlock()->back())
    return First;
  if (RunOfOp.empty())
    for (Node N : llvm::seq(size())) {
      if (startsBlock(N) && boundary(N) == &block(N)->back())
        continue;
      for (Operation &Member : ops(N))
        RunOfOp[&Member] = N;
      RunOfOp[boundary(N)] = N;
    }
  return RunOfOp.lookup(Inst);
}

Node FlowGraph::nodeOf(Value V) const {
  Operation *Definition = V.getDefiningOp();
  if (!Definition)
    return nodeOf(V.getParentBlock());
  if (auto Construct = dyn_cast<ConstructOpInterface>(Definition))
    return nodeOf(Construct.getMerge()) + 1;
  return nodeOf(Definition);
}

const Tree &FlowGraph::dominators() const {
  if (!Dominators)
    Dominators = dominatorTree(Graph);
  return *Dominators;
}

namespace {

/// The jumps of the terminators that are being changed.
class JumpEdits {
public:
  SmallVectorImpl<Value> &argumentsOf(const FlowGraph::Edge &E) {
    Jumps &Edges = Edited[E.Terminator];
    if (Edges.empty())
      Edges = getJumps(E.Terminator);
    return Edges[E.JumpIndex].Arguments;
  }

  void commit() {
    for (auto &[Terminator, Edges] : Edited)
      setJumps(Terminator, Edges);
  }

private:
  llvm::MapVector<Operation *, Jumps> Edited;
};

} // namespace

BlockArgument ArgumentAdder::add(Node N, Type T, Location At) {
  Added.push_back(Flow.block(N)->addArgument(T, At));
  Incoming[Added.back()].resize(Flow.incoming(N).size());
  return Added.back();
}

void ArgumentAdder::commit() {
  JumpEdits Edits;
  for (BlockArgument Argument : Added)
    for (auto [E, Passed] :
         llvm::zip(Flow.incoming(Flow.nodeOf(Argument.getOwner())),
                   Incoming[Argument]))
      Edits.argumentsOf(E).push_back(Passed);
  Edits.commit();
}

void eraseArguments(const FlowGraph &Flow, const DenseSet<Value> &Erased) {
  if (Erased.empty())
    return;
  auto IsErased = [&](BlockArgument A) { return Erased.contains(A); };
  JumpEdits Edits;
  SmallVector<Block *> Changed;
  for (Node N : llvm::seq(Flow.size())) {
    Block::BlockArgListType Arguments = Flow.arguments(N);
    if (llvm::none_of(Arguments, IsErased))
      continue;
    Changed.push_back(Flow.block(N));
    for (const FlowGraph::Edge &E : Flow.incoming(N)) {
      SmallVectorImpl<Value> &Passed = Edits.argumentsOf(E);
      size_t Kept = 0;
      for (BlockArgument Argument : Arguments)
        if (!IsErased(Argument))
          Passed[Kept++] = Passed[Argument.getArgNumber()];
      Passed.truncate(Kept);
    }
  }
  Edits.commit();
  for (Block *B : Changed)
    B->eraseArguments(IsErased);
}

} // namespace structurize
