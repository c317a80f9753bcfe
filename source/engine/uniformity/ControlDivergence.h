// Where the branches of a graph can part lanes. Lanes are taken to run a block
// together when they reach it in the same iterations of the cycles around it.
// Every answer errs towards divergence.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_CONTROLDIVERGENCE_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_CONTROLDIVERGENCE_H

#include "engine/graph/NaturalLoops.h"
#include "engine/uniformity/Dependences.h"

#include <optional>

namespace structurize {

struct LoopExit;

/// Takes any graph; the nodes given to its functions must be reachable. Say
/// what the branches depend on, solve, and then ask.
class ControlDivergence {
public:
  explicit ControlDivergence(const Digraph &Graph);

  Dependences &dependences() { return Solver; }
  Divergence operator[](Quantity Solved) const { return Solver[Solved]; }

  /// Which way the block's terminator goes. The caller says what decides that.
  Quantity branch(Node Block) const { return Branches[Places[Block]]; }
  /// By which edge lanes come to the block. For an entry of an irreducible
  /// cycle, that includes at which entry they are.
  Quantity arrival(Node Block) const;
  /// In which iteration lanes leave the innermost cycle around the block.
  Quantity departure(Node Block) const;
  /// Whether lanes that reach the block together here might not do so under
  /// another reading of the cycles before it.
  Quantity regrouping(Node Block) const;

  /// Makes User diverge if lanes come to To from different iterations of a
  /// cycle around From.
  void dependOnCyclesLeft(Quantity User, Node From, Node To);
  /// Makes User diverge if only some of the lanes at Above get to Below, which
  /// it dominates.
  void dependOnReaching(Quantity User, Node Above, Node Below);
  /// The same question, once solved.
  Divergence ofReaching(Node Above, Node Below) const;

  /// A common dominator that is in no cycle which holds only one of the two,
  /// unless as its header. Takes NoNode for A.
  Node commonAncestor(Node A, Node B) const;

private:
  void makeReducible(const Digraph &Input);
  void addLoops();
  void addBlocks(const Table<NaturalLoop, LoopExit> &Exits);
  void addWaysOutAndRound(const Table<NaturalLoop, LoopExit> &Exits);
  /// Takes places, as do all the tables below but Places.
  void dependOnPath(Quantity User, Node Below, Node Above);
  void dependOnLoopsLeft(Quantity User, Node From, Node To);

  Dependences Solver;
  /// The reachable graph in reverse postorder, with a new first node and a new
  /// header for each irreducible cycle.
  Digraph Graph;
  Table<Node, Node> Places;
  /// The input's node at each place, or NoNode.
  Table<Node, Node> Inputs;
  /// Empty if the cycles are too tangled to be told apart. All answers are then
  /// AnyBranch.
  std::optional<NaturalLoops> Loops;
  Quantity AnyBranch;
  Tree Dominators;

  Table<Node, Quantity> Branches;
  Table<Node, Quantity> Arrivals;
  Table<Node, Quantity> Regroupings;
  Table<NaturalLoop, Quantity> Departures;
  /// By which back edge lanes go round.
  Table<NaturalLoop, Quantity> Repeats;
  /// The dominator tree, with each block after a loop hung below its header. A
  /// step diverges if only some of the lanes at the parent get to the child.
  PathDependences<Node> Reaching;
  /// The loop nest. A step diverges if lanes fall out of step in that loop.
  PathDependences<NaturalLoop> Leaving;
};

} // namespace structurize

#endif
