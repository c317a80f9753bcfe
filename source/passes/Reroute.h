// The rewrite of --thread-jumps: redirects edges along their threaded paths.

#ifndef STRUCTURIZE_PASSES_REROUTE_H
#define STRUCTURIZE_PASSES_REROUTE_H

#include "passes/analysis/ThreadableEdges.h"

namespace structurize {

/// Takes a flat function and the complete result of findThreadableEdges for it.
/// Leaves it flat and in SSA form, with the skipped blocks still in place even
/// if they are now unreachable. Flow is invalid afterwards.
///
/// Returns false if repairing SSA form ran out of budget. The function is then
/// only fit to be erased.
bool reroute(FuncOp Function, const FlowGraph &Flow,
             const ThreadableEdges &Threadable);

} // namespace structurize

#endif
