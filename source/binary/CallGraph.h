// The calls between a module's functions.

#ifndef STRUCTURIZE_BINARY_CALLGRAPH_H
#define STRUCTURIZE_BINARY_CALLGRAPH_H

#include "binary/Module.h"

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

private:
  bool isConvergentItself(const Instruction &I) const;

  const Module &M;
  NodeSet Maximal;
  NodeSet Convergent;
  mutable DenseMap<uint32_t, bool> KnownOpcodes;
};

} // namespace structurize

#endif
