// The engine's private copy of the problem, to which it adds nodes, and the
// parts of the plan that are decided before its blocks.

#ifndef STRUCTURIZE_ENGINE_WORKINGGRAPH_H
#define STRUCTURIZE_ENGINE_WORKINGGRAPH_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Problem.h"

namespace structurize::engine {

/// Each node has two numbers. Its name is the one that the client and the plan
/// use, and never changes. Its ordered number is its place in reverse
/// postorder, and changes with each round of multiplexers.
///
/// The steps that decide work on ordered numbers. In a reducible graph they can
/// then rely on two things: an arc is a back edge exactly if From >= To, and a
/// dominator has a lower number than the nodes that it dominates.
class WorkingGraph {
public:
  /// Input must outlive this.
  explicit WorkingGraph(const Problem &Input);

  /// Returns the problem in ordered numbers. It has only the reachable nodes,
  /// repeats no arc, and has no branch to node 0.
  const Problem &ordered() const { return Ordered; }
  Node nameOf(Node Block) const { return Names[Block]; }
  bool isAdded(Node Block) const { return Names[Block] >= Input.Graph.size(); }
  const Table<Node, NodeKey> &orderedKeys() const { return OrderedKeys; }

  // These take ordered numbers.

  void addDoubt(Doubt::Cause Reason, Node Block);
  /// Doubts the first sensitive block among Blocks, if there is one.
  void doubtFirst(Doubt::Cause Reason, Span<Node> Blocks);
  void noteSalvaged(Node Header) { Result.Salvaged.push_back(Names[Header]); }
  /// Notes that Blocks become part of a dispatch loop.
  void noteDissolved(Span<Node> Blocks);
  /// Unlike a change through facts(), this shows in ordered() at once.
  void noteAmbiguity(Node Header, IterationAmbiguity Ambiguity) {
    Ordered.Blocks[Header].Ambiguity = Facts[Names[Header]].Ambiguity =
        Ambiguity;
  }
  /// Returns the plan with these blocks, in names, and with all that was
  /// recorded here. This object cannot be used afterwards.
  Plan finish(PlannedBlocks Blocks);

  // These take and return names.

  const Digraph &graph() const { return Result.Graph; }
  /// A change to the facts shows in ordered() after the next commit().
  BlockFacts &facts(Node Name) { return Facts[Name]; }
  /// Adds a node without arcs. Its NodeKey is derived from that of Origin.
  Node addNode(const BlockFacts &NewFacts, Node Origin);
  /// Takes the hint from one node, and gives it to another if that has none. It
  /// names no blocks there, and serves only to carry the controls.
  void moveHint(Node From, Node To);
  /// Records a round. Arcs are all the arcs of the graph after it.
  void commit(Round Finished, Span<Arc> Arcs);

private:
  /// Computes Ordered, OrderedKeys and Names anew.
  void order();

  const Problem &Input;
  Plan Result;
  // These are indexed by name.
  Table<Node, BlockFacts> Facts;
  /// The input block whose hint each node has.
  Table<Node, Node> HintOwner;
  Table<Node, NodeKey> Keys;
  /// How many nodes were added for each input block.
  Table<Node, uint32_t> AddedFor;
  // These are indexed by ordered number.
  Problem Ordered;
  Table<Node, NodeKey> OrderedKeys;
  Table<Node, Node> Names;
};

} // namespace structurize::engine

#endif
