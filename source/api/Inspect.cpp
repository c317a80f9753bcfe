// Lists the functions that are not structured, and compares two modules.

#include "api/Inspect.h"

#include "api/Load.h"
#include "check/Structure.h"
#include "meaning/CallGraph.h"
#include "prove/Prove.h"

namespace structurize {

api::Status checkInput(api::Input Given, Run &Own) {
  Own.announce("checking");
  FlawLog Flaws;
  // Lists what needs --repair-ssa too, rather than stop at the first.
  api::Options Lenient = Own.Options;
  Lenient.repair_ssa = Lenient.guess_lanes = true;
  Run Loading = Own.with(Lenient);
  Expected<Module> M = load(Given, Loading, Flaws, TextUse::AsItIs);
  if (!M)
    return Own.conclude(M.takeError());
  Expected<Selection> Shown = selectFunctions(*M, Own.Options.functions);
  if (!Shown)
    return Own.conclude(Shown.takeError());
  api::Status Status = api::Status::Success;
  auto List = [&](const Twine &Finding) {
    Own.say(api::Severity::Error, Finding);
    if (Status == api::Status::Success)
      Status = api::Status::NotStructured;
  };
  for (const FlawSummary &Each : Flaws.summarize(
           [&](Id Function) { return Shown->contains(Function); })) {
    if (Each.wasRequested() && !Own.Options.repair_ssa)
      Status = Own.conclude(fail(Fault::InvalidInput,
                                 Each.asFinding() + "; it needs --repair-ssa"));
    else
      List("needs mending: " + Each.asFinding());
  }
  CallGraph Calls(*M);
  for (const Function &F : M->functions())
    if (Shown->contains(F.Result))
      if (auto Broken = findBrokenRule(*M, F, Calls.reconvergesMaximally(F)))
        List("not structured: " + locate(*M, *Broken));
  return Status;
}

Error compareInputs(api::Input First, api::Input Second, Run &Own) {
  auto Load = [&](api::Input Given, StringRef Which) -> Expected<Module> {
    std::string Prefix = ("the " + Which + " module: ").str();
    FlawLog Flaws;
    Expected<Module> M = load(Given, Own, Flaws);
    if (!M)
      return amend(M.takeError(),
                   [&](Failure &F) { F.What.Text = Prefix + F.What.Text; });
    if (Error E = reportFlaws(Flaws, Own, Prefix))
      return E;
    return M;
  };
  Own.announce("reading");
  Expected<Module> Before = Load(First, "first");
  if (!Before)
    return Before.takeError();
  Expected<Module> After = Load(Second, "second");
  if (!After)
    return After.takeError();
  Own.announce("proving");
  Expected<std::vector<Remark>> Differences =
      proveRestructuring(*Before, *After);
  if (!Differences)
    return Differences.takeError();
  return Own.reportLanes(*Before, *Differences, Fault::Different,
                         " (--guess-lanes makes this a warning)");
}

} // namespace structurize
