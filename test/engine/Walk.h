// Runs a plan as its output would run, flags and all, with nothing of the
// engine's own verifier.

#ifndef STRUCTURIZE_TEST_ENGINE_WALK_H
#define STRUCTURIZE_TEST_ENGINE_WALK_H

#include "engine/Cost.h"
#include "engine/Engine.h"
#include "support/Graphs.h"

namespace structurize::test {

/// Two-way branches may become selects; there are no hints.
engine::Problem problemOf(const Graph &Targets);

/// For chainOfRandomGraphs from seed 0: each piece has the traffic that it
/// would have as a chain by itself.
engine::Traffic
trafficOfChain(uint32_t Pieces,
               const std::function<engine::Traffic(const Graph &)> &OfPiece);

/// Takes each edge of the input through the plan. Empty if each leads to the
/// block that it did in the input; otherwise says which does not.
std::string walkEveryEdge(const engine::Plan &Planned,
                          const engine::Problem &Input);

} // namespace structurize::test

#endif
