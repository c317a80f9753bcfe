// The trip counts for --stats, from the functions as lifting left them.

#include "analysis/Loops.h"
#include "api/Workspace.h"
#include "passes/Transforms.h"
#include "tidy/Tidy.h"

namespace structurize {

Expected<TripCounts> Workspace::countTrips(const Module &M,
                                           const Selection &Shown) {
  TripCounts Counts;
  for (const Lifted &Each : Functions) {
    if (!Shown.contains(Each.Result))
      continue;
    // Printing has closed it, if text was asked for.
    openRegions(Each.Body);
    CountedLoops &Found = Counts[Each.Result];
    bool FollowsAll = promoteCheapVariables(Each.Body);
    FlowGraph Flow(Each.Body);
    simplifyArguments(Flow);
    if (Error E = verify(M, Each, Form::Open, "promoting counters"))
      return E;
    for (auto [Number, Loop] : llvm::enumerate(findLoops(Flow))) {
      CountedLoop &Counted = Found.Loops.emplace_back();
      Counted.Header = Each.IsCopied ? labelOf(*Flow.block(Loop.Header))
                                     : Each.LoopHeaders[Number];
      if (std::optional<TripCount> Count = findTripCount(Flow, Loop))
        Counted = {Counted.Header, Count->Trips, Count->IsExact};
      Found.IsComplete &= FollowsAll || Counted.IsExact;
    }
  }
  Own.finishStage("count trips");
  return Counts;
}

} // namespace structurize
