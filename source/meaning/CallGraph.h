// The calls between a module's functions.

#ifndef STRUCTURIZE_MEANING_CALLGRAPH_H
#define STRUCTURIZE_MEANING_CALLGRAPH_H

#include "meaning/Operations.h"

namespace structurize {

/// What functions inherit from their callers and callees.
class CallGraph {
public:
  explicit CallGraph(const Module &M);

  /// Whether an entry point with MaximallyReconvergesKHR reaches F.
  bool reconvergesMaximally(const Function &F) const {
    return Maximal[F.All.front().InFunction];
  }

  /// Whether it matters which lanes run I together. A call counts if its callee
  /// holds such an instruction, or has no body here.
  bool isConvergent(const Instruction &I) const;
  /// Whether F holds such an instruction.
  bool isConvergent(const Function &F) const {
    return Convergent[F.All.front().InFunction];
  }
  /// Null if the block has none.
  const Instruction *firstConvergent(const BasicBlock &Own) const;

  /// Whether I gives a lane values from others. A call counts if its callee
  /// holds such an instruction.
  bool isExchange(const Instruction &I) const;

private:
  Cooperation cooperationIn(const Instruction &I) const;

  const Module &M;
  NodeSet Maximal;
  NodeSet Convergent;
  NodeSet Exchanging;
  mutable DenseMap<uint32_t, Cooperation> KnownOpcodes;
};

} // namespace structurize

#endif
