// Cuts a function into runs of ops, and connects them.

#include "ir/FlowGraph.h"

#include "engine/graph/Dominators.h"
#include "ir/Jumps.h"

#include <numeric>

namespace structurize {

void FlowGraph::cutRuns(FuncOp Function, std::vector<Edge> &Found) {
  auto FallInto = [&] {
    Found.push_back({Node(size() - 1), Node(size()), nullptr, FirstJump, 0});
  };
  Block *Current = &Function.front();
  Operation *After = nullptr;
  while (true) {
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
  if (Known == Form::Any)
    cutRuns(Function, Found);
  else
    for (Block &B : Function.getBody())
      Runs.push_back({&B, nullptr, &B.back()});
  FirstRun.reserve(size());
  for (Node N : nodes())
    if (startsBlock(N))
      FirstRun[block(N)] = N;
  size_t FallingEdges = Found.size();
  Found.reserve(FallingEdges + 2 * size_t(size()));
  for (Node From : nodes()) {
    Runs[From].FirstJump = Found.size() - FallingEdges;
    JumpNumber Number = FirstJump;
    if (boundary(From) == &block(From)->back())
      forEachJump(boundary(From), [&](Block *Target, unsigned FirstOperand) {
        Found.push_back(
            {From, nodeOf(Target), boundary(From), Number, FirstOperand});
        ++Number;
      });
  }

  std::vector<Arc> Arcs;
  Arcs.reserve(Found.size());
  FirstEdge.assign(size() + 1, 0);
  for (const Edge &E : Found) {
    Arcs.push_back({E.From, E.To});
    ++FirstEdge[E.To];
  }
  Graph = Digraph(size(), Arcs);
  std::partial_sum(FirstEdge.begin(), FirstEdge.end(), FirstEdge.begin());
  Edges.resize(Found.size());
  JumpEdges.resize(Found.size() - FallingEdges);
  for (size_t Index : llvm::reverse(llvm::seq(Found.size()))) {
    uint32_t Place = --FirstEdge[Found[Index].To];
    Edges[Place] = Found[Index];
    if (Index >= FallingEdges)
      JumpEdges[Index - FallingEdges] = Place;
  }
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
    for (Node N : nodes()) {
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

void FlowGraph::editArguments(
    const BitVector &Targets,
    function_ref<void(const Edge &, SmallVectorImpl<Value> &)> Edit) {
  BitVector Sources(size());
  for (unsigned To : Targets.set_bits())
    for (const Edge &E : incoming(Node(To)))
      Sources.set(E.From);
  for (unsigned Number : Sources.set_bits()) {
    Node From(Number);
    ArrayRef<uint32_t> Own =
        ArrayRef(JumpEdges).drop_front(Runs[From].FirstJump);
    Jumps Out = getJumps(boundary(From));
    for (auto [Taken, Index] : llvm::zip_first(Out, Own))
      if (Targets[Edges[Index].To])
        Edit(Edges[Index], Taken.Arguments);
    setJumps(boundary(From), Out);
    forEachJump(boundary(From), [&](Block *, unsigned FirstOperand) {
      Edges[Own.consume_front()].FirstOperand = FirstOperand;
    });
  }
}

BlockArgument ArgumentAdder::add(Node N, Type T, Location At) {
  BlockArgument Added = Flow.block(N)->addArgument(T, At);
  Incoming[Added].resize(Flow.incoming(N).size());
  Extended.set(N);
  return Added;
}

void ArgumentAdder::commit() {
  Flow.editArguments(Extended, [&](const FlowGraph::Edge &E,
                                   SmallVectorImpl<Value> &Passed) {
    size_t EdgeIndex = &E - Flow.incoming(E.To).data();
    for (BlockArgument Added : Flow.arguments(E.To).drop_front(Passed.size()))
      Passed.push_back(Incoming[Added][EdgeIndex]);
  });
}

void eraseArguments(FlowGraph &Flow,
                    function_ref<bool(Node, BlockArgument)> IsErased) {
  BitVector Changed(Flow.size());
  for (Node N : Flow.nodes())
    for (BlockArgument Argument : Flow.arguments(N))
      if (IsErased(N, Argument))
        Changed.set(N);
  Flow.editArguments(
      Changed, [&](const FlowGraph::Edge &E, SmallVectorImpl<Value> &Passed) {
        size_t Kept = 0;
        for (auto [Index, Argument] : llvm::enumerate(Flow.arguments(E.To)))
          if (!IsErased(E.To, Argument))
            Passed[Kept++] = Passed[Index];
        Passed.truncate(Kept);
      });
  BitVector Erased;
  for (unsigned Number : Changed.set_bits()) {
    Node N(Number);
    Erased.clear();
    for (BlockArgument Argument : Flow.arguments(N))
      Erased.push_back(IsErased(N, Argument));
    Flow.block(N)->eraseArguments(Erased);
  }
}

void eraseArguments(FlowGraph &Flow, const DenseSet<Value> &Erased) {
  if (!Erased.empty())
    eraseArguments(Flow,
                   [&](Node, BlockArgument A) { return Erased.contains(A); });
}

} // namespace structurize
