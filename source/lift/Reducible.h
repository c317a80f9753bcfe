#ifndef STRUCTURIZE_LIFT_REDUCIBLE_H
#define STRUCTURIZE_LIFT_REDUCIBLE_H

#include "ir/ValuePool.h"
#include "lift/Normalize.h"

namespace structurize {

/// Gives each cycle with several entries a multiplexer as its header. Cycles
/// that nest deeper than MaxLoopDepth become one dispatch loop. Numbered is
/// renewed.
Error makeReducible(FuncOp Function, NumberedFunction &Numbered,
                    MergeTable &Hints, ValuePool &Pool, unsigned MaxLoopDepth,
                    std::vector<Remark> &Warnings);

/// Makes the whole function one dispatch loop, which needs the least nesting.
Error makeDispatchLoop(FuncOp Function, NumberedFunction &Numbered,
                       MergeTable &Hints, ValuePool &Pool,
                       std::vector<Remark> &Warnings);

/// Warns about the first convergent block among Nodes, if there is one.
void warnAboutCycle(const NumberedFunction &Numbered, ArrayRef<Node> Nodes,
                    bool IsIrreducible, std::vector<Remark> &Warnings);

} // namespace structurize

#endif
