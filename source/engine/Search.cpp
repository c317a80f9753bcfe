// Climbs from the rules' plan: takes another option at one point, plans again,
// and keeps the change if lanes then take fewer branches. Trials are limited in
// number and in their total size, so the time stays linear.

#include "engine/Search.h"

#include "engine/Cost.h"
#include "engine/Engine.h"

#include <algorithm>

namespace structurize::engine {

static size_t countTrials(const Problem &Input) {
  constexpr size_t MostTrials = 64;
  constexpr size_t MostArcs = 4096;
  return std::min(MostTrials, MostArcs / (Input.Graph.arcCount() + 1));
}

bool isWorthSearching(const Problem &Input) { return countTrials(Input) >= 4; }

static bool hasFlags(const Plan &Planned) {
  return !Planned.Rounds.empty() ||
         std::any_of(Planned.Blocks.begin(), Planned.Blocks.end(),
                     [](const PlannedBlock &Own) {
                       return Own.EndsIn == Terminator::Dispatch;
                     });
}

static size_t countKept(const Plan &Planned) {
  return std::count_if(Planned.Blocks.begin(), Planned.Blocks.end(),
                       [](const PlannedBlock &Own) { return Own.IsKept; });
}

/// Each test and each construct also counts a little for its size, so that none
/// is added for next to nothing.
static uint64_t costOf(const Plan &Planned, const Traffic &Arcs) {
  constexpr uint64_t ForSize = OneRun / 16;
  uint64_t Cost = countBranchesTaken(Planned, Arcs);
  for (const PlannedBlock &Own : Planned.Blocks)
    if (Own.Edges.size() > 1 || Own.Heads != Construct::None)
      Cost += ForSize;
  return Cost;
}

Plan searchForCheaper(const Problem &Input, const Policy &Rules, Plan Best,
                      Choices Made) {
  if (!hasFlags(Best))
    return Best;
  Traffic Arcs = estimateTraffic(Input);
  uint64_t Least = costOf(Best, Arcs);
  size_t Trials = countTrials(Input);
  // The points are taken in a circle, until a whole turn has gained nothing.
  std::map<ChoicePoint, unsigned> Points(Made.Offered.begin(),
                                         Made.Offered.end());
  auto Next = Points.begin();
  for (size_t Untried = Points.size(); Untried != 0 && hasFlags(Best);
       --Untried) {
    auto [Point, Options] = *Next;
    unsigned Current = Made.Departures[Point] % Options;
    for (unsigned Option = 0; Option < Options; ++Option) {
      if (Option == Current)
        continue;
      if (Trials-- == 0)
        return Best;
      Choices Other{Made.Departures, {}};
      Other.Departures[Point] = Option;
      std::optional<Plan> Tried = planNested(Input, Rules, &Other);
      // No saving is worth one of the input's merges.
      if (!Tried || countKept(*Tried) < countKept(Best))
        continue;
      if (uint64_t Cost = costOf(*Tried, Arcs); Cost < Least) {
        Least = Cost;
        Best = std::move(*Tried);
        Made = std::move(Other);
        Points = {Made.Offered.begin(), Made.Offered.end()};
        Untried = Points.size();
      }
    }
    Next = Points.upper_bound(Point);
    if (Next == Points.end())
      Next = Points.begin();
  }
  return Best;
}

} // namespace structurize::engine
