// The graph API's entry points: they check what the caller gave, and put it in
// the engine's terms.

#include "Result.h"
#include "engine/Engine.h"

#include <algorithm>
#include <functional>
#include <new>

namespace structurize::graph {

/// Returns nothing if the caller's policy is invalid.
static std::optional<engine::Policy>
policyOf(const spvs_graph_policy &Requested) {
  constexpr uint32_t KnownRules = 2 * SPVS_GRAPH_NO_MESA_WORKAROUND - 1;
  if (Requested.api_version != SPVS_GRAPH_API_VERSION ||
      (Requested.rules & ~KnownRules) != 0 ||
      Requested.max_depth > engine::Policy().MaxTotalDepth ||
      Requested.max_cases == 1)
    return std::nullopt;
  auto Has = [&](uint32_t Mask) { return (Requested.rules & Mask) != 0; };
  engine::Policy Rules = Has(SPVS_GRAPH_NO_EARLY_EXIT)
                             ? engine::Policy::singleExit()
                             : engine::Policy();
  auto Forbid = [&](bool &Entry, uint32_t Mask) { Entry &= !Has(Mask); };
  auto ForbidAnywhere = [&](engine::Allowed &Entry, uint32_t Mask) {
    Entry = Has(Mask) ? engine::Allowed::Never : Entry;
  };
  Forbid(Rules.AllowsOneCaseSwitch, SPVS_GRAPH_NO_ONE_CASE_SWITCH);
  ForbidAnywhere(Rules.Fallthrough, SPVS_GRAPH_NO_FALLTHROUGH);
  ForbidAnywhere(Rules.LoopExitFromSwitch, SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH);
  ForbidAnywhere(Rules.BranchInContinue, SPVS_GRAPH_PLAIN_CONTINUE);
  Forbid(Rules.AllowsConvergentContinue, SPVS_GRAPH_PLAIN_CONTINUE);
  Forbid(Rules.AllowsCodeInContinue, SPVS_GRAPH_EMPTY_CONTINUE);
  Forbid(Rules.BreakPathsInside, SPVS_GRAPH_LOOP_EXITS_AFTER);
  Forbid(Rules.AvoidsMesaLostContinue, SPVS_GRAPH_NO_MESA_WORKAROUND);
  // With selects, the caller would have one more kind of terminator to emit.
  Rules.AllowsSelect = false;
  if (Requested.max_depth != 0)
    Rules.MaxDepth = Requested.max_depth;
  if (Requested.max_cases != 0)
    Rules.MaxCases = Requested.max_cases;
  return Rules;
}

static bool isValid(const spvs_graph_input_block &Block, size_t Count) {
  constexpr uint32_t KnownTraits = 2 * SPVS_GRAPH_HAS_LOOP_MERGE - 1;
  bool HasSelectionMerge = (Block.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0;
  bool HasLoopMerge = (Block.traits & SPVS_GRAPH_HAS_LOOP_MERGE) != 0;
  auto IsBlock = [&](uint32_t Number) { return Number < Count; };
  auto IsBlockOrNone = [&](uint32_t Number) {
    return IsBlock(Number) || Number == SPVS_GRAPH_NONE;
  };
  return (Block.traits & ~KnownTraits) == 0 &&
         !(HasSelectionMerge && HasLoopMerge) &&
         (!(HasSelectionMerge || HasLoopMerge) || IsBlockOrNone(Block.merge)) &&
         (!HasLoopMerge || IsBlockOrNone(Block.continue_target)) &&
         (Block.successors || Block.successor_count == 0) &&
         std::all_of(Block.successors, Block.successors + Block.successor_count,
                     IsBlock);
}

static spvs_graph_status checkBlocks(const spvs_graph_input_block *Blocks,
                                     size_t Count) {
  if (Count > SPVS_GRAPH_MAX_BLOCKS)
    return SPVS_GRAPH_TOO_LARGE;
  if (!Blocks || Count == 0)
    return SPVS_GRAPH_INVALID_INPUT;
  uint64_t Edges = 0;
  for (size_t Number = 0; Number < Count; ++Number) {
    Edges += Blocks[Number].successor_count;
    if (Edges > SPVS_GRAPH_MAX_EDGES)
      return SPVS_GRAPH_TOO_LARGE;
    if (!isValid(Blocks[Number], Count))
      return SPVS_GRAPH_INVALID_INPUT;
  }
  return SPVS_GRAPH_SUCCESS;
}

/// Whether the engine should treat the block's terminator as a switch. One with
/// a single target would have all that follows it in its only case. So that is
/// treated as a jump, unless it declares a merge block to break to.
static bool isSwitch(const spvs_graph_input_block &Block,
                     const engine::Policy &Rules) {
  const uint32_t *End = Block.successors + Block.successor_count;
  if ((Block.traits & SPVS_GRAPH_ENDS_IN_SWITCH) == 0 &&
      Block.successor_count <= 2)
    return false;
  return std::adjacent_find(Block.successors, End, std::not_equal_to()) !=
             End ||
         (Rules.AllowsOneCaseSwitch &&
          (Block.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0);
}

static engine::BlockFacts factsOf(const spvs_graph_input_block &Block,
                                  const engine::Policy &Rules) {
  using Kind = engine::MergeHint::Kind;
  engine::BlockFacts Facts;
  Facts.Lanes.SeesOthers = (Block.traits & SPVS_GRAPH_CONVERGENT) != 0;
  Facts.IsSwitch = isSwitch(Block, Rules);
  Facts.Size = std::max<uint32_t>(Block.size, 1);
  if ((Block.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0)
    Facts.Hint = {Kind::Selection, /*NamesBlocks=*/true, /*HasControl=*/false,
                  Node(Block.merge)};
  if ((Block.traits & SPVS_GRAPH_HAS_LOOP_MERGE) != 0)
    Facts.Hint = {Kind::Loop, /*NamesBlocks=*/true, /*HasControl=*/false,
                  Node(Block.merge), Node(Block.continue_target)};
  return Facts;
}

static engine::Problem problemOf(Span<spvs_graph_input_block> Blocks,
                                 const engine::Policy &Rules) {
  engine::Problem Input;
  Input.Blocks.reserve(Blocks.size());
  std::vector<Arc> Arcs;
  for (const spvs_graph_input_block &Block : Blocks) {
    Node From = Input.Blocks.add(factsOf(Block, Rules));
    for (uint32_t Successor = 0; Successor < Block.successor_count; ++Successor)
      Arcs.push_back({From, Node(Block.successors[Successor])});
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
  if (spvs_graph_status Status = graph::checkBlocks(blocks, block_count))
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
  delete static_cast<structurize::graph::ResultStorage *>(result);
}

uint32_t spvs_graph_api_version(void) { return SPVS_GRAPH_API_VERSION; }

const char *spvs_graph_version(void) { return STRUCTURIZE_VERSION; }
