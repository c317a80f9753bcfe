// The order of the stages. A module goes through once, from top to bottom; each
// stage does nothing unless the options or the module call for it.

#include "api/Pipeline.h"

#include "api/Diagnose.h"
#include "api/Job.h"
#include "api/Load.h"

namespace structurize {

static constexpr Error (Job::*Stages[])() = {
    // First, so that a mistyped name costs no work.
    &Job::chooseFunctions,
    // Words to MLIR, for the functions that need it. lift/Lift.cpp lists what
    // each goes through: normalize, lift, repair, tidy, nest.
    &Job::lift,
    // The proof pairs instructions by id, so it comes before the passes.
    &Job::prove,
    &Job::runPasses,
    &Job::write,
    &Job::printMlir,
    // Last of those that use the IR, because it promotes variables there.
    &Job::countTrips,
    // The validator needs the memory.
    &Job::stopMlir,
    &Job::validate,
    &Job::describe,
};

Error runPipeline(api::Input Given, Run &Own, ContextCache &Contexts,
                  api::Result &Done) {
  FlawLog Flaws;
  Expected<Module> Input = load(Given, Own, Flaws);
  if (!Input)
    return Input.takeError();
  if (Error E = reportFlaws(Flaws, Own))
    return E;
  Own.finishStage("parse");
  Job Current(*Input, Own, Contexts, Done);
  for (auto Stage : Stages)
    if (Error E = (Current.*Stage)())
      return Own.Options.validate
                 ? diagnose(std::move(E), *Input, Own.Options.validator)
                 : std::move(E);
  return Error::success();
}

} // namespace structurize
