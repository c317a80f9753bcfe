// All the plans that the engine's choices allow for one graph.

#ifndef STRUCTURIZE_TEST_ENGINE_EVERYPLAN_H
#define STRUCTURIZE_TEST_ENGINE_EVERYPLAN_H

#include "engine/Engine.h"

namespace structurize::test {

/// Visits the rules' own plan first. Their number is exponential in the graph.
inline void forEachPlan(const engine::Problem &Input, const engine::Policy &Rules,
                        const std::function<void(const engine::Plan &)> &Visit) {
  // A point that is among the departures, even with option 0, is settled.
  std::vector<engine::Choices> Work(1);
  while (!Work.empty()) {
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
}

} // namespace structurize::test

#endif
