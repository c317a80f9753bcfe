// Finds where divergent branches send lanes along different paths, and where
// that can be observed: at joins, and after loops. Lanes are taken to run a
// block together if they reach it in the same iterations of the cycles around
// it. Every answer errs towards divergence.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_CONTROLDIVERGENCE_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_CONTROLDIVERGENCE_H

#include "engine/graph/Cycles.h"
#include "engine/uniformity/Dependences.h"

#include <optional>

namespace structurize {

struct LoopExit;

/// Takes any graph. The blocks that its functions are given must be reachable.
///
/// A client first raises each branch(), or makes it depend on quantities of its
/// own, through dependences(). It then calls dependences().solve(), and reads
/// the level of any quantity with operator[].
class ControlDivergence {
public:
  explicit ControlDivergence(const Digraph &Graph);

  Dependences &dependences() { return Solver; }
  Divergence operator[](Quantity Q) const { return Solver[Q]; }

  /// Which edge lanes take out of the block. It is uniform unless the client
  /// says otherwise.
  Quantity branch(Node Block) const {
    assert(NodeOf[Block] != NoNode && "the block must be reachable");
    return Branches[NodeOf[Block]];
  }
  /// By which edge lanes come to the block. If it diverges, so does a phi
  /// there. For an entry of an irreducible cycle, it also diverges if lanes can
  /// be at different entries.
  Quantity arrival(Node Block) const;
  /// In which iteration lanes leave the innermost cycle around the block.
  Quantity departure(Node Block) const;
  /// Diverges if the set of lanes that run the block together depends on how
  /// the cycles before it become loops. For example, after a cycle that lanes
  /// leave in different iterations, they run the block together if it follows
  /// the loop, but apart if it is placed inside, before a break.
  Quantity regrouping(Node Block) const;

  /// Makes User diverge if lanes can come to To from different iterations of a
  /// cycle that holds From but not To.
  void dependOnCyclesLeft(Quantity User, Node From, Node To);
  /// Makes User diverge if only some of the lanes at Above may get to Below,
  /// which Above dominates.
  void dependOnReaching(Quantity User, Node Above, Node Below);
  /// After solving, the level that dependOnReaching would have given a user.
  Divergence ofReaching(Node Above, Node Below) const;

  /// Returns a block that dominates both A and B. If it is in a cycle that
  /// holds only one of them, it is that cycle's header. If A is NoNode, the
  /// result is B.
  Node commonAncestor(Node A, Node B) const;

private:
  void makeReducible(const Digraph &Input);
  void addLoops();
  void addBlocks(const Table<CycleIndex, LoopExit> &Exits);
  void addExitsAndBackEdges(const Table<CycleIndex, LoopExit> &Exits);
  // These take nodes of Graph, where the public functions take blocks.
  void dependOnPath(Quantity User, Node Below, Node Above);
  void dependOnLoopsLeft(Quantity User, Node From, Node To);

  Dependences Solver;
  /// The reachable part of the input in reverse postorder, with a new first
  /// node and a new header for each irreducible cycle. In this class, a "block"
  /// is a node of the input, and a "node" is one of this graph.
  Digraph Graph;
  /// The node of each block, or NoNode if the block is unreachable.
  Table<Node, Node> NodeOf;
  /// The block of each node, or NoNode if the node was added.
  Table<Node, Node> BlockOf;
  /// The loops of Graph. It is empty if irreducible cycles nest so deep that
  /// Graph is still irreducible. Every answer is then AnyBranch.
  std::optional<CycleForest> Loops;
  /// Diverges if any branch of the graph does.
  Quantity AnyBranch;
  Tree Dominators;

  // What the public functions of the same names return, by node or by loop.
  Table<Node, Quantity> Branches;
  Table<Node, Quantity> Arrivals;
  Table<Node, Quantity> Regroupings;
  Table<CycleIndex, Quantity> Departures;
  /// For each loop, which back edge lanes take to the next iteration.
  Table<CycleIndex, Quantity> BackEdgeChoices;
  /// The dominator tree, except that a node whose dominator is in a loop that
  /// the node is not in has the header of the outermost such loop as its
  /// parent. A step diverges if only some lanes at the parent get to the child.
  PathDependences<Node> ReachSteps;
  /// The tree of loops. A loop's step diverges if lanes can leave it in
  /// different iterations, or take different back edges.
  PathDependences<CycleIndex> LoopSteps;
};

} // namespace structurize

#endif
