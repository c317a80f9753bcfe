// The calls between a module's functions, and the properties that pass along
// them.

#ifndef STRUCTURIZE_SPIRV_MEANING_CALLGRAPH_H
#define STRUCTURIZE_SPIRV_MEANING_CALLGRAPH_H

#include "spirv/meaning/Decorations.h"
#include "spirv/meaning/Operations.h"

namespace structurize {

/// Adds to each function the kinds of all the functions that it can reach by
/// these calls. Recursion is allowed.
void spreadToCallers(Table<Node, Convergence> &Functions, ArrayRef<Arc> Calls);

/// A function inherits maximal reconvergence from its callers, and convergence
/// from its callees. The module must outlive this.
class CallGraph {
public:
  explicit CallGraph(const Module &M);

  /// Whether an entry point with MaximallyReconvergesKHR reaches F.
  bool reconvergesMaximally(const Function &F) const {
    return ReconvergesMaximally[F.All.front().InFunction];
  }

  /// A call has the kinds of all the instructions that it can reach. A callee
  /// whose body is not in this module counts as SeesOthers.
  Convergence convergenceOf(const Instruction &I) const;
  /// The union over the instructions of F.
  Convergence convergenceOf(const Function &F) const {
    return functionConvergence()[F.All.front().InFunction];
  }
  /// The first instruction with one of these kinds, or null.
  const Instruction *findFirst(const BasicBlock &Block, unsigned Kinds) const;

  /// The module's decorations. They are read on first use, and kept here so
  /// that the analyses of all functions share them.
  const Decorations &decorations() const {
    return Decorated ? *Decorated : Decorated.emplace(M);
  }

  /// Computes all that is otherwise computed on first use. Afterwards, several
  /// threads may use this object at once.
  void precompute() const {
    decorations();
    functionConvergence();
  }

private:
  Convergence convergenceWithoutCallee(const Instruction &I) const;
  const Table<Node, Convergence> &functionConvergence() const;

  const Module &M;
  std::vector<Arc> Calls;
  NodeSet ReconvergesMaximally;
  // These are computed on first use, so that a module that is only checked and
  // copied does not pay for them.
  mutable std::optional<Decorations> Decorated;
  mutable Table<Node, Convergence> FunctionConvergence;
  mutable DenseSet<const Instruction *> UniformAccesses;
  mutable DenseMap<uint32_t, Cooperation> CooperationCache;
};

} // namespace structurize

#endif
