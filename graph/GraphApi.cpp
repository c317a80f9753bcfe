// The graph API's entry points: they check what the caller gave, and put it in
// the engine's terms.

#include "Result.h"
#include "engine/Engine.h"

#include <algorithm>
#include <functional>
#include <new>

namespace structurize::graph {

static std::optional<engine::Policy> policyOf(const spvs_graph_policy &Given) {
  constexpr uint32_t KnownRules = 2 * SPVS_GRAPH_NO_MESA_WORKAROUND - 1;
  if (Given.api_version != SPVS_GRAPH_API_VERSION ||
      (Given.rules & ~KnownRules) != 0 ||
      Given.max_depth > engine::Policy().MaxTotalDepth || Given.max_cases == 1)
    return std::nullopt;
  auto Has = [&](uint32_t Rules) { return (Given.rules & Rules) != 0; };
  engine::Policy Made = Has(SPVS_GRAPH_NO_EARLY_EXIT)
                            ? engine::Policy::singleExit()
                            : engine::Policy();
  auto Forbid = [&](bool &Entry, uint32_t Rules) { Entry &= !Has(Rules); };
  auto ForbidAnywhere = [&](engine::Allowed &Entry, uint32_t Rules) {
    Entry = Has(Rules) ? engine::Allowed::Never : Entry;
  };
  Forbid(Made.AllowsOneCaseSwitch, SPVS_GRAPH_NO_ONE_CASE_SWITCH);
  ForbidAnywhere(Made.Fallthrough, SPVS_GRAPH_NO_FALLTHROUGH);
  ForbidAnywhere(Made.LoopExitFromSwitch, SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH);
  ForbidAnywhere(Made.BranchInContinue, SPVS_GRAPH_PLAIN_CONTINUE);
  Forbid(Made.AllowsConvergentContinue, SPVS_GRAPH_PLAIN_CONTINUE);
  Forbid(Made.AllowsCodeInContinue, SPVS_GRAPH_EMPTY_CONTINUE);
  Forbid(Made.BreakPathsInside, SPVS_GRAPH_LOOP_EXITS_AFTER);
  Forbid(Made.AvoidsMesaLostContinue, SPVS_GRAPH_NO_MESA_WORKAROUND);
  // The caller would have one more kind of terminator to emit.
  Made.AllowsSelect = false;
  if (Given.max_depth != 0)
    Made.MaxDepth = Given.max_depth;
  if (Given.max_cases != 0)
    Made.MaxCases = Given.max_cases;
  return Made;
}

static bool isValid(const spvs_graph_input_block &Own, size_t Count) {
  constexpr uint32_t KnownTraits = 2 * SPVS_GRAPH_HAS_LOOP_MERGE - 1;
  bool Selects = (Own.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0;
  bool Loops = (Own.traits & SPVS_GRAPH_HAS_LOOP_MERGE) != 0;
  auto IsBlock = [&](uint32_t Number) { return Number < Count; };
  auto IsBlockOrNone = [&](uint32_t Number) {
    return IsBlock(Number) || Number == SPVS_GRAPH_NONE;
  };
  return (Own.traits & ~KnownTraits) == 0 && !(Selects && Loops) &&
         (!(Selects || Loops) || IsBlockOrNone(Own.merge)) &&
         (!Loops || IsBlockOrNone(Own.continue_target)) &&
         (Own.successors || Own.successor_count == 0) &&
         std::all_of(Own.successors, Own.successors + Own.successor_count,
                     IsBlock);
}

static spvs_graph_status check(const spvs_graph_input_block *Blocks,
                               size_t Count) {
  if (Count > SPVS_GRAPH_MAX_BLOCKS)
    return SPVS_GRAPH_TOO_LARGE;
  if (!Blocks || Count == 0)
    return SPVS_GRAPH_INVALID_INPUT;
  uint64_t Edges = 0;
  for (size_t At = 0; At < Count; ++At) {
    Edges += Blocks[At].successor_count;
    if (Edges > SPVS_GRAPH_MAX_EDGES)
      return SPVS_GRAPH_TOO_LARGE;
    if (!isValid(Blocks[At], Count))
      return SPVS_GRAPH_INVALID_INPUT;
  }
  return SPVS_GRAPH_SUCCESS;
}

/// A switch with one target would hold all that follows it. So it is a jump,
/// unless it declares a merge to break to.
static bool isSwitch(const spvs_graph_input_block &Own,
                     const engine::Policy &Rules) {
  const uint32_t *End = Own.successors + Own.successor_count;
  if ((Own.traits & SPVS_GRAPH_ENDS_IN_SWITCH) == 0 && Own.successor_count <= 2)
    return false;
  return std::adjacent_find(Own.successors, End, std::not_equal_to()) != End ||
         (Rules.AllowsOneCaseSwitch &&
          (Own.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0);
}

static engine::BlockFacts factsOf(const spvs_graph_input_block &Own,
                                  const engine::Policy &Rules) {
  using Kind = engine::MergeHint::Kind;
  engine::BlockFacts Facts;
  Facts.Lanes.SeesOthers = (Own.traits & SPVS_GRAPH_CONVERGENT) != 0;
  Facts.IsSwitch = isSwitch(Own, Rules);
  Facts.Size = std::max<uint32_t>(Own.size, 1);
  if ((Own.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0)
    Facts.Hint = {Kind::Selection, true, false, Node(Own.merge)};
  if ((Own.traits & SPVS_GRAPH_HAS_LOOP_MERGE) != 0)
    Facts.Hint = {Kind::Loop, true, false, Node(Own.merge),
                  Node(Own.continue_target)};
  return Facts;
}

static engine::Problem problemOf(Span<spvs_graph_input_block> Blocks,
                                 const engine::Policy &Rules) {
  engine::Problem Input;
  Input.Blocks.reserve(Blocks.size());
  std::vector<Arc> Arcs;
  for (const spvs_graph_input_block &Own : Blocks) {
    Node From = Input.Blocks.add(factsOf(Own, Rules));
    for (uint32_t At = 0; At < Own.successor_count; ++At)
      Arcs.push_back({From, Node(Own.successors[At])});
  }
  Input.Graph = Digraph(Blocks.size(), Arcs);
  return Input;
}

} // namespace structurize::graph

spvs_graph_status spvs_graph_structurize(const spvs_graph_input_block *blocks,
                                         size_t block_count,
                                         const spvs_graph_policy *policy,
                                         spvs_graph_result **result) {
  using namespace structurize;
  if (!result)
    return SPVS_GRAPH_INVALID_INPUT;
  *result = nullptr;
  const spvs_graph_policy Default = SPVS_GRAPH_POLICY_INIT;
  std::optional<engine::Policy> Rules =
      graph::policyOf(policy ? *policy : Default);
  if (!Rules)
    return SPVS_GRAPH_INVALID_OPTIONS;
  if (spvs_graph_status Status = graph::check(blocks, block_count))
    return Status;
  try {
    engine::Problem Input =
        graph::problemOf({blocks, blocks + block_count}, *Rules);
    std::optional<engine::Plan> Planned = planStructure(Input, *Rules);
    if (!Planned)
      return SPVS_GRAPH_TOO_DEEP;
    *result = graph::resultOf(*Planned, Input).release();
  } catch (const std::bad_alloc &) {
    return SPVS_GRAPH_OUT_OF_MEMORY;
  }
  return SPVS_GRAPH_SUCCESS;
}

void spvs_graph_free(spvs_graph_result *result) {
  delete static_cast<structurize::graph::Result *>(result);
}

uint32_t spvs_graph_api_version(void) { return SPVS_GRAPH_API_VERSION; }

const char *spvs_graph_version(void) { return STRUCTURIZE_VERSION; }
