// Checks the caller's blocks, and reads their traits as the engine's facts.

#include "Describe.h"

#include <algorithm>
#include <functional>

namespace structurize::graph {

/// Returns what is wrong with a block of a graph of Count blocks, or null.
static const char *faultOf(const spvs_graph_input_block &Block, size_t Count) {
  auto Has = [&](uint32_t Mask) { return (Block.traits & Mask) != 0; };
  auto IsBlock = [&](uint32_t Number) { return Number < Count; };
  auto IsBlockOrNone = [&](uint32_t Number) {
    return IsBlock(Number) || Number == SPVS_GRAPH_NONE;
  };
  if (Block.traits >= 2 * SPVS_GRAPH_HAS_WEIGHTS)
    return "has an unknown trait";
  if (!Block.successors && Block.successor_count != 0)
    return "counts successors, but their pointer is NULL";
  if (!std::all_of(Block.successors, Block.successors + Block.successor_count,
                   IsBlock))
    return "has a successor that is out of range";
  if (Has(SPVS_GRAPH_HAS_SELECTION_MERGE) && Has(SPVS_GRAPH_HAS_LOOP_MERGE))
    return "has both a selection merge and a loop merge";
  if (Has(SPVS_GRAPH_HAS_SELECTION_MERGE | SPVS_GRAPH_HAS_LOOP_MERGE) &&
      !IsBlockOrNone(Block.merge))
    return "has a merge that is out of range";
  if (Has(SPVS_GRAPH_HAS_LOOP_MERGE) && !IsBlockOrNone(Block.continue_target))
    return "has a continue_target that is out of range";
  if (Has(SPVS_GRAPH_NEEDS_UNIFORM_VALUE) && !IsBlock(Block.uniform_source))
    return "has a uniform_source that is out of range";
  if (Has(SPVS_GRAPH_NEED_IS_CONDITIONAL) &&
      !Has(SPVS_GRAPH_NEEDS_SUBGROUP | SPVS_GRAPH_NEEDS_WORKGROUP))
    return "has a conditional need, but needs neither subgroup nor workgroup";
  if (Has(SPVS_GRAPH_HAS_WEIGHTS) && Block.successor_count != 2)
    return "has weights, but not two successors";
  return nullptr;
}

MaybeFailure checkBlocks(const spvs_graph_input_block *Blocks, size_t Count) {
  if (Count > SPVS_GRAPH_MAX_BLOCKS)
    return Failure{SPVS_GRAPH_TOO_LARGE, "the graph has too many blocks"};
  if (!Blocks || Count == 0)
    return Failure{SPVS_GRAPH_INVALID_INPUT, "the graph has no block"};
  uint64_t Edges = 0;
  for (uint32_t Number = 0; Number < Count; ++Number) {
    Edges += Blocks[Number].successor_count;
    if (Edges > SPVS_GRAPH_MAX_EDGES)
      return Failure{SPVS_GRAPH_TOO_LARGE, "the graph has too many edges"};
    if (const char *Fault = faultOf(Blocks[Number], Count))
      return Failure{SPVS_GRAPH_INVALID_INPUT, Fault, Number};
  }
  return std::nullopt;
}

/// Whether the engine should treat the block's terminator as a switch. One with
/// a single target would have all that follows it in its only case. So that is
/// treated as a jump, unless it declares a merge block to break to.
static bool isSwitch(const spvs_graph_input_block &Block, uint32_t Rules) {
  const uint32_t *End = Block.successors + Block.successor_count;
  // Without switches, one with a single label is just a two-way branch.
  bool SaysSo = (Block.traits & SPVS_GRAPH_ENDS_IN_SWITCH) != 0 &&
                (Rules & SPVS_GRAPH_NO_SWITCH) == 0;
  if (!SaysSo && Block.successor_count <= 2)
    return false;
  return std::adjacent_find(Block.successors, End, std::not_equal_to()) !=
             End ||
         ((Rules & SPVS_GRAPH_NO_ONE_CASE_SWITCH) == 0 &&
          (Block.traits & SPVS_GRAPH_HAS_SELECTION_MERGE) != 0);
}

static engine::BlockFacts factsOf(const spvs_graph_input_block &Block,
                                  uint32_t Rules) {
  using Kind = engine::MergeHint::Kind;
  auto Has = [&](uint32_t Mask) { return (Block.traits & Mask) != 0; };
  engine::BlockFacts Facts;
  Facts.IsSwitch = isSwitch(Block, Rules);
  Facts.Size = std::max<uint32_t>(Block.size, 1);
  if (Has(SPVS_GRAPH_HAS_WEIGHTS))
    Facts.Weights = {Block.weights[0], Block.weights[1]};
  if (Has(SPVS_GRAPH_HAS_SELECTION_MERGE))
    Facts.Hint = {Kind::Selection, /*NamesBlocks=*/true, /*HasControl=*/false,
                  Node(Block.merge)};
  if (Has(SPVS_GRAPH_HAS_LOOP_MERGE))
    Facts.Hint = {Kind::Loop, /*NamesBlocks=*/true, /*HasControl=*/false,
                  Node(Block.merge), Node(Block.continue_target)};

  Facts.Lanes.SeesOthers = Has(SPVS_GRAPH_CONVERGENT);
  Facts.Lanes.NeedsOthers =
      Has(SPVS_GRAPH_NEEDS_WORKGROUP)  ? LaneGroup::Workgroup
      : Has(SPVS_GRAPH_NEEDS_SUBGROUP) ? LaneGroup::Subgroup
                                       : LaneGroup::None;
  Facts.HasCall = Has(SPVS_GRAPH_NEED_IS_CONDITIONAL);
  Facts.Lanes.HasWorkgroupBarrier =
      Has(SPVS_GRAPH_NEEDS_WORKGROUP) && !Facts.HasCall;
  Facts.Lanes.NeedsUniformValue = Has(SPVS_GRAPH_NEEDS_UNIFORM_VALUE);
  Facts.Branch = Has(SPVS_GRAPH_UNIFORM_IN_WORKGROUP) ? Divergence::None
                 : Has(SPVS_GRAPH_UNIFORM_IN_SUBGROUP)
                     ? Divergence::BetweenSubgroups
                     : Divergence::BetweenLanes;
  return Facts;
}

void emptyWideSwitches(engine::Problem &Input, const engine::Policy &Rules) {
  if (Rules.maxImpliedDepth() == 0)
    return;
  const Digraph &Graph = Input.Graph;
  std::vector<Node> Reached = reversePostorder(Graph);
  auto Leaves = [&](Node Block) { return Graph.successors(Block).empty(); };
  if (size_t(std::count_if(Reached.begin(), Reached.end(), Leaves)) <=
      engine::MaxReturningCases)
    return;
  for (Node Block : Reached)
    if (Graph.successors(Block).size() > engine::MaxReturningCases &&
        !allows(Rules.LongRowOfExits, Input.Blocks[Block].Hint.declares(
                                          engine::MergeHint::Kind::Selection)))
      for (Node Case : Graph.successors(Block))
        Input.Blocks[Case].IsReconvergencePoint = true;
}

engine::Problem problemOf(InputBlocks Blocks, uint32_t Rules) {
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
