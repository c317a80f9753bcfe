// The steps of --whilify, in the order in which Whilify.cpp runs them. Each
// takes an open function. Those that return an Error lift it again themselves,
// and after a failure it is only fit to be erased.

#ifndef STRUCTURIZE_PASSES_WHILIFY_WHILIFYSTEPS_H
#define STRUCTURIZE_PASSES_WHILIFY_WHILIFYSTEPS_H

#include "passes/Transforms.h"

namespace structurize {

/// Where a loop's test leaves through other code, makes that code start at the
/// loop's merge block, so that the test can branch there from the header.
Error endLoopsAtTheirTests(FuncOp Function, const PassContext &Context);

/// Replaces the test at the end of a loop with one in its header, where that
/// can be proved right. Returns those headers. If there are any, the function
/// has to be lifted again before it is written.
DenseSet<Block *> moveTestsToHeaders(FuncOp Function, const Module *Globals);

/// Removes the branches that skip those loops only where their new tests would
/// fail at once. It leaves unreachable blocks for lifting to remove.
void dropGuards(FuncOp Function, const Module *Globals,
                const DenseSet<Block *> &Headers);

/// Turns an opening `if (done) break;` from a selection into the loop's test.
Error makeBreaksPlain(FuncOp Function, const PassContext &Context);

/// In each loop that tests first, moves the increments to the continue block.
void sinkIncrements(FuncOp Function, const Module *Globals);

/// Gives each loop that tests first the shape that SPIRV-Cross prints as `for`
/// or `while`.
Error shapeForPrinting(FuncOp Function, const PassContext &Context);

} // namespace structurize

#endif
