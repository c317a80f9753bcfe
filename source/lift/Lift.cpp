#include "lift/Forms.h"

#include "repair/Repair.h"
#include "tidy/Tidy.h"

namespace structurize {

void warnAboutBreakPaths(const NumberedFunction &Numbered,
                         ArrayRef<Node> Ambiguous, bool AreInside,
                         std::vector<Remark> &Warnings) {
  for (Node N : Ambiguous)
    Warnings.push_back(
        {(Twine("a convergent operation stands on a way out of a loop, and "
                "could be before the break or after the loop; it is placed ") +
          (AreInside ? "inside" : "after") +
          " (give the loop an OpLoopMerge, or see --loop-exits)")
             .str(),
         labelOf(*Numbered.Blocks[N])});
}

Error liftFunction(FuncOp Function, MergeTable Hints,
                   const LiftOptions &Options, std::vector<Remark> &Warnings) {
  ValuePool Pool(Function);
  Expected<MergeTable> Merges =
      Options.SingleExit
          ? liftSingleExit(Function, Hints, Pool, Options, Warnings)
          : liftEarlyExit(Function, Hints, Pool, Options, Warnings);
  if (!Merges)
    return Merges.takeError();

  Options.report("lift", Function);

  FlowGraph Flow(Function, FlowGraph::Form::Flat);
  if (Error E = restoreDominance(Function, Flow, Pool,
                                 Options.SingleExit ? Carrier::Variables
                                                    : Carrier::Phis))
    return E;
  Options.report("repair", Function);

  // Flags have to be free of copies to be narrowed, and narrow to be recognised
  // as a branch's own condition. Selects then leave arguments with one value.
  simplifyArguments(Flow);
  narrowFlags(Flow, Pool);
  ArmChanges Changes = removeEmptyArms(Function, *Merges);
  if (Changes.Jumps)
    Flow = FlowGraph(Function, FlowGraph::Form::Flat);
  if (Changes.Selects)
    simplifyArguments(Flow);
  testConditionsDirectly(Flow, Pool);
  returnPhiIds(Flow);
  spillWidePhis(Function, Flow);
  if (Options.Rules.Portable)
    zeroUnusedValues(Function);
  eraseUnusedOps(Function);
  Options.report("tidy", Function);

  nestRegions(Function, *Merges);
  Options.report("nest", Function);
  return Error::success();
}

Error reliftFunction(FuncOp Function, const LiftOptions &Options,
                     std::vector<Remark> &Warnings) {
  simplifyArguments(Function);
  return liftFunction(Function, flattenRegions(Function), Options, Warnings);
}

} // namespace structurize
