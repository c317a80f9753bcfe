// Cuts a function into straight runs of ops, and connects them.

#include "target/spirv/ir/FlowGraph.h"

#include "engine/graph/Dominators.h"
#include "target/spirv/ir/Jumps.h"

#include <numeric>

namespace structurize {

/// Finds the nodes in the order of the text, and the edges that have no
/// terminator. It does not recurse, since constructs may nest deeply.
void FlowGraph::cutRuns(FuncOp Function, std::vector<Edge> &UnsortedEdges) {
  auto AddImplicitEdge = [&] {
    UnsortedEdges.push_back(
        {Node(size() - 1), Node(size()), nullptr, FirstJump, 0});
  };
  Block *Current = &Function.front();
  Operation *PreviousBoundary = nullptr;
  while (true) {
    // A label that comes first in a run does not end it.
    Operation *Inst =
        PreviousBoundary ? PreviousBoundary->getNextNode() : &Current->front();
    if (isa<LabelOp>(Inst) && !isa_and_nonnull<LabelOp>(PreviousBoundary))
      Inst = Inst->getNextNode();
    while (Inst != &Current->back() && Inst->getNumRegions() == 0 &&
           !isa<LabelOp>(Inst))
      Inst = Inst->getNextNode();
    Runs.push_back({Current, PreviousBoundary, Inst});

    if (Inst->getNumRegions() != 0) {
      AddImplicitEdge();
      Current = cast<ConstructOpInterface>(Inst).getEntry();
      PreviousBoundary = nullptr;
    } else if (Inst != &Current->back()) {
      AddImplicitEdge();
      PreviousBoundary = Inst;
    } else if (Block *Next = Current->getNextNode()) {
      Current = Next;
      PreviousBoundary = nullptr;
    } else if (Current->getParentOp() != Function) {
      AddImplicitEdge();
      PreviousBoundary = Current->getParentOp();
      Current = PreviousBoundary->getBlock();
    } else {
      return;
    }
  }
}

FlowGraph::FlowGraph(FuncOp Function, FormHint Hint) {
  std::vector<Edge> UnsortedEdges;
  if (Hint == FormHint::Any)
    cutRuns(Function, UnsortedEdges);
  else
    for (Block &B : Function.getBody())
      Runs.push_back({&B, nullptr, &B.back()});
  FirstRun.reserve(size());
  for (Node N : nodes())
    if (startsBlock(N))
      FirstRun[block(N)] = N;
  size_t NumImplicitEdges = UnsortedEdges.size();
  UnsortedEdges.reserve(NumImplicitEdges + 2 * size_t(size()));
  for (Node From : nodes()) {
    Runs[From].FirstJump = UnsortedEdges.size() - NumImplicitEdges;
    JumpNumber Number = FirstJump;
    if (boundary(From) == &block(From)->back())
      forEachJump(boundary(From), [&](Block *Target, unsigned FirstOperand) {
        UnsortedEdges.push_back(
            {From, nodeOf(Target), boundary(From), Number, FirstOperand});
        ++Number;
      });
  }

  // A counting sort groups the edges by their targets, and keeps their order.
  std::vector<Arc> Arcs;
  Arcs.reserve(UnsortedEdges.size());
  FirstEdge.assign(size() + 1, 0);
  for (const Edge &E : UnsortedEdges) {
    Arcs.push_back({E.From, E.To});
    ++FirstEdge[E.To];
  }
  Graph = Digraph(size(), Arcs);
  std::partial_sum(FirstEdge.begin(), FirstEdge.end(), FirstEdge.begin());
  Edges.resize(UnsortedEdges.size());
  JumpEdges.resize(UnsortedEdges.size() - NumImplicitEdges);
  for (size_t Index : llvm::reverse(llvm::seq(UnsortedEdges.size()))) {
    uint32_t Position = --FirstEdge[UnsortedEdges[Index].To];
    Edges[Position] = UnsortedEdges[Index];
    if (Index >= NumImplicitEdges)
      JumpEdges[Index - NumImplicitEdges] = Position;
  }
}

llvm::iterator_range<Block::iterator> FlowGraph::ops(Node N) const {
  const OpRun &Run = Runs[N];
  Block::iterator Begin = Run.Parent->begin();
  if (Run.PreviousBoundary)
    Begin = std::next(Run.PreviousBoundary->getIterator(),
                      isa<LabelOp>(Run.PreviousBoundary) ? 0 : 1);
  return {Begin, Run.Boundary->getIterator()};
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
    ArrayRef<uint32_t> EdgeIndices =
        ArrayRef(JumpEdges).drop_front(Runs[From].FirstJump);
    Jumps Out = getJumps(boundary(From));
    for (auto [Outgoing, Index] : llvm::zip_first(Out, EdgeIndices))
      if (Targets[Edges[Index].To])
        Edit(Edges[Index], Outgoing.Arguments);
    setJumps(boundary(From), Out);
    forEachJump(boundary(From), [&](Block *, unsigned FirstOperand) {
      Edges[EdgeIndices.consume_front()].FirstOperand = FirstOperand;
    });
  }
}

BlockArgument ArgumentAdder::add(Node N, Type T, Location At) {
  assert(Flow.startsBlock(N) && "only the start of a block has arguments");
  BlockArgument Argument = Flow.block(N)->addArgument(T, At);
  Incoming[Argument].resize(Flow.incoming(N).size());
  Extended.set(N);
  return Argument;
}

void ArgumentAdder::commit() {
  Flow.editArguments(Extended, [&](const FlowGraph::Edge &E,
                                   SmallVectorImpl<Value> &Operands) {
    size_t EdgeIndex = &E - Flow.incoming(E.To).data();
    for (BlockArgument Argument :
         Flow.arguments(E.To).drop_front(Operands.size()))
      Operands.push_back(Incoming[Argument][EdgeIndex]);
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
      Changed, [&](const FlowGraph::Edge &E, SmallVectorImpl<Value> &Operands) {
        size_t NumKept = 0;
        for (auto [Index, Argument] : llvm::enumerate(Flow.arguments(E.To)))
          if (!IsErased(E.To, Argument))
            Operands[NumKept++] = Operands[Index];
        Operands.truncate(NumKept);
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
