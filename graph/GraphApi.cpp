// The graph API's entry points. A call goes through these files in turn:
//
//   Rules, Describe, Lanes   put the caller's input in the engine's terms.
//   Report                   prints that, with the engine's plan.
//   Blocks                   writes the plan as the caller's blocks and edges.
//   Assignments              gives the edges' settings a place in the blocks.
//   Statements               reads those blocks as a tree.

#include "Lanes.h"
#include "Report.h"
#include "Result.h"
#include "Rules.h"
#include "engine/Engine.h"

#include <cinttypes>
#include <cstdio>
#include <memory>
#include <new>

namespace structurize::graph {

/// Returns the failure's status, and tells the caller why if it has asked.
static spvs_graph_status report(const Failure &Failed,
                                spvs_graph_error *Error) {
  if (!Error)
    return Failed.Status;
  Error->block = Failed.Block;
  Error->cause = Failed.Cause;
  if (Failed.Block == SPVS_GRAPH_NONE)
    std::snprintf(Error->message, sizeof Error->message, "%s", Failed.Message);
  else
    std::snprintf(Error->message, sizeof Error->message, "block %" PRIu32 " %s",
                  Failed.Block, Failed.Message);
  return Failed.Status;
}

/// The blocks and the policy must have passed their checks. Throws if memory
/// runs out.
static spvs_graph_status structurizeBlocks(InputBlocks Blocks,
                                           const spvs_graph_policy &Requested,
                                           spvs_graph_result *&Output) {
  auto Asks = [&](uint32_t Option) {
    return (Requested.options & Option) != 0;
  };
  engine::Policy Rules = policyOf(Requested);
  engine::Problem Input = problemOf(Blocks, rulesOf(Requested));
  emptyWideSwitches(Input, Rules);
  if (MaybeFailure Failed = describeLanes(Blocks, Requested.rules, Input))
    return report(*Failed, Requested.error);

  std::optional<engine::Plan> Planned = planStructure(Input, Rules);
  if (Requested.print)
    Requested.print(reportOf(Blocks, Requested, Input, Planned).c_str(),
                    Requested.user_data);
  if (!Planned)
    return report({SPVS_GRAPH_TOO_DEEP,
                   "the graph does not fit max_depth; every graph fits 4"},
                  Requested.error);
  if (Asks(SPVS_GRAPH_VERIFY))
    if (std::optional<std::string> Broken = verifyPlan(*Planned, Input, Rules))
      return report({SPVS_GRAPH_UNSOUND_PLAN,
                     ("the plan is unsound: " + *Broken).c_str()},
                    Requested.error);

  auto Result = std::make_unique<ResultStorage>();
  Result->Warnings = doubtsOf(*Planned, Input);
  if (!Result->Warnings.empty() && !Asks(SPVS_GRAPH_GUESS_LANES))
    return report(refusalOf(Result->Warnings.front()), Requested.error);
  Result->warnings = Result->Warnings.data();
  Result->warning_count = static_cast<uint32_t>(Result->Warnings.size());
  placeAssignments(*Result, writeBlocks(*Planned, Input, Rules, *Result));
  listCases(*Result);
  if (Asks(SPVS_GRAPH_BUILD_TREE))
    buildStatements(*Result);
  Output = Result.release();
  return SPVS_GRAPH_SUCCESS;
}

} // namespace structurize::graph

spvs_graph_status spvs_graph_structurize(const spvs_graph_input_block *blocks,
                                         size_t block_count,
                                         const spvs_graph_policy *policy,
                                         spvs_graph_result **result) {
  using namespace structurize::graph;
  if (result)
    *result = nullptr;
  // A policy of another version may be shorter, so no other field is read.
  if (policy && policy->api_version != SPVS_GRAPH_API_VERSION)
    return SPVS_GRAPH_INVALID_OPTIONS;
  const spvs_graph_policy Default = SPVS_GRAPH_POLICY_INIT;
  const spvs_graph_policy &Requested = policy ? *policy : Default;
  if (!result)
    return report(
        {SPVS_GRAPH_INVALID_INPUT, "the pointer to the result is NULL"},
        Requested.error);
  if (MaybeFailure Failed = checkPolicy(Requested))
    return report(*Failed, Requested.error);
  if (MaybeFailure Failed = checkBlocks(blocks, block_count))
    return report(*Failed, Requested.error);
  try {
    return structurizeBlocks({blocks, blocks + block_count}, Requested,
                             *result);
  } catch (const std::bad_alloc &) {
    return report({SPVS_GRAPH_OUT_OF_MEMORY, "memory ran out"},
                  Requested.error);
  }
}

void spvs_graph_free(spvs_graph_result *result) {
  delete static_cast<structurize::graph::ResultStorage *>(result);
}

uint32_t spvs_graph_api_version(void) { return SPVS_GRAPH_API_VERSION; }

const char *spvs_graph_version(void) { return STRUCTURIZE_VERSION; }
