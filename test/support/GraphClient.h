// A client of the graph API, which emits either view of a result as SPIR-V.

#ifndef STRUCTURIZE_TEST_GRAPHCLIENT_H
#define STRUCTURIZE_TEST_GRAPHCLIENT_H

#include "support/Translation.h"

namespace structurize::test {

/// The two views of a result of the graph API.
enum class View : uint8_t { Blocks, Tree };

struct Translated {
  spvs_graph_status Status;
  /// These are empty after a failure.
  Words Binary;
  uint32_t Flags = 0;
};

/// Structures the guest with the graph API, under SPVS_GRAPH_VERIFY, and emits
/// that view of the result.
Translated translate(const Words &Guest, View Emitted, uint32_t Rules = 0,
                     uint32_t Options = 0);

/// Combinations of rules that, between them, have each rule on and off.
ArrayRef<uint32_t> samplePolicies();

} // namespace structurize::test

#endif
