// The cost model of the search: how many conditional branches a lane can be
// expected to take in a plan.

#ifndef STRUCTURIZE_ENGINE_COST_H
#define STRUCTURIZE_ENGINE_COST_H

#include "engine/Plan.h"
#include "engine/Problem.h"

#include <map>

namespace structurize::engine {

/// How often each arc is taken if the function is entered EntryFrequency times.
/// These are integers, so that every machine makes the same plan.
using ArcFrequencies = std::map<std::pair<Node, Node>, uint64_t>;
constexpr uint64_t EntryFrequency = 1 << 16;

/// Estimates them from the branch weights. Without weights, an edge that stays
/// in its cycle counts as likelier than one that leaves it.
ArcFrequencies estimateArcFrequencies(const Problem &Input);

/// Returns how many conditional branches are taken in the plan, if the input's
/// arcs have these frequencies. It follows each jump through every block on its
/// way, so use it only for small plans.
uint64_t countBranchesTaken(const Plan &Planned, ArcFrequencies Frequencies);

} // namespace structurize::engine

#endif
