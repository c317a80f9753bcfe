// Why a call of the graph API fails.

#ifndef STRUCTURIZE_GRAPH_FAILURE_H
#define STRUCTURIZE_GRAPH_FAILURE_H

#include "spirv-structurize/graph.h"

#include <optional>

namespace structurize::graph {

/// A status with the contents of a spvs_graph_error. It owns nothing, so that
/// it can be made when memory has run out.
struct Failure {
  spvs_graph_status Status;
  /// If there is a block, the message goes on from "block N".
  const char *Message;
  uint32_t Block = SPVS_GRAPH_NONE;
  uint32_t Cause = SPVS_GRAPH_NONE;
};

/// The outcome of a check, which is empty if it passes.
using MaybeFailure = std::optional<Failure>;

} // namespace structurize::graph

#endif
