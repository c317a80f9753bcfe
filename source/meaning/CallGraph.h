// The calls between a module's functions.

#ifndef STRUCTURIZE_MEANING_CALLGRAPH_H
#define STRUCTURIZE_MEANING_CALLGRAPH_H

#include "meaning/Decorations.h"
#include "meaning/Operations.h"

namespace structurize {

/// Gives each function the kinds of all that it reaches by these calls.
void spreadToCallers(Table<Node, Convergence> &Functions, ArrayRef<Arc> Calls);

/// What functions inherit from their callers and callees.
class CallGraph {
public:
  explicit CallGraph(const Module &M);

  /// Whether an entry point with MaximallyReconvergesKHR reaches F.
  bool reconvergesMaximally(const Function &F) const {
    return Maximal[F.All.front().InFunction];
  }

  /// A call is of the kinds of all that it reaches. A callee without a body
  /// here sees the other lanes.
  Convergence convergenceOf(const Instruction &I) const;
  /// The sum over what F holds.
  Convergence convergenceOf(const Function &F) const {
    return reached()[F.All.front().InFunction];
  }
  /// The first instruction with one of these kinds, or null.
  const Instruction *first(const BasicBlock &Block, unsigned Kinds) const;

  /// Those of the whole module, read once for all who study its functions.
  const Decorations &decorations() const {
    return Decorated ? *Decorated : Decorated.emplace(M);
  }

private:
  Convergence convergenceIn(const Instruction &I) const;
  const Table<Node, Convergence> &reached() const;

  const Module &M;
  std::vector<Arc> Calls;
  NodeSet Maximal;
  // A structured module never asks for these.
  mutable std::optional<Decorations> Decorated;
  mutable Table<Node, Convergence> Reached;
  mutable DenseSet<const Instruction *> UniformAccesses;
  mutable DenseMap<uint32_t, Cooperation> KnownOpcodes;
};

} // namespace structurize

#endif
