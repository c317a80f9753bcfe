// Runs a plan as its output would run, flags and all. This shares no code with
// the engine's verifier, so that each can check the other.

#ifndef STRUCTURIZE_TEST_ENGINE_WALK_H
#define STRUCTURIZE_TEST_ENGINE_WALK_H

#include "engine/Engine.h"

namespace structurize::test {

/// Takes a lane along each edge of the input through the plan. Returns nothing
/// if each gets to the block that the edge leads to in the input. Otherwise
/// names the first edge that goes astray.
std::optional<std::string> walkEveryEdge(const engine::Plan &Planned,
                                         const engine::Problem &Input);

} // namespace structurize::test

#endif
