// Finds the cycles whose graph does not say which lanes are in one iteration,
// and cuts them so that the blocks which need the other lanes get them.

#ifndef STRUCTURIZE_ENGINE_ITERATIONS_H
#define STRUCTURIZE_ENGINE_ITERATIONS_H

#include "engine/LaneEvidence.h"
#include "engine/Policy.h"

namespace structurize::engine {

/// Describes an added loop, which some of a cycle's edges go round.
struct CycleCut {
  /// The blocks that its multiplexer leads to, in ascending order. Empty if the
  /// cycle is not cut.
  std::vector<Node> Targets;
  /// The cycle's edges to those blocks that do not go round the added loop.
  std::vector<Arc> Direct;
};

class IterationAnalysis {
public:
  /// The nodes must be numbered in reverse postorder, and Input must outlive
  /// this.
  explicit IterationAnalysis(const Problem &Input);

  /// Returns which lanes may be at different entries of the cycle, or go
  /// different ways in it.
  Divergence divergenceOfAnyBranch(const Cycle &Scc);

  /// Returns whether the cycle has one entry, and a cycle directly inside it
  /// has several. It cannot be analyzed until that one has a header too.
  bool awaitsInnerCycle(const Cycle &Scc) const;

  /// How a cycle is to be read: how ambiguous it is, and where to cut it.
  struct CycleReading {
    IterationAmbiguity Ambiguity;
    CycleCut Cut;
  };
  /// Proposes a cut only if AllowedCuts permits it.
  CycleReading analyze(const Cycle &Scc, CycleCuts AllowedCuts);

private:
  /// A block that every way out of a loop passes, but that some lanes may skip
  /// by taking a back edge before it. Level says which lanes.
  struct SkippedBlock {
    Node Block;
    Divergence Level;
  };

  const ControlDivergence &control();
  CycleReading analyzeIrreducible(const Cycle &Scc);
  CycleReading analyzeLoop(const Cycle &Scc);
  CycleReading analyzeSkippedBlocks(const Cycle &Scc);
  std::optional<CycleReading> separateBackEdges(const Cycle &Scc);
  bool canEndLoop(const Cycle &Scc, Node Block) const;
  std::vector<SkippedBlock> findSkipped(const Cycle &Scc);
  CycleCut cutAfter(const Cycle &Scc, Span<Node> Stops) const;

  const Problem &Input;
  const Digraph &Graph;
  Tree Dominators;
  CycleForest Cycles;
  DeclaredNest Declared;
  /// This is solved when control() is first called.
  std::optional<ControlDivergence> Control;
};

} // namespace structurize::engine

#endif
