// Cuts a graph into regions with one entry each, and makes a small problem of
// each, in which the search can try its choices without the rest.

#ifndef STRUCTURIZE_ENGINE_SEARCHREGIONS_H
#define STRUCTURIZE_ENGINE_SEARCHREGIONS_H

#include "engine/Problem.h"
#include "engine/graph/Cycles.h"

namespace structurize::engine {

/// A function of up to this many blocks is searched as a whole, and a cycle of
/// up to this many is never cut.
constexpr size_t SmallRegion = 48;

/// A region as a problem of its own, with stand-ins for what is around it and
/// for the regions inside it.
struct RegionProblem {
  Problem Subproblem;
  /// The input block of each node, or NoNode for a stand-in for the outside.
  Table<Node, Node> BlockOf;
};

/// A region is named by its entry. The input must outlive this.
class SearchRegions {
public:
  explicit SearchRegions(const Problem &Input);

  /// Returns the region of a block, or NoNode for a block that nothing reaches.
  Node entryOf(Node Block) const { return Entries[Block]; }
  /// Returns the problem of a region, in time that depends on that region only.
  RegionProblem extract(Node Entry);

private:
  /// Sums up the blocks that one block dominates.
  struct Subtree {
    /// The blocks outside that they jump to, highest in the dominator tree
    /// first. Only the first few are kept.
    std::vector<Node> Exits;
    uint32_t Blocks = 1;
    /// The number of blocks, if each region inside counts as one.
    uint32_t UncutBlocks = 1;
    uint32_t Instructions = 0;
    bool IsSensitive = false;
    /// Whether a region starts at its root.
    bool IsCut = false;
  };

  void summarize(Node Block);
  bool mayCut(Node Block) const;
  void addSurroundings(Node Entry, RegionProblem &Region,
                       std::vector<Arc> &Arcs);
  BlockFacts factsOfStandIn(Node Entry) const;

  const Problem &Input;
  Tree Dominators;
  /// The dominator tree, as arcs from each block to its children.
  Digraph Children;
  CycleForest Cycles;
  /// How many blocks each cycle has, with those of the cycles inside it.
  Table<CycleIndex, uint32_t> CycleSizes;
  /// The place of each block in reverse postorder.
  Table<Node, uint32_t> Ranks;
  Table<Node, Subtree> Subtrees;
  Table<Node, Node> Entries;
  /// The node of each block in the problem that extract() is making. Between
  /// its calls, all are NoNode.
  Table<Node, Node> LocalOf;
};

} // namespace structurize::engine

#endif
