// The engine: a graph in, a plan out. It decides, and edits nothing. It needs
// only the C++17 standard library, has no global state, and gives the same plan
// for the same input.

#ifndef STRUCTURIZE_ENGINE_ENGINE_H
#define STRUCTURIZE_ENGINE_ENGINE_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"

#include <functional>
#include <string>

namespace structurize::engine {

/// Takes near-linear time, and copies no node. Gives nothing if even one
/// dispatch loop would nest too deep; every graph fits a depth of 4.
std::optional<Plan> planStructure(const Problem &Input, const Policy &Rules);

/// The plan for one set of choices, if it fits without a depth fallback. This
/// is what planStructure searches among. Null stands for the steps' own rules.
std::optional<Plan> planNested(const Problem &Input, const Policy &Rules,
                               Choices *Made);

/// For a client that structures the graph by other means, with nothing in a
/// loop but its cycle: the warnings about what the graph itself leaves open,
/// and about what belongs in a loop beside its cycle.
std::vector<Warning> findDoubtsOfCycles(const Problem &Input, Policy Rules);

/// The first invariant or rule of the policy that the plan breaks, with the
/// block where it does; nothing if the plan is sound.
std::optional<std::string> verifyPlan(const Plan &Planned, const Problem &Input,
                                      const Policy &Rules);

/// One line for each multiplexer, block and warning. NameOf gets the input's
/// blocks; added nodes are called +1, +2 and so on.
std::string printPlan(const Plan &Planned, const Problem &Input,
                      const std::function<std::string(Node)> &NameOf);

} // namespace structurize::engine

#endif
