#include "lift/Forms.h"

#include "lift/Realize.h"
#include "lift/Reducible.h"
#include "support/Limits.h"

namespace structurize {

/// Nests as a person would; if that is too deep, lays the deep parts flat; and
/// if even that is, makes one dispatch loop.
static Expected<Plan>
planWithinDepth(FuncOp Function, NumberedFunction &Numbered, MergeTable &Hints,
                ValuePool &Pool, Policy Rules, std::vector<Remark> &Warnings) {
  size_t KeptLoops = llvm::count_if(
      Hints, [](const auto &Entry) { return Entry.second.IsLoop; });
  if (Error E = makeReducible(
          Function, Numbered, Hints, Pool,
          std::min<size_t>(Rules.MaxDepth + KeptLoops, limits::Nesting),
          Warnings))
    return E;
  if (std::optional<Plan> Nested = planStructure(Numbered.Input, Rules))
    return std::move(*Nested);

  Rules.KeepsFlat = true;
  if (Error E = makeReducible(Function, Numbered, Hints, Pool,
                              Rules.maxLoopDepth(), Warnings))
    return E;
  if (std::optional<Plan> Flat = planStructure(Numbered.Input, Rules))
    return std::move(*Flat);

  Rules.KeepsFlat = false;
  if (Error E = makeDispatchLoop(Function, Numbered, Hints, Pool, Warnings))
    return E;
  if (std::optional<Plan> Dispatched = planStructure(Numbered.Input, Rules))
    return std::move(*Dispatched);
  return fail(Fault::Unsupported,
              "it does not fit --max-depth=" + Twine(Rules.MaxDepth) +
                  " even as one dispatch loop; every function fits 4",
              labelOf(Function.front()));
}

Expected<MergeTable> liftEarlyExit(FuncOp Function, MergeTable &Hints,
                                   ValuePool &Pool, const LiftOptions &Options,
                                   std::vector<Remark> &Warnings) {
  NumberedFunction Numbered = normalize(Function, Hints);
  Options.report("normalize", Function);
  Expected<Plan> Planned =
      planWithinDepth(Function, Numbered, Hints, Pool, Options.Rules, Warnings);
  if (!Planned)
    return Planned.takeError();
  warnAboutBreakPaths(Numbered, Planned->Ambiguous,
                      Options.Rules.BreakPathsInside, Warnings);
  return realizePlan(Function, Numbered, *Planned, Hints, Pool);
}

} // namespace structurize
