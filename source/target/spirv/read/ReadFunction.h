// Reads a function from SPIR-V words into MLIR.

#ifndef STRUCTURIZE_TARGET_SPIRV_READ_READFUNCTION_H
#define STRUCTURIZE_TARGET_SPIRV_READ_READFUNCTION_H

#include "spirv/meaning/CallGraph.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/read/TypeTable.h"

namespace structurize {

/// A function in the flat form; see target/spirv/ir/Regions.h.
struct FlatFunction {
  FuncOp Body;
  /// The MLIR block for each block of the source, or null if it is unreachable.
  std::vector<Block *> Blocks;
};

/// Whether only the instructions that lifting looks at become ops of their own,
/// or all of them, as the passes and MLIR text need. The words that are written
/// after lifting are the same either way.
enum class ReadDetail : uint8_t { ForLifting, EveryInstruction };

/// Makes a spirv.func, without a parent, of the reachable blocks of F, which
/// must be well-formed. Merge instructions are left out; lifting reads them
/// from the words. The location of the new function holds the id of F.
FlatFunction readFunction(const Module &M, const Function &F,
                          const TypeTable &Types, const CallGraph &Calls,
                          ReadDetail Level, MLIRContext *Context);

} // namespace structurize

#endif
