// The caller's policy, in the engine's terms.

#ifndef STRUCTURIZE_GRAPH_RULES_H
#define STRUCTURIZE_GRAPH_RULES_H

#include "Failure.h"
#include "engine/Policy.h"

namespace structurize::graph {

/// The policy must have this library's version.
MaybeFailure checkPolicy(const spvs_graph_policy &Requested);

/// The policy must have passed checkPolicy.
engine::Policy policyOf(const spvs_graph_policy &Requested);

/// Returns the caller's rules, with those that its rules and options imply.
uint32_t rulesOf(const spvs_graph_policy &Requested);

} // namespace structurize::graph

#endif
