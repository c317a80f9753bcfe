// Turns a graph into dependences of near-linear size. LLVM's uniformity
// analysis searches from each divergent branch for the joins that it reaches by
// disjoint paths, which can take quadratic time. We ask at each join instead
// whether anything between it and its dominator diverges.
//
//        D
//       / \         Lanes come to J by different edges only if the branch in D
//      A   B        or in B diverges. The diamond below A does not count: all
//     / \  |\       lanes at A get to C, whichever way they go.
//     \ /  | E
//      C   |/
//       \  |
//         J
//
// Likewise, lanes leave a loop in different iterations only if an exit's branch
// diverges, or only some of the lanes at the header get to that branch.

#include "engine/uniformity/ControlDivergence.h"

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"

namespace structurize {

/// An exit of a loop, and the depth of the innermost loop that it stays in.
struct LoopExit {
  unsigned Depth = ~0U;
  Node To = NoNode;
};

static Table<NaturalLoop, LoopExit>
findFarthestExits(const Digraph &Graph, const NaturalLoops &Loops) {
  const TreeOf<NaturalLoop> &Nest = Loops.nest();
  Table<NaturalLoop, LoopExit> Exits(Loops.size());
  auto Offer = [&](NaturalLoop Loop, LoopExit Exit) {
    if (Exit.Depth < std::min(Exits[Loop].Depth, Nest.depth(Loop)))
      Exits[Loop] = Exit;
  };
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From)) {
      NaturalLoop Loop = Loops.innermost(From);
      Offer(Loop,
            {Nest.depth(Nest.commonAncestor(Loop, Loops.innermost(To))), To});
    }
  for (NaturalLoop Loop : Loops.loops().backwards())
    Offer(Loops.parent(Loop), Exits[Loop]);
  return Exits;
}

ControlDivergence::ControlDivergence(const Digraph &Input) {
  makeReducible(Input);
  AnyBranch = Solver.add();
  for (Node Place : Graph.nodes()) {
    Branches.add(Solver.add());
    if (Graph.successors(Place).size() > 1)
      Solver.depend(AnyBranch, Branches[Place]);
  }
  Dominators = dominatorTree(Graph);
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From))
      if (To <= From && !Dominators.encloses(To, From))
        return;
  Loops.emplace(Graph);
  addLoops();
  Table<NaturalLoop, LoopExit> Exits = findFarthestExits(Graph, *Loops);
  addBlocks(Exits);
  addWaysOutAndRound(Exits);
}

void ControlDivergence::makeReducible(const Digraph &Input) {
  CycleForest Cycles(Input, MaxStudiedDepth);
  // The root of the forest lends its number to the new first node.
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
  Places = Table<Node, Node>(Extended.size(), NoNode);
  for (Node Block : Order)
    Places[Block] = Inputs.add(Block < Input.size() ? Block : NoNode);
}

void ControlDivergence::addLoops() {
  Leaving = PathDependences<NaturalLoop>(Loops->size());
  Departures.add(Solver.add());
  Repeats.add(Solver.add());
  for (NaturalLoop Loop : Loops->loops()) {
    Departures.add(Solver.add());
    Repeats.add(Solver.add());
    // With several back edges it may be a nest of loops, and lanes then leave
    // the inner one at different times.
    Quantity Step = Solver.add();
    Solver.depend(Step, Departures[Loop]);
    Solver.depend(Step, Repeats[Loop]);
    Leaving.add(Loop, Loops->parent(Loop), Step, Solver);
  }
}

/// Post-dominance within one iteration: each back edge is bent to lead out of
/// its loop. Any one exit will do, since the header reaches them all.
static Tree postDominatorsOfIterations(const Digraph &Graph,
                                       const NaturalLoops &Loops,
                                       Table<NaturalLoop, LoopExit> Exits) {
  const Node Nowhere(Graph.size());
  for (NaturalLoop Loop : Loops.loops()) {
    Node &To = Exits[Loop].To;
    if (To == NoNode)
      To = Nowhere;
    else if (To < Loops.header(Loop))
      To = Exits[Loops.innermost(To)].To;
  }
  std::vector<Arc> Arcs;
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From))
      Arcs.push_back({From, To > From ? To : Exits[Loops.innermost(To)].To});
  return postDominatorTree(Digraph(Graph.size() + 1, Arcs));
}

void ControlDivergence::addBlocks(const Table<NaturalLoop, LoopExit> &Exits) {
  Tree PostDominators = postDominatorsOfIterations(Graph, *Loops, Exits);
  const TreeOf<NaturalLoop> &Nest = Loops->nest();
  const Quantity Never = Solver.add();
  Reaching = PathDependences<Node>(Graph.size());
  Arrivals.add(Never);
  Regroupings.add(Never);
  for (Node Place : Graph.nodes().withoutFirst()) {
    Node Dominator = Dominators.parent(Place);
    NaturalLoop Left = Nest.ancestorAt(Loops->innermost(Dominator),
                                       Nest.depth(Loops->around(Place)) + 1);
    Node Above = Left == Loops->around(Place) ? Dominator : Loops->header(Left);

    // Whether lanes that are together at Above take different ways here.
    Quantity Ways = Solver.add();
    unsigned Edges = 0;
    for (Node From : Graph.predecessors(Place)) {
      if (From >= Place)
        continue;
      ++Edges;
      if (Graph.successors(From).size() > 1)
        Solver.depend(Ways, Branches[From]);
      dependOnPath(Ways, From, Above);
      dependOnLoopsLeft(Ways, From, Place);
    }
    bool AllArrive = PostDominators.contains(Above) &&
                     PostDominators.contains(Place) &&
                     PostDominators.encloses(Place, Above);
    Reaching.add(Place, Above, AllArrive ? Never : Ways, Solver);

    Quantity Arrival = Arrivals[Arrivals.add(Solver.add())];
    Quantity Regrouping = Regroupings[Regroupings.add(Solver.add())];
    if (Edges > 1)
      Solver.depend(Arrival, Ways);
    Solver.depend(Regrouping, Regroupings[Dominator]);
    dependOnLoopsLeft(Regrouping, Dominator, Place);
    if (Loops->isHeader(Place))
      for (Quantity User : {Arrival, Regrouping})
        Solver.depend(User, Repeats[Loops->innermost(Place)]);
    // An added header branches on the entry that each lane was bound for.
    if (Inputs[Place] == NoNode)
      Solver.depend(Branches[Place], Arrival);
    else if (Dominator != FirstNode && Inputs[Dominator] == NoNode &&
             Edges == 1 && Graph.predecessors(Place)[0] == Dominator)
      Solver.depend(Arrival, Arrivals[Dominator]);
  }
}

void ControlDivergence::addWaysOutAndRound(
    const Table<NaturalLoop, LoopExit> &Exits) {
  auto CountInside = [&](NaturalLoop Loop, Span<Node> Blocks) {
    return size_t(std::count_if(Blocks.begin(), Blocks.end(), [&](Node Block) {
      return Loops->contains(Loop, Block);
    }));
  };
  for (Node From : Graph.nodes())
    if (NaturalLoop Loop = Loops->innermost(From);
        CountInside(Loop, Graph.successors(From)) !=
        Graph.successors(From).size()) {
      Solver.depend(Departures[Loop], Branches[From]);
      dependOnPath(Departures[Loop], From, Loops->header(Loop));
    }

  for (NaturalLoop Loop : Loops->loops()) {
    Node Header = Loops->header(Loop);
    if (NaturalLoop Outer = Loops->parent(Loop);
        Exits[Loop].Depth < Loops->nest().depth(Outer)) {
      Solver.depend(Departures[Outer], Departures[Loop]);
      dependOnPath(Departures[Outer], Header, Loops->header(Outer));
    }
    if (CountInside(Loop, Graph.predecessors(Header)) < 2)
      continue;
    for (Node Latch : Graph.predecessors(Header)) {
      if (Latch < Header)
        continue;
      // Lanes that leave do not make those that stay disagree.
      if (Span<Node> Onward = Graph.successors(Latch);
          Onward.size() > 2 || CountInside(Loop, Onward) > 1)
        Solver.depend(Repeats[Loop], Branches[Latch]);
      dependOnPath(Repeats[Loop], Latch, Header);
      dependOnLoopsLeft(Repeats[Loop], Latch, Header);
    }
  }
}

void ControlDivergence::dependOnPath(Quantity User, Node Below, Node Above) {
  Reaching.forEachPart(Below, Above,
                       [&](Quantity Part) { Solver.depend(User, Part); });
}

void ControlDivergence::dependOnLoopsLeft(Quantity User, Node From, Node To) {
  Leaving.forEachPart(Loops->innermost(From), Loops->innermost(To),
                      [&](Quantity Part) { Solver.depend(User, Part); });
}

Quantity ControlDivergence::arrival(Node Block) const {
  return Loops ? Arrivals[Places[Block]] : AnyBranch;
}

Quantity ControlDivergence::departure(Node Block) const {
  return Loops ? Departures[Loops->innermost(Places[Block])] : AnyBranch;
}

Quantity ControlDivergence::regrouping(Node Block) const {
  return Loops ? Regroupings[Places[Block]] : AnyBranch;
}

void ControlDivergence::dependOnCyclesLeft(Quantity User, Node From, Node To) {
  if (Loops)
    dependOnLoopsLeft(User, Places[From], Places[To]);
  else
    Solver.depend(User, AnyBranch);
}

void ControlDivergence::dependOnReaching(Quantity User, Node Above,
                                         Node Below) {
  if (Loops)
    dependOnPath(User, Places[Below], Places[Above]);
  else
    Solver.depend(User, AnyBranch);
}

Divergence ControlDivergence::ofReaching(Node Above, Node Below) const {
  if (!Loops)
    return Solver[AnyBranch];
  Divergence Level = Divergence::None;
  Reaching.forEachPart(Places[Below], Places[Above], [&](Quantity Part) {
    Level = std::max(Level, Solver[Part]);
  });
  return Level;
}

Node ControlDivergence::commonAncestor(Node A, Node B) const {
  if (A == NoNode)
    return B;
  if (!Loops)
    return FirstNode;
  const Tree &Shape = Reaching.shape();
  Node Place = Shape.commonAncestor(Places[A], Places[B]);
  while (Place != FirstNode && Inputs[Place] == NoNode)
    Place = Shape.parent(Place);
  return Place == FirstNode ? FirstNode : Inputs[Place];
}

} // namespace structurize
