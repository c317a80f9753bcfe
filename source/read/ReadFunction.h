// Reads a function of a module into MLIR.

#ifndef STRUCTURIZE_READ_READFUNCTION_H
#define STRUCTURIZE_READ_READFUNCTION_H

#include "ir/Origins.h"
#include "ir/Regions.h"
#include "meaning/CallGraph.h"
#include "read/TypeTable.h"

namespace structurize {

struct FlatFunction {
  FuncOp Body;
  /// For each block of the source; null if it is unreachable.
  std::vector<Block *> Blocks;
};

/// Whether each instruction becomes an op, or only those that lifting looks at.
/// Lifting gives the same words either way.
enum class Detail : uint8_t { ForLifting, Whole };

/// Appends to Into the reachable blocks of a well-formed function, without
/// their merge instructions. The function's location holds its id.
FlatFunction readFunction(const Module &M, const Function &F,
                          const TypeTable &Types, const CallGraph &Calls,
                          Detail Wanted, mlir::ModuleOp Into);

} // namespace structurize

#endif
