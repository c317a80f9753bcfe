// Decides where the code after each loop starts.

#ifndef STRUCTURIZE_ENGINE_MAINEXITS_H
#define STRUCTURIZE_ENGINE_MAINEXITS_H

#include "engine/Choices.h"
#include "engine/Policy.h"
#include "engine/Problem.h"
#include "engine/graph/Cycles.h"

namespace structurize::engine {

/// For each loop, its main exit: the block from which code is after the loop.
/// NoNode means that the code after the loop starts beyond what the header
/// dominates, or that there is none, so that all the header dominates may stand
/// inside.
using MainExits = Table<CycleIndex, Node>;

/// Guesses the main exit of each loop from the graph, without regard to its
/// hint. Input must be reducible and numbered as by WorkingGraph::ordered().
MainExits findMainExits(const Problem &Input, const CycleForest &Loops,
                        const Tree &Dominators, const Policy &Rules,
                        ChoicePicker Pick);

} // namespace structurize::engine

#endif
