// Expresses the divergence of control flow as dependences, of which there are
// O(E log N). LLVM's uniformity analysis searches from each divergent branch
// for the joins that it reaches by disjoint paths, which can take quadratic
// time. We start from each join instead, and ask whether anything between it
// and its dominator diverges.
//
// Each node has a quantity, its step, that diverges if only some of the lanes
// at its dominator get to it. If the node post-dominates its dominator, all of
// them do. Otherwise the step depends on the node's path choice: the branches
// of its predecessors, and the steps from those up to the dominator. The path
// choice also decides by which edge lanes arrive, since two lanes that start
// together and arrive by different edges must have parted at one of those.
//
//      D --> A --> B --> C --> J
//      |     |           ^     ^
//      |     '-----------'     |
//      '-----------------------'
//
// The arrival at C depends on the branch in A. The arrival at J depends on the
// branch in D, and on the steps of C and A. C post-dominates A, so its step is
// uniform, and the branch in A has no effect on J.
//
// In the same way, lanes leave a loop in different iterations only if the
// branch of an exit diverges, or a step between the header and that branch
// does.
//
// An irreducible cycle is first given a header that branches to its entries, so
// that only natural loops remain.

#include "engine/uniformity/ControlDivergence.h"

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"

namespace structurize {

/// An edge out of a loop: its target, and the depth of the innermost loop that
/// holds both of its ends. To is NoNode for a loop that has no exit.
struct LoopExit {
  unsigned Depth = ~0U;
  Node To = NoNode;
};

/// For each loop, an exit that leaves as many loops as any of its exits does.
static Table<CycleIndex, LoopExit> findFarthestExits(const Digraph &Graph,
                                                     const CycleForest &Loops) {
  const TreeOf<CycleIndex> &Nest = Loops.nest();
  Table<CycleIndex, LoopExit> Exits(Loops.size());
  auto KeepIfFarther = [&](CycleIndex Loop, LoopExit Exit) {
    if (Exit.Depth < std::min(Exits[Loop].Depth, Nest.depth(Loop)))
      Exits[Loop] = Exit;
  };
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From)) {
      CycleIndex Loop = Loops.innermost(From);
      KeepIfFarther(
          Loop,
          {Nest.depth(Nest.commonAncestor(Loop, Loops.innermost(To))), To});
    }
  for (CycleIndex Loop : Loops.cycles().backwards())
    KeepIfFarther(Loops.parent(Loop), Exits[Loop]);
  return Exits;
}

ControlDivergence::ControlDivergence(const Digraph &Input) {
  makeReducible(Input);
  AnyBranch = Solver.add();
  for (Node N : Graph.nodes()) {
    Branches.add(Solver.add());
    if (Graph.successors(N).size() > 1)
      Solver.depend(AnyBranch, Branches[N]);
  }
  Dominators = dominatorTree(Graph);
  // If CycleForest met its limit of depth, the graph is still irreducible.
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From))
      if (To <= From && !Dominators.encloses(To, From))
        return;
  Loops.emplace(Graph);
  addLoops();
  Table<CycleIndex, LoopExit> Exits = findFarthestExits(Graph, *Loops);
  addBlocks(Exits);
  addExitsAndBackEdges(Exits);
}

/// Builds Graph. All edges to the entries of an irreducible cycle, from inside
/// as well as outside, go to one added header, which has an edge to each entry.
void ControlDivergence::makeReducible(const Digraph &Input) {
  CycleForest Cycles(Input, MaxAnalyzedCycleDepth);
  // Each cycle has a number for an added node. The root of the forest needs no
  // header, so its number serves for the new first node.
  auto AddedFor = [&](CycleIndex Cycle) { return Node(Input.size() + Cycle); };
  auto EntryFor = [&](Node Block) {
    CycleIndex Cycle = Cycles.innermost(Block);
    bool IsShared = Cycles.isEntry(Block) && Cycles.header(Cycle) == NoNode;
    return IsShared ? AddedFor(Cycle) : Block;
  };
  std::vector<Arc> Arcs{{AddedFor(NoCycle), EntryFor(FirstNode)}};
  for (Node From : reversePostorder(Input)) {
    if (EntryFor(From) != From)
      Arcs.push_back({EntryFor(From), From});
    for (Node To : Input.successors(From))
      Arcs.push_back({From, EntryFor(To)});
  }
  Digraph Extended(Input.size() + Cycles.size(), Arcs);
  std::vector<Node> Order = reversePostorder(Extended, AddedFor(NoCycle));
  Graph = renumber(Extended, Order);
  NodeOf = Table<Node, Node>(Extended.size(), NoNode);
  for (Node Block : Order)
    NodeOf[Block] = BlockOf.add(Block < Input.size() ? Block : NoNode);
}

/// Adds the quantities of each loop. addExitsAndBackEdges says what they depend
/// on.
void ControlDivergence::addLoops() {
  LoopSteps = PathDependences<CycleIndex>(Loops->size());
  // These two are for the root of the forest, and stay uniform.
  Departures.add(Solver.add());
  BackEdgeChoices.add(Solver.add());
  for (CycleIndex Loop : Loops->cycles()) {
    Departures.add(Solver.add());
    BackEdgeChoices.add(Solver.add());
    // A loop with several back edges may stand for a nest of loops with one
    // header. Lanes that take different back edges then leave the inner loop at
    // different times.
    Quantity Step = Solver.add();
    Solver.depend(Step, Departures[Loop]);
    Solver.depend(Step, BackEdgeChoices[Loop]);
    LoopSteps.add(Loop, Loops->parent(Loop), Step, Solver);
  }
}

/// Returns the post-dominators within one iteration. Each back edge is replaced
/// by an edge to an exit of its loop, so a node in a loop post-dominates
/// another only if no lane can go round or leave in between. Any one exit will
/// do, since the header reaches them all.
static Tree postDominatorsOfIterations(const Digraph &Graph,
                                       const CycleForest &Loops,
                                       Table<CycleIndex, LoopExit> Exits) {
  const Node Sink(Graph.size());
  // An endless loop leads to Sink. An exit that is a back edge of an outer loop
  // is replaced in turn.
  for (CycleIndex Loop : Loops.cycles()) {
    Node &To = Exits[Loop].To;
    if (To == NoNode)
      To = Sink;
    else if (To < Loops.header(Loop))
      To = Exits[Loops.innermost(To)].To;
  }
  std::vector<Arc> Arcs;
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From))
      Arcs.push_back({From, To > From ? To : Exits[Loops.innermost(To)].To});
  return postDominatorTree(Digraph(Graph.size() + 1, Arcs));
}

/// Adds the step, the arrival and the regrouping of each node. Reverse
/// postorder ensures that the steps which they depend on already exist.
void ControlDivergence::addBlocks(const Table<CycleIndex, LoopExit> &Exits) {
  Tree PostDominators = postDominatorsOfIterations(Graph, *Loops, Exits);
  const TreeOf<CycleIndex> &Nest = Loops->nest();
  const Quantity Uniform = Solver.add();
  ReachSteps = PathDependences<Node>(Graph.size());
  Arrivals.add(Uniform);
  Regroupings.add(Uniform);
  for (Node N : Graph.nodes().withoutFirst()) {
    Node Dominator = Dominators.parent(N);
    // The outermost loop that holds the dominator but not N. If there is none,
    // this is the loop around both.
    CycleIndex ExitedLoop = Nest.ancestorAt(Loops->innermost(Dominator),
                                            Nest.depth(Loops->around(N)) + 1);
    Node Parent =
        ExitedLoop == Loops->around(N) ? Dominator : Loops->header(ExitedLoop);

    // Whether lanes that are together at Parent take different paths to N.
    Quantity PathChoice = Solver.add();
    unsigned ForwardEdges = 0;
    for (Node From : Graph.predecessors(N)) {
      if (From >= N)
        continue;
      ++ForwardEdges;
      if (Graph.successors(From).size() > 1)
        Solver.depend(PathChoice, Branches[From]);
      dependOnPath(PathChoice, From, Parent);
      dependOnLoopsLeft(PathChoice, From, N);
    }
    bool AllArrive = PostDominators.contains(Parent) &&
                     PostDominators.contains(N) &&
                     PostDominators.encloses(N, Parent);
    ReachSteps.add(N, Parent, AllArrive ? Uniform : PathChoice, Solver);

    Quantity Arrival = Arrivals[Arrivals.add(Solver.add())];
    Quantity Regrouping = Regroupings[Regroupings.add(Solver.add())];
    if (ForwardEdges > 1)
      Solver.depend(Arrival, PathChoice);
    Solver.depend(Regrouping, Regroupings[Dominator]);
    dependOnLoopsLeft(Regrouping, Dominator, N);
    if (Loops->isHeader(N))
      for (Quantity User : {Arrival, Regrouping})
        Solver.depend(User, BackEdgeChoices[Loops->innermost(N)]);
    // An added header branches on the entry that each lane was going to. A phi
    // in such an entry has its edges at the header, so it takes that arrival.
    if (BlockOf[N] == NoNode)
      Solver.depend(Branches[N], Arrival);
    else if (Dominator != FirstNode && BlockOf[Dominator] == NoNode &&
             ForwardEdges == 1 && Graph.predecessors(N)[0] == Dominator)
      Solver.depend(Arrival, Arrivals[Dominator]);
  }
}

/// Says what the departure and the choice of back edge of each loop depend on.
void ControlDivergence::addExitsAndBackEdges(
    const Table<CycleIndex, LoopExit> &Exits) {
  auto CountInside = [&](CycleIndex Loop, Span<Node> Nodes) {
    return size_t(std::count_if(Nodes.begin(), Nodes.end(), [&](Node Member) {
      return Loops->contains(Loop, Member);
    }));
  };
  for (Node From : Graph.nodes())
    if (CycleIndex Loop = Loops->innermost(From);
        CountInside(Loop, Graph.successors(From)) !=
        Graph.successors(From).size()) {
      Solver.depend(Departures[Loop], Branches[From]);
      dependOnPath(Departures[Loop], From, Loops->header(Loop));
    }

  for (CycleIndex Loop : Loops->cycles()) {
    Node Header = Loops->header(Loop);
    // An exit that leaves the outer loop too counts for that one as well.
    if (CycleIndex Outer = Loops->parent(Loop);
        Exits[Loop].Depth < Loops->nest().depth(Outer)) {
      Solver.depend(Departures[Outer], Departures[Loop]);
      dependOnPath(Departures[Outer], Header, Loops->header(Outer));
    }
    if (CountInside(Loop, Graph.predecessors(Header)) < 2)
      continue;
    for (Node Latch : Graph.predecessors(Header)) {
      if (Latch < Header)
        continue;
      // A latch that only chooses between its back edge and an exit does not
      // count: all lanes that stay in the loop take the same edge.
      if (Span<Node> Successors = Graph.successors(Latch);
          Successors.size() > 2 || CountInside(Loop, Successors) > 1)
        Solver.depend(BackEdgeChoices[Loop], Branches[Latch]);
      dependOnPath(BackEdgeChoices[Loop], Latch, Header);
      dependOnLoopsLeft(BackEdgeChoices[Loop], Latch, Header);
    }
  }
}

void ControlDivergence::dependOnPath(Quantity User, Node Below, Node Above) {
  ReachSteps.forEachPart(Below, Above,
                         [&](Quantity Part) { Solver.depend(User, Part); });
}

void ControlDivergence::dependOnLoopsLeft(Quantity User, Node From, Node To) {
  LoopSteps.forEachPart(Loops->innermost(From), Loops->innermost(To),
                        [&](Quantity Part) { Solver.depend(User, Part); });
}

Quantity ControlDivergence::arrival(Node Block) const {
  return Loops ? Arrivals[NodeOf[Block]] : AnyBranch;
}

Quantity ControlDivergence::departure(Node Block) const {
  return Loops ? Departures[Loops->innermost(NodeOf[Block])] : AnyBranch;
}

Quantity ControlDivergence::regrouping(Node Block) const {
  return Loops ? Regroupings[NodeOf[Block]] : AnyBranch;
}

void ControlDivergence::dependOnCyclesLeft(Quantity User, Node From, Node To) {
  if (Loops)
    dependOnLoopsLeft(User, NodeOf[From], NodeOf[To]);
  else
    Solver.depend(User, AnyBranch);
}

void ControlDivergence::dependOnReaching(Quantity User, Node Above,
                                         Node Below) {
  if (Loops)
    dependOnPath(User, NodeOf[Below], NodeOf[Above]);
  else
    Solver.depend(User, AnyBranch);
}

Divergence ControlDivergence::ofReaching(Node Above, Node Below) const {
  if (!Loops)
    return Solver[AnyBranch];
  Divergence Level = Divergence::None;
  ReachSteps.forEachPart(NodeOf[Below], NodeOf[Above], [&](Quantity Part) {
    Level = std::max(Level, Solver[Part]);
  });
  return Level;
}

Node ControlDivergence::commonAncestor(Node A, Node B) const {
  if (A == NoNode)
    return B;
  if (!Loops)
    return FirstNode;
  const Tree &Shape = ReachSteps.shape();
  Node N = Shape.commonAncestor(NodeOf[A], NodeOf[B]);
  while (N != FirstNode && BlockOf[N] == NoNode)
    N = Shape.parent(N);
  return N == FirstNode ? FirstNode : BlockOf[N];
}

} // namespace structurize
