// Leads edges along their threads.

#ifndef STRUCTURIZE_PASSES_REROUTE_H
#define STRUCTURIZE_PASSES_REROUTE_H

#include "analysis/Threads.h"

namespace structurize {

/// Takes a flat function, and leaves it flat and in SSA form, with dead blocks.
/// Flow is spent afterwards. False if the phis would outgrow their budget; the
/// function is then only fit to be erased.
bool reroute(FuncOp Function, const FlowGraph &Flow, const Threads &Wanted);

} // namespace structurize

#endif
