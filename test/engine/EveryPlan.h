// All the plans that the engine's choices allow for one graph.

#ifndef STRUCTURIZE_TEST_ENGINE_EVERYPLAN_H
#define STRUCTURIZE_TEST_ENGINE_EVERYPLAN_H

#include "engine/Engine.h"

namespace structurize::test {

/// Visits the rules' own plan first. Their number is exponential in the graph,
/// so it stops after Most. Returns whether those were all.
inline bool
forEachPlan(const engine::Problem &Input, const engine::Policy &Rules,
            size_t Most,
            const std::function<void(const engine::Plan &)> &Visit) {
  // A point that is among the departures, even with option 0, is settled.
  std::vector<engine::Choices> Work(1);
  for (; !Work.empty() && Most != 0; --Most) {
    engine::Choices Own = std::move(Work.back());
    Work.pop_back();
    if (std::optional<engine::Plan> Planned = planNested(Input, Rules, &Own))
      Visit(*Planned);
    for (auto [Point, Options] : Own.Offered) {
      if (!Own.Departures.emplace(Point, 0).second)
        continue;
      for (unsigned Option = 1; Option < Options; ++Option) {
        Work.push_back({Own.Departures, {}});
        Work.back().Departures[Point] = Option;
      }
    }
  }
  return Work.empty();
}

} // namespace structurize::test

#endif
