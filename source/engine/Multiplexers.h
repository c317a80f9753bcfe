// Gives each cycle one header, and turns code that nests too deep into a
// dispatch loop.

#ifndef STRUCTURIZE_ENGINE_MULTIPLEXERS_H
#define STRUCTURIZE_ENGINE_MULTIPLEXERS_H

#include "engine/Choices.h"
#include "engine/Policy.h"
#include "engine/WorkingGraph.h"

namespace structurize::engine {

/// Adds rounds of multiplexers until the graph is reducible. Each cycle with
/// several entries gets one as its header. Where cycles nest deeper than
/// MaxLoopDepth, the inner part of the nest becomes one dispatch loop.
///
/// If the function has a sensitive block, this also marks the loops whose
/// iterations are ambiguous, and cuts them where a block needs the other lanes.
/// See Iterations.cpp.
void makeReducible(WorkingGraph &Working, const Policy &Rules,
                   unsigned MaxLoopDepth, ChoicePicker Pick);

/// Makes the whole function one dispatch loop, with every block but the first
/// as a case. No hint is kept after that.
void makeDispatchLoop(WorkingGraph &Working, const Policy &Rules);

} // namespace structurize::engine

#endif
