// The engine decides how to structure a control-flow graph, and edits nothing.
// A client describes a function as a Problem, says what its target allows as a
// Policy, and gets a Plan, which it then applies to its own IR. The engine
// needs only the C++17 standard library, has no global state, and gives the
// same plan for the same input.
//
// These terms are used throughout:
//
//  - A lane is one invocation of the function. Structure decides which lanes
//    run a block together. A block is sensitive if that matters to one of its
//    operations: a ballot, a barrier, or an access whose index into an array of
//    descriptors has to be uniform. LaneFacts has the details.
//  - An arc joins two nodes of a Digraph. An edge is one way out of a branch.
//  - A construct is a selection, a switch or a loop, as in SPIR-V. It starts at
//    its header, and the code after it starts at its merge block.
//  - A hint is a merge instruction of the input. A construct that the input
//    declared in this way is kept if the plan has it with the same merge block.
//  - A flag is an added integer that says which block a lane is bound for. A
//    jump that no break or continue can express sets a flag, goes as far as it
//    can, and is sent on from there by a test of the flag.
//  - A multiplexer is an added node that takes over the edges into several
//    blocks and branches to them on a flag. A dispatch loop is a loop around a
//    multiplexer; it can stand for any graph in a constant depth.
//  - A break path is code outside a loop's cycle that runs on only one of the
//    loop's several ways out.
//  - A reading of a graph is one way to divide it into loops. Each lane
//    computes the same under all of them, but with different lanes beside it.
//  - A doubt is a sensitive block for which the input does not say which lanes
//    should run it together. The plan makes a guess, and records a Doubt.
//
// Engine.cpp lists the steps.

#ifndef STRUCTURIZE_ENGINE_ENGINE_H
#define STRUCTURIZE_ENGINE_ENGINE_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"

#include <functional>
#include <string>

namespace structurize::engine {

/// Plans a structured form of Input that obeys Rules. No block is copied, every
/// lane runs the input's blocks in the same order as before, and the time is
/// near-linear in the size of the graph.
///
/// Input must have at least one node and a BlockFacts for each. Returns nothing
/// only if even a single dispatch loop would nest too deep; every graph fits a
/// depth of 4.
std::optional<Plan> planStructure(const Problem &Input, const Policy &Rules);

/// Makes one plan with the natural nesting, and neither searches for a cheaper
/// one nor falls back on a flatter one. Returns nothing if it nests too deep.
///
/// If Chosen is null, every step follows its heuristic. Otherwise the steps
/// take the options in Chosen->Overrides, and list in Chosen->Offered the
/// choice points that they meet.
std::optional<Plan> planNested(const Problem &Input, const Policy &Rules,
                               Choices *Chosen);

/// Checks a plan against its input, SPIR-V's rules of structure and the policy.
/// Returns a message that names the first broken rule and its block, or nothing
/// if the plan is sound.
std::optional<std::string> verifyPlan(const Plan &Planned, const Problem &Input,
                                      const Policy &Rules);

/// Prints one line for each multiplexer, block and doubt, in the notation
/// that PrintPlan.cpp explains. NameOf is called for the input's blocks only;
/// added nodes are called +1, +2 and so on.
std::string printPlan(const Plan &Planned, const Problem &Input,
                      const std::function<std::string(Node)> &NameOf);

} // namespace structurize::engine

#endif
