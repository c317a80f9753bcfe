// Runs the engine's steps in order, and falls back on flatter plans where the
// natural one would nest too deep. The steps are:
//
//   WorkingGraph   drops dead blocks and repeated arcs, and numbers the rest in
//                  reverse postorder.
//   Multiplexers   gives each cycle one header, so that the graph is reducible.
//   Placement      decides which loop each block stands in.
//   ScopeTree      turns the dominator tree into a tree of nested scopes.
//   FreeJumps      orders siblings and adds wrappers, to save flags.
//   Outline        lays that tree out as a sequence.
//   GuardRows      limits how deep guards nest where there are no breaks.
//   Planner        makes the blocks and branches of the output.
//   ImpliedDepth   cuts up long rows of exits; the planner then runs again.
//   FlagNumbers    gives the flag its values.
//
// Search repeats these steps with other choices if the plan has a flag.

#include "engine/Engine.h"

#include "engine/FlagNumbers.h"
#include "engine/FreeJumps.h"
#include "engine/GuardRows.h"
#include "engine/ImpliedDepth.h"
#include "engine/Multiplexers.h"
#include "engine/Planner.h"
#include "engine/Search.h"
#include "engine/graph/Cycles.h"

#include <algorithm>

namespace structurize::engine {

/// SPIR-V lets no block of a continue construct end the function, and an
/// unreachable merge block counts as doing so. Adds the header of each loop
/// with such a block to Headers, and returns whether any was not there yet.
static bool markDeadEndsInContinues(const PlannedBlocks &Blocks,
                                    NodeSet &Headers) {
  Table<BlockIndex, uint32_t> DeadEndsBefore;
  uint32_t DeadEnds = 0;
  for (const PlannedBlock &Block : Blocks) {
    DeadEndsBefore.add(DeadEnds);
    DeadEnds += Block.EndsIn == Terminator::Unreachable ? 1 : 0;
  }
  bool IsNew = false;
  for (const PlannedBlock &Block : Blocks)
    if (Block.Heads == Construct::Loop &&
        DeadEndsBefore[Block.Continue] != DeadEndsBefore[Block.Merge]) {
      IsNew |= !Headers[Block.HintOf];
      Headers[Block.HintOf] = true;
    }
  return IsNew;
}

/// Runs the steps that come after the multiplexers. Returns nothing if the plan
/// would nest too deep; otherwise Working is used up.
static std::optional<Plan> planReducible(WorkingGraph &Working,
                                         const Policy &Rules, NestingMode Mode,
                                         ChoicePicker Pick = {}) {
  const Problem &Input = Working.ordered();
  NodeSet ShortContinues(Input.Graph.size());
  // Only the finished blocks show whether a merge block is unreachable. If one
  // is in a continue construct, plan again with at most the latch in there.
  while (true) {
    Placement Placed = placeBlocks(Input, Rules, Mode, ShortContinues, Pick);
    ScopeTree Scopes = buildScopeTree(Input, Rules, Placed);
    chooseFreeJumps(Scopes, Input, Rules, Pick);
    Outline Layout = layOut(std::move(Scopes));
    if (Rules.MaxNestedGuards != 0)
      breakRowsOfGuards(Layout, Rules.MaxNestedGuards);
    std::optional<PlannedBlocks> Blocks = planWithShortRows(Layout, Rules, [&] {
      return planBlocks(Input, Rules, Mode, Layout, Pick);
    });
    if (!Blocks)
      return std::nullopt;
    if (markDeadEndsInContinues(*Blocks, ShortContinues))
      continue;
    for (auto [Reason, Block] : Placed.Doubts)
      Working.addDoubt(Reason, Block);
    for (const PlacedLoop &Loop : Placed.Loops)
      if (Loop.FollowsHint && !Loop.KeepsHint)
        Working.noteSalvaged(Loop.Header);
    Plan Planned = Working.finish(std::move(*Blocks));
    Planned.Flags = numberFlags(Planned.Graph, Planned.Blocks);
    return Planned;
  }
}

static size_t countLoopHints(const Problem &Input) {
  return std::count_if(Input.Blocks.begin(), Input.Blocks.end(),
                       [](const BlockFacts &Facts) {
                         return Facts.Hint.Type == MergeHint::Kind::Loop;
                       });
}

static std::optional<Plan> planNested(WorkingGraph &Working,
                                      const Policy &Rules, Choices *Chosen) {
  ChoicePicker Pick(Chosen, Working.orderedKeys());
  // Declared loops do not count against MaxDepth.
  makeReducible(
      Working, Rules,
      std::min<size_t>(Rules.MaxDepth + countLoopHints(Working.ordered()),
                       Rules.MaxTotalDepth),
      Pick);
  return planReducible(Working, Rules, NestingMode::Nested, Pick);
}

std::optional<Plan> planNested(const Problem &Input, const Policy &Rules,
                               Choices *Chosen) {
  WorkingGraph Working(Input);
  return planNested(Working, Rules, Chosen);
}

/// Returns the first of three plans that keeps to the policy's limits on depth.
static std::optional<Plan> planToFit(const Problem &Input,
                                     const Policy &Rules) {
  WorkingGraph Working(Input);

  // First try the natural nesting, as a programmer would write it.
  if (std::optional<Plan> Planned = planNested(Working, Rules, nullptr))
    return searchForCheaper(Input, Rules, std::move(*Planned));

  // Then lay the deep parts flat, as a row of blocks that a flag guards.
  makeReducible(Working, Rules, Rules.maxFlatLoopDepth(), {});
  if (std::optional<Plan> Planned =
          planReducible(Working, Rules, NestingMode::Flat))
    return Planned;

  // Last make the function one dispatch loop, which needs the least nesting.
  makeDispatchLoop(Working, Rules);
  return planReducible(Working, Rules, NestingMode::Nested);
}

/// Returns whether a fallback has changed which lanes run a sensitive block
/// together, or has given up a declared loop.
static bool losesLanesToDepthLimit(const Plan &Planned) {
  return Planned.DissolvesLoop ||
         std::any_of(Planned.Doubts.begin(), Planned.Doubts.end(),
                     [](const Doubt &InDoubt) {
                       return InDoubt.Reason == Doubt::Cause::DispatchLoop ||
                              InDoubt.Reason == Doubt::Cause::LaidFlat;
                     });
}

std::optional<Plan> planStructure(const Problem &Input, const Policy &Rules) {
  assert(Rules.MaxCases >= (Rules.AllowsCodeInSwitch ? 2 : 1) &&
         "a switch on a flag needs two cases");
  std::optional<Plan> Planned = planToFit(Input, Rules);
  if (!Planned || !losesLanesToDepthLimit(*Planned))
    return Planned;
  // Double the limit until a plan keeps its lanes and its loops. That exceeds
  // MaxDepth by less than going straight to MaxDepthForLanes would.
  for (unsigned Depth = Rules.MaxDepth; Depth < Rules.MaxDepthForLanes;) {
    Depth = std::min(2 * Depth, Rules.MaxDepthForLanes);
    std::optional<Plan> Deeper = planToFit(Input, Rules.deepenedTo(Depth));
    if (Deeper && !losesLanesToDepthLimit(*Deeper)) {
      Deeper->RaisedDepth = Depth;
      return Deeper;
    }
  }
  return Planned;
}

} // namespace structurize::engine
