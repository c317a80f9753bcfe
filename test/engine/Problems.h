// Inputs for the engine, made from the graphs of support/Graphs.h.

#ifndef STRUCTURIZE_TEST_ENGINE_PROBLEMS_H
#define STRUCTURIZE_TEST_ENGINE_PROBLEMS_H

#include "engine/Cost.h"
#include "engine/Engine.h"
#include "support/Graphs.h"

namespace structurize::test {

/// A problem with that graph and no merge hints. Its two-way branches may
/// become selects.
engine::Problem problemOf(const Graph &Targets);

/// The traffic for a straight chainOfRandomGraphs from seed 0. Each piece gets
/// the traffic that OfPiece gives it as a chain by itself.
engine::ArcFrequencies trafficOfChain(
    uint32_t Pieces,
    const std::function<engine::ArcFrequencies(const Graph &)> &OfPiece);

} // namespace structurize::test

#endif
