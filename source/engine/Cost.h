// How many branches a lane can be expected to take in a plan.

#ifndef STRUCTURIZE_ENGINE_COST_H
#define STRUCTURIZE_ENGINE_COST_H

#include "engine/Plan.h"
#include "engine/Problem.h"

#include <map>

namespace structurize::engine {

/// How often each arc is taken, for OneRun runs of the function. Integers, so
/// that every machine makes the same plan.
using Traffic = std::map<std::pair<Node, Node>, uint64_t>;
constexpr uint64_t OneRun = 1 << 16;

/// From the branches' weights, and else from the graph's cycles.
Traffic estimateTraffic(const Problem &Input);

/// For OneRun runs. Takes time for each block that each jump passes, so it is
/// for small plans.
uint64_t countBranchesTaken(const Plan &Planned, Traffic Arcs);

} // namespace structurize::engine

#endif
