#ifndef STRUCTURIZE_READ_READFUNCTION_H
#define STRUCTURIZE_READ_READFUNCTION_H

#include "binary/CallGraph.h"
#include "ir/Origins.h"
#include "ir/Regions.h"
#include "read/TypeTable.h"

namespace structurize {

struct FlatFunction {
  FuncOp Body;
  MergeTable Merges;
};

/// Appends to Into the reachable blocks of a well-formed function. The
/// function's location holds its id.
FlatFunction readFunction(const Module &M, const Function &F,
                          const TypeTable &Types, const CallGraph &Calls,
                          OriginPool &Origins, mlir::ModuleOp Into);

} // namespace structurize

#endif
