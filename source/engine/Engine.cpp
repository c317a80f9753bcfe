// The order of the engine's steps, and what it falls back on where a plan would
// nest too deep.

#include "engine/Engine.h"

#include "engine/FlagNumbers.h"
#include "engine/ImpliedDepth.h"
#include "engine/Multiplexers.h"
#include "engine/Planner.h"
#include "engine/Rows.h"
#include "engine/Search.h"
#include "engine/graph/Cycles.h"

#include <algorithm>

namespace structurize::engine {

/// No block of a continue construct may end the function, and an unreachable
/// merge block does. Marks the loops with one; false if none is new.
static bool markDeadEndsInContinues(const PlannedBlocks &Blocks,
                                    NodeSet &Headers) {
  Table<BlockIndex, uint32_t> DeadBefore;
  uint32_t Dead = 0;
  for (const PlannedBlock &Own : Blocks) {
    DeadBefore.add(Dead);
    Dead += Own.EndsIn == Terminator::Unreachable ? 1 : 0;
  }
  bool IsNew = false;
  for (const PlannedBlock &Own : Blocks)
    if (Own.Heads == Construct::Loop &&
        DeadBefore[Own.Continue] != DeadBefore[Own.Merge]) {
      IsNew |= !Headers[Own.HintOf];
      Headers[Own.HintOf] = true;
    }
  return IsNew;
}

/// Nothing if the plan would nest too deep.
static std::optional<Plan> planReducible(WorkingGraph &Working,
                                         const Policy &Rules, Layout Laid,
                                         Picker Pick = {}) {
  const Problem &Input = Working.ordered();
  NodeSet KeptShort(Input.Graph.size());
  while (true) {
    Placement Placed = placeBlocks(Input, Rules, Laid, KeptShort, Pick);
    ScopeTree Scopes = buildScopeTree(Input, Placed);
    chooseFreeJumps(Scopes, Input, Rules, Pick);
    Outline Items = layOut(std::move(Scopes));
    if (Rules.MaxNestedGuards != 0)
      breakRowsOfGuards(Items, Rules.MaxNestedGuards);
    std::optional<PlannedBlocks> Blocks =
        planBlocks(Input, Rules, Laid, Items, Pick);
    if (Blocks && cutRowsOfExits(Items, *Blocks, Rules))
      Blocks = planBlocks(Input, Rules, Laid, Items, Pick);
    if (!Blocks)
      return std::nullopt;
    if (markDeadEndsInContinues(*Blocks, KeptShort))
      continue;
    for (auto [Why, Block] : Placed.Warnings)
      Working.warn(Why, Block);
    for (const PlacedLoop &Loop : Placed.Loops)
      if (Loop.FollowsHint && !Loop.KeepsHint)
        Working.noteSalvaged(Loop.Header);
    Plan Done = Working.finish(std::move(*Blocks));
    Done.Flags = numberFlags(Done.Graph, Done.Blocks);
    return Done;
  }
}

static size_t countLoopHints(const Problem &Input) {
  return std::count_if(Input.Blocks.begin(), Input.Blocks.end(),
                       [](const BlockFacts &Facts) {
                         return Facts.Hint.Is == MergeHint::Kind::Loop;
                       });
}

static std::optional<Plan> planNested(WorkingGraph &Working,
                                      const Policy &Rules, Choices *Made) {
  Picker Pick(Made, Working.orderedKeys());
  makeReducible(
      Working, Rules,
      std::min<size_t>(Rules.MaxDepth + countLoopHints(Working.ordered()),
                       Rules.MaxTotalDepth),
      Pick);
  return planReducible(Working, Rules, Layout::Nested, Pick);
}

std::optional<Plan> planNested(const Problem &Input, const Policy &Rules,
                               Choices *Made) {
  WorkingGraph Working(Input);
  return planNested(Working, Rules, Made);
}

static std::optional<Plan> planToFit(const Problem &Input,
                                     const Policy &Rules) {
  WorkingGraph Working(Input);

  // First as a person would nest it.
  if (std::optional<Plan> Done = planNested(Working, Rules, nullptr))
    return searchForCheaper(Input, Rules, std::move(*Done));

  // Then with the deep parts laid flat.
  makeReducible(Working, Rules, Rules.maxFlatLoopDepth(), {});
  if (std::optional<Plan> Done = planReducible(Working, Rules, Layout::Flat))
    return Done;

  // Last as one dispatch loop, which needs the least nesting.
  makeDispatchLoop(Working, Rules);
  return planReducible(Working, Rules, Layout::Nested);
}

static bool sacrificesLanesToDepth(const Plan &Planned) {
  return Planned.DissolvesLoop ||
         std::any_of(Planned.Warnings.begin(), Planned.Warnings.end(),
                     [](const Warning &Each) {
                       return Each.Why == Warning::Cause::DispatchLoop ||
                              Each.Why == Warning::Cause::LaidFlat;
                     });
}

std::optional<Plan> planStructure(const Problem &Input, const Policy &Rules) {
  assert(Rules.MaxCases >= 2);
  std::optional<Plan> Usual = planToFit(Input, Rules);
  if (!Usual || !sacrificesLanesToDepth(*Usual))
    return Usual;
  for (unsigned Depth = Rules.MaxDepth; Depth < Rules.MaxDepthForLanes;) {
    Depth = std::min(2 * Depth, Rules.MaxDepthForLanes);
    std::optional<Plan> Deeper = planToFit(Input, Rules.deepenedTo(Depth));
    if (Deeper && !sacrificesLanesToDepth(*Deeper)) {
      Deeper->RaisedDepth = Depth;
      return Deeper;
    }
  }
  return Usual;
}

/// The convergent blocks that only a hint puts into their loop.
static void warnBesideCycles(WorkingGraph &Working, const Placement &Placed) {
  const Problem &Input = Working.ordered();
  NaturalLoops Natural(Input.Graph);
  // By loop, the innermost declared one around it that repeats.
  Table<LoopIndex, NaturalLoop> Declared(Placed.Loops.size(), NoLoop);
  for (LoopIndex L : Placed.Loops.keys().withoutFirst()) {
    const PlacedLoop &Own = Placed.Loops[L];
    NaturalLoop Outer = Declared[Placed.Nest.parent(L)];
    bool Decides = Own.FollowsHint && Own.Natural != NoLoop &&
                   Natural.contains(Outer, Own.Header);
    Declared[L] = Decides ? Own.Natural : Outer;
  }
  for (Node Block : Input.Graph.nodes())
    if (Input.Blocks[Block].Lanes.isSensitive() &&
        !Natural.contains(Declared[Placed.LoopOf[Block]], Block))
      Working.warn(Warning::Cause::BesideCycle, Block);
}

std::vector<Warning> findDoubtsOfCycles(const Problem &Input, Policy Rules) {
  if (!Input.hasSensitiveBlock())
    return {};
  Rules.BreakPathsAreKnown &= !Rules.BreakPathsInside;
  Rules.BreakPathsInside = false;
  Rules.Cuts = CycleCuts::None;
  WorkingGraph Working(Input);
  const Problem &Ordered = Working.ordered();
  // A client that cannot go flat refuses what nests deeper.
  makeReducible(Working, Rules, Rules.MaxDepth + 1, {});
  Placement Placed = placeBlocks(Ordered, Rules, Layout::Nested,
                                 NodeSet(Ordered.Graph.size()), {});
  for (auto [Why, Block] : Placed.Warnings)
    if (Why != Warning::Cause::PulledApart)
      Working.warn(Why, Block);
  for (Node Block : Ordered.Graph.nodes())
    if (Ordered.Blocks[Block].Lanes.UniformSince != NoNode)
      Working.warn(Warning::Cause::IndexLeavesLoop, Block);
  warnBesideCycles(Working, Placed);
  return Working.warnings();
}

} // namespace structurize::engine
