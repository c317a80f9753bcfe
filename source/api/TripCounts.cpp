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
    simplifyArguments(Each.Body);
    std::vector<Remark> None;
    if (Error E = runTransform(promoteVariables, Each.Body, {{}, None}))
      return E;
    if (Error E = verify(M, Each, Form::Open, "promoting counters"))
      return E;
    FlowGraph Flow(Each.Body);
    for (auto [Number, Loop] : llvm::enumerate(findLoops(Flow))) {
      CountedLoop &Counted = Counts[Each.Result].emplace_back();
      Counted.Header = Each.IsCopied ? labelOf(*Flow.block(Loop.Header))
                                     : Each.LoopHeaders[Number];
      if (std::optional<TripCount> Count = findTripCount(Flow, Loop))
        Counted = {Counted.Header, Count->Trips, Count->IsExact};
    }
  }
  Own.finishStage("count trips");
  return Counts;
}

} // namespace structurize
