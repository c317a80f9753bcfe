// Finds the cycles whose graph does not say which lanes are in one iteration,
// and cuts them so that the blocks which need the other lanes get them.

#ifndef STRUCTURIZE_ENGINE_ITERATIONS_H
#define STRUCTURIZE_ENGINE_ITERATIONS_H

#include "engine/LaneEvidence.h"
#include "engine/Policy.h"

namespace structurize::engine {

/// An added loop, that goes round on some of a cycle's edges.
struct CycleCut {
  /// The blocks that its multiplexer leads to, in ascending order. Empty if the
  /// cycle is not cut.
  std::vector<Node> Targets;
  /// The cycle's edges to those blocks that do not go round the added loop.
  std::vector<Arc> Direct;
};

class IterationStudy {
public:
  /// The nodes must be in reverse postorder.
  explicit IterationStudy(const Problem &Input);

  /// Which lanes may be at different entries of the cycle, or go different ways
  /// in it.
  Divergence ofAnyBranch(const Cycle &Studied);

  /// Whether the cycle has one entry, and one directly inside it has several.
  /// Which blocks its back edges skip shows only when that has one entry too.
  bool awaitsInnerCycle(const Cycle &Studied) const;

  struct Finding {
    OpenIterations Open;
    CycleCut Cut;
  };
  Finding study(const Cycle &Studied, CycleCuts Allowed);

private:
  /// A block that every way out of a loop passes, and which lanes may go round
  /// before they get to it.
  struct Skipped {
    Node Block;
    Divergence By;
  };

  const ControlDivergence &control();
  Finding studyIrreducible(const Cycle &Studied);
  Finding studyLoop(const Cycle &Studied);
  Finding studySkippedBlocks(const Cycle &Studied);
  std::optional<Finding> separateBackEdges(const Cycle &Studied);
  bool canEndLoop(const Cycle &Studied, Node Block) const;
  std::vector<Skipped> findSkipped(const Cycle &Studied);
  CycleCut cutAfter(const Cycle &Studied, Span<Node> Stops) const;

  const Problem &Input;
  const Digraph &Graph;
  Tree Dominators;
  CycleForest Cycles;
  DeclaredNest Declared;
  std::optional<ControlDivergence> Control;
};

} // namespace structurize::engine

#endif
