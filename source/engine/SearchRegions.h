// Cuts a graph into regions with one entry each, and makes a small problem of
// each, in which the search can try its choices without the rest.

#ifndef STRUCTURIZE_ENGINE_SEARCHREGIONS_H
#define STRUCTURIZE_ENGINE_SEARCHREGIONS_H

#include "engine/Problem.h"
#include "engine/graph/Cycles.h"

namespace structurize::engine {

/// A function of up to this many blocks is searched whole.
constexpr size_t SmallRegion = 48;

/// A region, with stand-ins for what is around it.
struct RegionProblem {
  Problem Alone;
  /// The input block of each node; NoNode for one that stands for the outside.
  Table<Node, Node> BlockOf;
};

/// A region is named by its entry. The input must outlive this.
class SearchRegions {
public:
  explicit SearchRegions(const Problem &Input);

  /// NoNode for a block that nothing reaches.
  Node entryOf(Node Block) const { return Entries[Block]; }
  /// Takes time for the region alone.
  RegionProblem extract(Node Entry);

private:
  /// Of the blocks that one block dominates.
  struct Subtree {
    /// Where they jump to, other than among themselves. Past a few, the nearest
    /// ones are forgotten.
    std::vector<Node> Exits;
    uint32_t Blocks = 1;
    /// Not counting those in regions of their own.
    uint32_t Uncut = 1;
    uint32_t Instructions = 0;
    bool IsSensitive = false;
    bool IsCut = false;
  };

  void summarize(Node Block);
  bool mayCut(Node Block) const;
  void addSurroundings(Node Entry, RegionProblem &Into, std::vector<Arc> &Arcs);
  BlockFacts factsOfStandIn(Node Entry) const;

  const Problem &Input;
  Tree Dominators;
  Digraph Children;
  CycleForest Cycles;
  Table<CycleIndex, uint32_t> CycleSizes;
  /// The place of each block in reverse postorder.
  Table<Node, uint32_t> Ranks;
  Table<Node, Subtree> Subtrees;
  Table<Node, Node> Entries;
  /// The node of each block in the problem that is being made.
  Table<Node, Node> LocalOf;
};

} // namespace structurize::engine

#endif
