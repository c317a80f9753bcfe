// Climbs from the rules' plan: takes another option at one point, plans again,
// and keeps the change if lanes then take fewer branches. A large function is
// cut into regions, and each that has a flag is climbed on its own. The trials
// of a region are limited in number, so the time stays linear.

#include "engine/Search.h"

#include "engine/Cost.h"
#include "engine/Engine.h"
#include "engine/SearchRegions.h"

#include <algorithm>

namespace structurize::engine {

using Departures = decltype(Choices::Departures);

/// A region that cannot be cut gets fewer trials the larger it is.
static size_t countTrials(const Problem &Input) {
  constexpr size_t MostTrials = 96;
  constexpr size_t MostArcs = 8192;
  return std::min(MostTrials, MostArcs / (Input.Graph.arcCount() + 1));
}

static size_t countKept(const Plan &Planned) {
  return std::count_if(Planned.Blocks.begin(), Planned.Blocks.end(),
                       [](const PlannedBlock &Each) { return Each.IsKept; });
}

/// No saving is worth one of the input's merges.
static bool mayReplace(const std::optional<Plan> &Tried, const Plan &Best) {
  return Tried && countKept(*Tried) >= countKept(Best);
}

/// Each test and each construct also counts a little for its size, so that none
/// is added for next to nothing.
static uint64_t costOf(const Plan &Planned, const Traffic &Arcs) {
  constexpr uint64_t ForSize = OneRun / 16;
  uint64_t Cost = countBranchesTaken(Planned, Arcs);
  for (const PlannedBlock &Each : Planned.Blocks)
    if (Each.Edges.size() > 1 || Each.Heads != Construct::None)
      Cost += ForSize;
  return Cost;
}

/// IsMovable says whether the points of a block may be tried.
static Departures climb(const Problem &Input, const Policy &Rules,
                        const std::function<bool(Node)> &IsMovable) {
  size_t Trials = countTrials(Input);
  Choices Made;
  std::optional<Plan> Best;
  if (Trials != 0)
    Best = planNested(Input, Rules, &Made);
  if (!Best || !Best->hasFlags())
    return {};
  Traffic Arcs = estimateTraffic(Input);
  uint64_t Least = costOf(*Best, Arcs);
  // The points are taken in a circle, until a whole turn has gained nothing.
  Departures Points(Made.Offered.begin(), Made.Offered.end());
  auto Next = Points.begin();
  for (size_t Untried = Points.size(); Untried != 0 && Best->hasFlags();
       --Untried) {
    auto [Point, Options] = *Next;
    unsigned Current = Made.Departures[Point] % Options;
    for (unsigned Option = 0; Option < Options; ++Option) {
      if (Option == Current || !IsMovable(Point.second.first))
        continue;
      if (Trials-- == 0)
        return std::move(Made.Departures);
      Choices Other{Made.Departures, {}};
      Other.Departures[Point] = Option;
      std::optional<Plan> Tried = planNested(Input, Rules, &Other);
      if (!mayReplace(Tried, *Best))
        continue;
      if (uint64_t Cost = costOf(*Tried, Arcs); Cost < Least) {
        Least = Cost;
        Best = std::move(Tried);
        Made = std::move(Other);
        Points = {Made.Offered.begin(), Made.Offered.end()};
        Untried = Points.size();
      }
    }
    Next = Points.upper_bound(Point);
    if (Next == Points.end())
      Next = Points.begin();
  }
  return std::move(Made.Departures);
}

/// The entries of the regions in which a jump sets a flag.
static NodeSet findFlagged(const Plan &Planned, const Problem &Input,
                           const SearchRegions &Regions) {
  NodeSet Flagged(Input.Graph.size());
  auto Mark = [&](Node Block) {
    if (Block < Input.Graph.size())
      Flagged[Regions.entryOf(Block)] = true;
  };
  for (const Round &Each : Planned.Rounds)
    for (const Multiplexer &Added : Each.Multiplexers)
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

/// What the search mostly goes by. Unrolled and inlined code repeats its
/// regions, and those that are alike in this are climbed once.
static std::vector<uint32_t> shapeOf(const Problem &Input) {
  std::vector<uint32_t> Shape;
  for (Node Block : Input.Graph.nodes()) {
    const BlockFacts &Facts = Input.Blocks[Block];
    Span<Node> Targets = Input.Graph.successors(Block);
    // Main exits go by sizes, which differ little between small blocks.
    constexpr uint32_t Large = 256;
    Shape.insert(Shape.end(),
                 {std::min(Facts.Size, Large), Facts.IsSwitch, Facts.MayFold,
                  Facts.HasSelectablePhis, Facts.Lanes.isSensitive(),
                  Facts.Hint.Merge, Facts.Weights.first, Facts.Weights.second,
                  static_cast<uint32_t>(Targets.size())});
    Shape.insert(Shape.end(), Targets.begin(), Targets.end());
  }
  return Shape;
}

static Departures climbRegions(const Problem &Input, const Policy &Rules,
                               const Plan &ByRules) {
  SearchRegions Regions(Input);
  NodeSet Flagged = findFlagged(ByRules, Input, Regions);
  std::map<std::vector<uint32_t>, Departures> ByShape;
  Departures Found;
  for (Node Entry : Input.Graph.nodes()) {
    if (!Flagged[Entry])
      continue;
    RegionProblem Region = Regions.extract(Entry);
    auto [Known, IsNew] = ByShape.try_emplace(shapeOf(Region.Alone));
    if (IsNew)
      Known->second = climb(Region.Alone, Rules, [&](Node Local) {
        return Region.BlockOf[Local] != NoNode;
      });
    for (auto [Point, Option] : Known->second)
      if (auto [Local, Ordinal] = Point.second; Option != 0)
        Found[{Point.first, {Region.BlockOf[Local], Ordinal}}] = Option;
  }
  return Found;
}

Plan searchForCheaper(const Problem &Input, const Policy &Rules, Plan ByRules) {
  if (!ByRules.hasFlags())
    return ByRules;
  Choices Made;
  Made.Departures = Input.Graph.size() <= SmallRegion
                        ? climb(Input, Rules, [](Node) { return true; })
                        : climbRegions(Input, Rules, ByRules);
  if (std::all_of(Made.Departures.begin(), Made.Departures.end(),
                  [](const auto &Taken) { return Taken.second == 0; }))
    return ByRules;
  std::optional<Plan> Searched = planNested(Input, Rules, &Made);
  return mayReplace(Searched, ByRules) ? std::move(*Searched)
                                       : std::move(ByRules);
}

} // namespace structurize::engine
