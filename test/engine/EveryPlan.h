// All the plans that the engine's choices allow for one graph.

#ifndef STRUCTURIZE_TEST_ENGINE_EVERYPLAN_H
#define STRUCTURIZE_TEST_ENGINE_EVERYPLAN_H

#include "engine/Engine.h"

namespace structurize::test {

/// Calls Visit with each plan, starting with that of the heuristics. Their
/// number is exponential in the size of the graph, so it stops after trying
/// MaxPlans sets of choices. Returns whether those were all.
inline bool
forEachPlan(const engine::Problem &Input, const engine::Policy &Rules,
            size_t MaxPlans,
            const std::function<void(const engine::Plan &)> &Visit) {
  // A point that is among the overrides, even with option 0, has been branched
  // on already. So each set of choices is tried once.
  std::vector<engine::Choices> Work(1);
  for (; !Work.empty() && MaxPlans != 0; --MaxPlans) {
    engine::Choices Chosen = std::move(Work.back());
    Work.pop_back();
    if (std::optional<engine::Plan> Planned = planNested(Input, Rules, &Chosen))
      Visit(*Planned);
    for (auto [Point, Options] : Chosen.Offered) {
      if (!Chosen.Overrides.emplace(Point, 0).second)
        continue;
      for (unsigned Option = 1; Option < Options; ++Option) {
        Work.push_back({Chosen.Overrides, {}});
        Work.back().Overrides[Point] = Option;
      }
    }
  }
  return Work.empty();
}

} // namespace structurize::test

#endif
