// Gives cycles one header, and code that nests too deep a dispatch loop.

#ifndef STRUCTURIZE_ENGINE_MULTIPLEXERS_H
#define STRUCTURIZE_ENGINE_MULTIPLEXERS_H

#include "engine/Choices.h"
#include "engine/Policy.h"
#include "engine/WorkingGraph.h"

namespace structurize::engine {

/// Gives each cycle with several entries a multiplexer as its header. Cycles
/// that nest deeper than MaxLoopDepth become one dispatch loop. Notes the loops
/// whose iterations are open, and cuts them where that serves a block.
void makeReducible(WorkingGraph &Working, const Policy &Rules,
                   unsigned MaxLoopDepth, Picker Pick);

/// Makes the whole function one dispatch loop.
void makeDispatchLoop(WorkingGraph &Working, const Policy &Rules);

} // namespace structurize::engine

#endif
