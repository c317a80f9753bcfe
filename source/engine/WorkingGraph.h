// The graph while the engine adds nodes to it.

#ifndef STRUCTURIZE_ENGINE_WORKINGGRAPH_H
#define STRUCTURIZE_ENGINE_WORKINGGRAPH_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Problem.h"

namespace structurize::engine {

/// A node has two numbers. Its name is the one that the caller and the plan
/// use, and never changes. The steps that decide see it in reverse postorder,
/// which each round renews.
class WorkingGraph {
public:
  explicit WorkingGraph(const Problem &Input);

  /// The reachable nodes in reverse postorder, without repeated arcs. Nothing
  /// branches to node 0.
  const Problem &ordered() const { return Ordered; }
  Node nameOf(Node InOrder) const { return Names[InOrder]; }
  bool isAdded(Node InOrder) const {
    return Names[InOrder] >= Input.Graph.size();
  }
  const Table<Node, NodeKey> &orderedKeys() const { return OrderedKeys; }

  // These take nodes in order.
  void warn(Warning::Cause Why, Node Block);
  /// Warns about the first sensitive one of Blocks, if there is one.
  void warnAboutFirst(Warning::Cause Why, Span<Node> Blocks);
  void noteSalvaged(Node Header) { Result.Salvaged.push_back(Names[Header]); }
  void noteDissolved(Span<Node> Blocks);
  const std::vector<Warning> &warnings() const { return Result.Warnings; }
  /// Unlike a change through facts(), this shows in ordered() at once.
  void noteIterations(Node Header, OpenIterations Open) {
    Ordered.Blocks[Header].Iterations = Facts[Names[Header]].Iterations = Open;
  }
  /// The plan with these blocks and all that was recorded here.
  Plan finish(PlannedBlocks Blocks);

  // These take and give names.
  const Digraph &graph() const { return Result.Graph; }
  BlockFacts &facts(Node Name) { return Facts[Name]; }
  /// For is the node that it is added for.
  Node addNode(const BlockFacts &Own, Node For);
  /// Takes the hint from one node, and gives it to another if that has none. It
  /// names no blocks there.
  void moveHint(Node From, Node To);
  /// Records a round, with all arcs of the graph that it leaves.
  void commit(Round Done, Span<Arc> Arcs);

private:
  void order();

  const Problem &Input;
  Plan Result;
  Table<Node, BlockFacts> Facts;
  /// For the input's blocks, once there is a dispatch loop.
  Table<Node, uint32_t> Growth;
  /// The input block whose hint each node has.
  Table<Node, Node> HintOwner;
  Table<Node, NodeKey> Keys;
  /// How many nodes were added for each input block.
  Table<Node, uint32_t> AddedFor;
  Problem Ordered;
  Table<Node, NodeKey> OrderedKeys;
  Table<Node, Node> Names;
};

} // namespace structurize::engine

#endif
