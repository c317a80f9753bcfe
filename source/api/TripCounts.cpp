// The trip counts for --stats, from the functions as the last stage left them.

#include "api/LiftedFunctions.h"

#include "passes/Transforms.h"
#include "passes/analysis/Loops.h"
#include "target/spirv/lift/Tidy.h"

namespace structurize {

Expected<TripCounts> LiftedFunctions::countTrips(const FunctionFilter &Shown) {
  TripCounts Counts;
  for (const LiftedFunction &Lifted : Functions) {
    if (!Shown.contains(Lifted.FunctionId))
      continue;
    // --emit=mlir leaves the function closed, and the analyses need it open.
    openRegions(Lifted.Body);
    FunctionTripCounts &FunctionCounts = Counts[Lifted.FunctionId];
    bool PromotedAll = promoteCheapVariables(Lifted.Body);
    FlowGraph Flow(Lifted.Body);
    simplifyArguments(Flow);
    if (Error E = verify(Lifted, FunctionForm::Open, "promoting counters"))
      return E;
    for (auto [Number, Loop] : llvm::enumerate(findLoops(Flow))) {
      LoopTripCount &Counted = FunctionCounts.Loops.emplace_back();
      Counted.Header = Lifted.IsCopied ? labelOf(*Flow.block(Loop.Header))
                                       : Lifted.LoopHeaders[Number];
      if (std::optional<TripCount> Count = findTripCount(Flow, Loop))
        Counted = {Counted.Header, Count->Trips, Count->IsExact};
      // A variable that was not promoted might have been this loop's counter.
      FunctionCounts.IsComplete &= PromotedAll || Counted.IsExact;
    }
  }
  Request.finishStage("count trips");
  return Counts;
}

} // namespace structurize
