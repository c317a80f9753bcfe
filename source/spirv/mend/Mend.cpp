// The order of mending. No step is repeated, except to clean up after choices
// between pointers are replaced. The module is parsed again after a step that
// has changed it.

#include "spirv/mend/Mend.h"

#include "spirv/check/WellFormed.h"
#include "spirv/mend/DeadCode.h"
#include "spirv/mend/MendSteps.h"

namespace structurize {

Error MendContext::noteOrRefuse(Flaw Kind, const Instruction &At,
                                const Twine &Description) {
  if (!Options.RepairsSsa)
    return M.invalid(At, Description +
                             "; --repair-ssa makes the value undefined on "
                             "the paths that lack it");
  Log.note(Kind, M, At, Description);
  return Error::success();
}

namespace {

class Mender {
public:
  Mender(Module Input, const MendOptions &Options, FlawLog &Log)
      : M(std::move(Input)), Options(Options), Log(Log), InputBound(M.bound()) {
  }

  Expected<Module> run() {
    if (llvm::errorToBool(checkWellFormed(M)))
      if (Error E = makeWellFormed())
        return E;
    if (Error E = apply(remakeSampledImages, Log))
      return E;
    // This comes last, because restoring SSA form adds phis of pointers.
    unsigned RewritesBefore = NumRewrites;
    if (Error E = apply(replacePointerChoices, Log))
      return E;
    if (NumRewrites != RewritesBefore)
      if (Error E = cleanUpAfterChoices())
        return E;
    if (NumRewrites != 0)
      if (Error E = checkWellFormed(M))
        return E;
    return std::move(M);
  }

private:
  Error makeWellFormed() {
    // This comes first, so that nothing is mended that would then be dropped.
    if (Error E = dropDeadFaults(Log))
      return E;
    // Dominance is restored last: a hoisted variable dominates all its uses,
    // and a phi must have the right entries before their values can be checked.
    for (auto Step : {hoistVariables, mendPhis, restoreSsa})
      if (Error E = apply(Step, Log))
        return E;
    return Error::success();
  }

  /// Replacing choices leaves flaws of its own: unreachable code may use a
  /// pointer that is gone, and a new branch may separate a sampled image from
  /// its use. The input is not to blame for those, so they are not reported.
  Error cleanUpAfterChoices() {
    FlawLog UnreportedLog;
    if (Error E = dropDeadFaults(UnreportedLog))
      return E;
    if (Error E = apply(dropNullPointers, UnreportedLog))
      return E;
    return apply(remakeSampledImages, UnreportedLog);
  }

  Error dropDeadFaults(FlawLog &StepLog) {
    std::optional<Words> Live = dropFaultyUnreachableCode(M, StepLog);
    return Live ? reparse(std::move(*Live)) : Error::success();
  }

  Error apply(Error (*Step)(MendContext &), FlawLog &StepLog) {
    MendContext Context{M, Options, StepLog, InputBound};
    if (Error E = Step(Context))
      return E;
    return Context.Edits.isEmpty() ? Error::success()
                                   : reparse(Context.Edits.write());
  }

  Error reparse(Expected<Words> Rewritten) {
    if (!Rewritten)
      return Rewritten.takeError();
    ++NumRewrites;
    return Module::parse(std::move(*Rewritten), Module::Size::Limited,
                         Options.MaxBound)
        .moveInto(M);
  }

  Module M;
  const MendOptions &Options;
  FlawLog &Log;
  Id InputBound;
  unsigned NumRewrites = 0;
};

} // namespace

Expected<Module> parseAndMend(Words Binary, const MendOptions &Options,
                              FlawLog &Log) {
  Expected<Module> M = parseLiveCode(std::move(Binary), Options.MaxBound, Log);
  if (!M)
    return M;
  return Mender(std::move(*M), Options, Log).run();
}

} // namespace structurize
