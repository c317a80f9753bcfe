// Improves on the heuristics by hill climbing. We take another option at one
// choice point (see Choices.h), plan again, and keep the change if lanes then
// take fewer branches. Every set of options gives a correct plan, so the search
// can affect only the cost.
//
// For example, the heuristics lead all edges of this cycle through a
// multiplexer M, so that lanes test the flag before each A and each B. The
// search finds that A's edge can go straight to B, so that only B's edge
// still pays for that test:
//
//        E                  E                  E
//       / \                 |                  |
//      A<->B            .-> M <-.              M <-.
//                       |  / \  |             / \  |
//                       '-A   B-'            A-->B-'
//
//      input            heuristics          searched
//
// A large function is cut into regions (see SearchRegions.cpp), and each region
// that sets a flag is searched alone. The trials of a region are limited, so
// the time stays linear. The function is then planned with all their choices.

#include "engine/Search.h"

#include "engine/Budget.h"
#include "engine/Cost.h"
#include "engine/Engine.h"
#include "engine/SearchRegions.h"

#include <algorithm>

namespace structurize::engine {

using Overrides = decltype(Choices::Overrides);

/// Returns how many plans the search may try. Each takes time for the whole
/// region, so one that could not be cut gets fewer the larger it is, and none
/// from MaxArcsInAllTrials arcs on. When they run out, the best so far stands.
static size_t countTrials(const Problem &Input) {
  constexpr size_t MaxTrials = 96;
  constexpr size_t MaxArcsInAllTrials = 8192;
  return std::min(MaxTrials, MaxArcsInAllTrials / (Input.Graph.arcCount() + 1));
}

static size_t countKept(const Plan &Planned) {
  return std::count_if(Planned.Blocks.begin(), Planned.Blocks.end(),
                       [](const PlannedBlock &Block) { return Block.IsKept; });
}

/// Returns whether Candidate fits and keeps as many merges as Best. No saving
/// is worth giving up one of the input's merges.
static bool mayReplace(const std::optional<Plan> &Candidate, const Plan &Best) {
  return Candidate && countKept(*Candidate) >= countKept(Best);
}

/// Returns the branches that lanes take. Each test and each construct also
/// counts a little for its size, so that none is added for a negligible gain.
static uint64_t costOf(const Plan &Planned, const ArcFrequencies &Frequencies) {
  constexpr uint64_t SizeCost = EntryFrequency / 16;
  uint64_t Cost = countBranchesTaken(Planned, Frequencies);
  for (const PlannedBlock &Block : Planned.Blocks)
    if (Block.Edges.size() > 1 || Block.Heads != Construct::None)
      Cost += SizeCost;
  return Cost;
}

/// Returns the best overrides that it finds for Input. It tries only the choice
/// points of the blocks that IsMovable accepts.
static Overrides climb(const Problem &Input, const Policy &Rules,
                       const std::function<bool(Node)> &IsMovable) {
  size_t MaxTrials = countTrials(Input);
  if (MaxTrials == 0)
    return {};
  Budget Trials(MaxTrials);
  Choices Chosen;
  std::optional<Plan> Best = planNested(Input, Rules, &Chosen);
  if (!Best || !Best->hasFlags())
    return {};
  ArcFrequencies Frequencies = estimateArcFrequencies(Input);
  uint64_t BestCost = costOf(*Best, Frequencies);
  // Go round the points until a whole turn has gained nothing. Points has the
  // number of options at each, and changes with the plan.
  Overrides Points(Chosen.Offered.begin(), Chosen.Offered.end());
  auto Next = Points.begin();
  for (size_t Untried = Points.size(); Untried != 0 && Best->hasFlags();
       --Untried) {
    auto [Point, Options] = *Next;
    unsigned Current = Chosen.Overrides[Point] % Options;
    for (unsigned Option = 0; Option < Options; ++Option) {
      if (Option == Current || !IsMovable(Point.second.first))
        continue;
      if (!Trials.spend())
        return std::move(Chosen.Overrides);
      Choices Changed{Chosen.Overrides, {}};
      Changed.Overrides[Point] = Option;
      std::optional<Plan> Candidate = planNested(Input, Rules, &Changed);
      if (!mayReplace(Candidate, *Best))
        continue;
      if (uint64_t Cost = costOf(*Candidate, Frequencies); Cost < BestCost) {
        BestCost = Cost;
        Best = std::move(Candidate);
        Chosen = std::move(Changed);
        Points = {Chosen.Offered.begin(), Chosen.Offered.end()};
        Untried = Points.size();
      }
    }
    Next = Points.upper_bound(Point);
    if (Next == Points.end())
      Next = Points.begin();
  }
  return std::move(Chosen.Overrides);
}

/// Returns the entries of the regions in which a jump sets a flag.
static NodeSet findFlagged(const Plan &Planned, const Problem &Input,
                           const SearchRegions &Regions) {
  NodeSet Flagged(Input.Graph.size());
  auto Mark = [&](Node Block) {
    if (Block < Input.Graph.size())
      Flagged[Regions.entryOf(Block)] = true;
  };
  for (const Round &Applied : Planned.Rounds)
    for (const Multiplexer &Added : Applied.Multiplexers)
      std::for_each(Added.Targets.begin(), Added.Targets.end(), Mark);
  for (const PlannedBlock &From : Planned.Blocks)
    for (const Edge &Out : From.Edges) {
      const PlannedBlock &To = Planned.Blocks[Out.To];
      if (To.EndsIn == Terminator::Dispatch ||
          (To.EndsIn == Terminator::Jump &&
           To.Edges[0].Destination == NoNode)) {
        Mark(From.BranchOf);
        Mark(Out.Destination);
      }
    }
  return Flagged;
}

/// Returns a key made of the facts that the search mostly goes by. Unrolled and
/// inlined code repeats its regions, and those with one key are searched once.
static std::vector<uint32_t> shapeOf(const Problem &Input) {
  std::vector<uint32_t> Shape;
  for (Node Block : Input.Graph.nodes()) {
    const BlockFacts &Facts = Input.Blocks[Block];
    Span<Node> Targets = Input.Graph.successors(Block);
    // Main exits are chosen by size, but large blocks all count alike.
    constexpr uint32_t MaxDistinctSize = 256;
    Shape.insert(Shape.end(),
                 {std::min(Facts.Size, MaxDistinctSize), Facts.IsSwitch,
                  Facts.MayFold, Facts.HasSelectablePhis,
                  Facts.Lanes.isSensitive(), Facts.Hint.Merge,
                  Facts.Weights.first, Facts.Weights.second,
                  static_cast<uint32_t>(Targets.size())});
    Shape.insert(Shape.end(), Targets.begin(), Targets.end());
  }
  return Shape;
}

/// Searches each region that sets a flag, and returns all their overrides in
/// terms of Input's blocks.
static Overrides climbRegions(const Problem &Input, const Policy &Rules,
                              const Plan &Heuristic) {
  SearchRegions Regions(Input);
  NodeSet Flagged = findFlagged(Heuristic, Input, Regions);
  std::map<std::vector<uint32_t>, Overrides> ByShape;
  Overrides Combined;
  for (Node Entry : Input.Graph.nodes()) {
    if (!Flagged[Entry])
      continue;
    RegionProblem Region = Regions.extract(Entry);
    auto [It, IsNew] = ByShape.try_emplace(shapeOf(Region.Subproblem));
    if (IsNew)
      It->second = climb(Region.Subproblem, Rules, [&](Node Local) {
        return Region.BlockOf[Local] != NoNode;
      });
    for (auto [Point, Option] : It->second)
      if (auto [Local, Ordinal] = Point.second; Option != 0)
        Combined[{Point.first, {Region.BlockOf[Local], Ordinal}}] = Option;
  }
  return Combined;
}

Plan searchForCheaper(const Problem &Input, const Policy &Rules,
                      Plan Heuristic) {
  if (!Rules.Searches || !Heuristic.hasFlags())
    return Heuristic;
  Choices Chosen;
  Chosen.Overrides = Input.Graph.size() <= SmallRegion
                         ? climb(Input, Rules, [](Node) { return true; })
                         : climbRegions(Input, Rules, Heuristic);
  if (std::all_of(Chosen.Overrides.begin(), Chosen.Overrides.end(),
                  [](const auto &Override) { return Override.second == 0; }))
    return Heuristic;
  std::optional<Plan> Searched = planNested(Input, Rules, &Chosen);
  return mayReplace(Searched, Heuristic) ? std::move(*Searched)
                                         : std::move(Heuristic);
}

} // namespace structurize::engine
