// The order of the stages. A module goes through once, from top to bottom; each
// stage does nothing unless the options or the module call for it.

#include "api/Pipeline.h"

#include "api/CodeGenerator.h"
#include "api/Diagnose.h"
#include "api/Job.h"
#include "api/Load.h"

namespace structurize {

static constexpr std::pair<const char *, Error (Job::*)()> Stages[] = {
    // First, so that a mistyped name costs no work.
    {"reading", &Job::chooseFunctions},
    // Words to MLIR, for the functions that need it. lift/Lift.cpp lists what
    // each goes through: normalize, lift, repair, tidy, nest.
    {"structurizing", &Job::lift},
    // The proof pairs instructions by id, so it comes before the passes.
    {"proving", &Job::prove},
    {"running passes", &Job::runPasses},
    {"writing", &Job::write},
    {"writing", &Job::printMlir},
    // Last of those that use the IR, because it promotes variables there.
    {"counting trips", &Job::countTrips},
    // The validator needs the memory.
    {"freeing memory", &Job::stopMlir},
    {"validating", &Job::validate},
    {"reporting", &Job::describe},
};

Error runPipeline(api::Input Given, Run &Own, ContextCache &Contexts,
                  api::Result &Done) {
  Own.announce("reading");
  FlawLog Flaws;
  Expected<Module> Input = load(Given, Own, Flaws);
  if (!Input)
    return Input.takeError();
  if (Error E = reportFlaws(Flaws, Own))
    return E;
  Own.finishStage("parse");
  Job Current(*Input, Own, Contexts, Done);
  for (auto [Name, Stage] : Stages) {
    Own.announce(Name);
    Error E = (Current.*Stage)();
    if (!E)
      continue;
    if (Own.Options.validate)
      E = diagnose(std::move(E), *Input, Own);
    return Own.IsFromLlvmIr ? blameCodeGenerator(std::move(E)) : std::move(E);
  }
  return Error::success();
}

} // namespace structurize
