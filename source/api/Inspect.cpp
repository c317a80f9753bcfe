// Lists the functions that are not structured, and compares two modules.

#include "api/Inspect.h"

#include "api/Load.h"
#include "check/Structure.h"
#include "meaning/CallGraph.h"
#include "prove/Prove.h"

namespace structurize {

api::Status checkInput(api::Input Given, Run &Own) {
  Expected<Module> M = load(Given, Own, TextUse::AsItIs);
  if (!M)
    return Own.conclude(M.takeError());
  api::Status Status = api::Status::Success;
  CallGraph Calls(*M);
  for (const Function &F : M->functions())
    if (auto Broken = findBrokenRule(*M, F, Calls.reconvergesMaximally(F))) {
      Own.say(api::Severity::Error, "not structured: " + locate(*M, *Broken));
      Status = api::Status::NotStructured;
    }
  return Status;
}

Error compareInputs(api::Input First, api::Input Second, Run &Own) {
  auto Load = [&](api::Input Given, StringRef Which) -> Expected<Module> {
    Expected<Module> M = load(Given, Own);
    if (M)
      return M;
    return amend(M.takeError(), [&](Failure &F) {
      F.What.Text = ("the " + Which + " module: " + F.What.Text).str();
    });
  };
  Expected<Module> Before = Load(First, "first");
  if (!Before)
    return Before.takeError();
  Expected<Module> After = Load(Second, "second");
  if (!After)
    return After.takeError();
  Expected<std::vector<Remark>> Warnings = proveRestructuring(*Before, *After);
  if (!Warnings)
    return Warnings.takeError();
  return Own.report(*Before, NoId, Error::success(), *Warnings,
                    Fault::Different);
}

} // namespace structurize
