// The order of mending. Each step runs once, and the module is parsed again
// after one that has changed it.

#include "mend/Mend.h"

#include "check/WellFormed.h"
#include "mend/DeadCode.h"
#include "mend/Steps.h"

namespace structurize {

Error Mending::noteIfRequested(Flaw Kind, const Instruction &At,
                               const Twine &What) {
  if (!Options.RepairsSsa)
    return M.invalid(At, What + "; --repair-ssa makes the value undefined on "
                                "the paths that lack it");
  Log.note(Kind, M, At, What);
  return Error::success();
}

namespace {

class Mender {
public:
  Mender(Module Given, const MendOptions &Options, FlawLog &Log)
      : M(std::move(Given)), Options(Options), Log(Log), InputBound(M.bound()) {
  }

  Expected<Module> run() {
    if (llvm::errorToBool(checkWellFormed(M)))
      if (Error E = makeWellFormed())
        return E;
    if (Error E = apply(remakeSampledImages, Log))
      return E;
    // Last, because restoring SSA adds phis of pointers.
    unsigned ChangesBefore = Changes;
    if (Error E = apply(replaceChoices, Log))
      return E;
    if (Changes != ChangesBefore)
      if (Error E = cleanUpAfterChoices())
        return E;
    if (Changes != 0)
      if (Error E = checkWellFormed(M))
        return E;
    return std::move(M);
  }

private:
  Error makeWellFormed() {
    // First, so that nothing is mended that would then be dropped.
    if (Error E = dropDeadFaults(Log))
      return E;
    // A variable that has moved up dominates all its uses, and a phi needs its
    // entries before they can be checked.
    for (auto Step : {hoistVariables, mendPhis, restoreSsa})
      if (Error E = apply(Step, Log))
        return E;
    return Error::success();
  }

  /// Unreachable code may use a pointer that is gone, and a new branch may have
  /// parted a sampled image from its use. Neither is a flaw of the input.
  Error cleanUpAfterChoices() {
    FlawLog OurOwn;
    if (Error E = dropDeadFaults(OurOwn))
      return E;
    if (Error E = apply(dropNullPointers, OurOwn))
      return E;
    return apply(remakeSampledImages, OurOwn);
  }

  Error dropDeadFaults(FlawLog &Into) {
    std::optional<Words> Live = dropFaultyUnreachableCode(M, Into);
    return Live ? adopt(std::move(*Live)) : Error::success();
  }

  Error apply(Error (*Step)(Mending &), FlawLog &Into) {
    Mending Own{M, Options, Into, InputBound};
    if (Error E = Step(Own))
      return E;
    return Own.Edits.isEmpty() ? Error::success() : adopt(Own.Edits.write());
  }

  Error adopt(Expected<Words> Changed) {
    if (!Changed)
      return Changed.takeError();
    ++Changes;
    return Module::parse(std::move(*Changed), Module::Size::Limited,
                         Options.MaxBound)
        .moveInto(M);
  }

  Module M;
  const MendOptions &Options;
  FlawLog &Log;
  Id InputBound;
  unsigned Changes = 0;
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
