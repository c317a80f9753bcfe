// The control step of the proof: for each edge out of an anchor, finds the one
// path that the new function takes to the next anchor. Pairing.h defines the
// terms, and Routes.cpp explains the method.

#ifndef STRUCTURIZE_SPIRV_PROVE_ROUTES_H
#define STRUCTURIZE_SPIRV_PROVE_ROUTES_H

#include "spirv/prove/GlueEvaluator.h"

#include <deque>

namespace structurize {

/// One way to get from an anchor to the next, in both functions.
struct Route {
  /// The blocks that each function passes, both ends included. A route starts
  /// at an anchor or at the function's first block, and ends at the next anchor
  /// or at a block that ends the function. The new path leaves out the guards
  /// that the route leaps over; see GuardRowIndex.h.
  SmallVector<Node, 2> OldPath;
  SmallVector<Node, 2> NewPath;
  bool StartsFunction = false;
  bool EndsFunction = false;
  /// The condition or selector that the old function branches on at the start
  /// of the route. It is NoId if the branch has only one way to go.
  Id Selector;
  /// The value that Selector has on this route.
  uint64_t SelectorValue = 0;
  /// Whether SelectorValue represents all the values that neither function
  /// tests for, which all take the default of a switch.
  bool IsRepresentative = false;
};

/// Returns the route from the start of the function, and one for each way out
/// of each anchor. Fails if the two functions arrive at different anchors, or
/// if a branch of the new function cannot be evaluated. The routes hold only if
/// the claims that this leaves in Glue.Assumptions do. Those claims point into
/// the result, so it must not be copied.
Expected<std::deque<Route>> findRoutes(const Pairing &Pair,
                                       GlueEvaluator &Glue);

/// Visits those routes out of anchors that can be found, passing at most
/// MaxSteps blocks in all, and returns whether that was all of them. This
/// serves reports and proves nothing, so the two functions may differ.
bool visitDecidedRoutes(const Pairing &Pair, GlueEvaluator &Glue,
                        size_t MaxSteps,
                        function_ref<void(const Route &)> Visit);

} // namespace structurize

#endif
