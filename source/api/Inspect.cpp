// Lists the functions that are not structured, and compares two modules.

#include "api/Inspect.h"

#include "api/Pipeline.h"
#include "spirv/check/Structure.h"
#include "spirv/meaning/CallGraph.h"
#include "spirv/prove/Prove.h"

namespace structurize {

api::Status checkInput(api::Input File, ApiRequest &Request) {
  Request.announce("checking");
  // With these options mending carries on where it would refuse the module, so
  // that all flaws can be listed.
  api::Options LenientOptions = Request.Options;
  LenientOptions.repair_ssa = LenientOptions.guess_lanes = true;
  ApiRequest LenientRequest = Request.withOptions(LenientOptions);
  Expected<LoadedModule> Loaded =
      loadModule(File, LenientRequest, LoadPurpose::Check);
  if (!Loaded)
    return Request.conclude(Loaded.takeError());
  const Module &M = Loaded->Mended;
  Expected<FunctionFilter> Shown =
      selectFunctions(M, Request.Options.functions);
  if (!Shown)
    return Request.conclude(Shown.takeError());
  api::Status Status = api::Status::Success;
  auto ReportFinding = [&](const Twine &Finding) {
    Request.emit(api::Severity::Error, Finding);
    if (Status == api::Status::Success)
      Status = api::Status::NotStructured;
  };
  for (const FlawSummary &Summary : Loaded->Flaws.summarize(
           [&](Id Function) { return Shown->contains(Function); })) {
    if (Summary.needsRepairSsa() && !Request.Options.repair_ssa)
      Status = Request.conclude(
          fail(Fault::InvalidInput,
               Summary.asFinding() + "; it needs --repair-ssa"));
    else
      ReportFinding("needs mending: " + Summary.asFinding());
  }
  CallGraph Calls(M);
  for (const Function &F : M.functions())
    if (Shown->contains(F.Result))
      if (auto Broken = findBrokenRule(M, F, Calls.reconvergesMaximally(F)))
        ReportFinding("not structured: " + locate(M, *Broken));
  return Status;
}

Error compareInputs(api::Input First, api::Input Second, ApiRequest &Request) {
  auto Load = [&](api::Input File, StringRef Ordinal) -> Expected<Module> {
    std::string Prefix = ("the " + Ordinal + " module: ").str();
    Expected<LoadedModule> Loaded = loadModule(File, Request, LoadPurpose::Use);
    if (!Loaded)
      return amendFailure(Loaded.takeError(), [&](Failure &F) {
        F.Reason.Text = Prefix + F.Reason.Text;
      });
    if (Error E = Request.reportFlaws(Loaded->Flaws, Prefix))
      return E;
    return std::move(Loaded->Mended);
  };
  Request.announce("reading");
  Expected<Module> Before = Load(First, "first");
  if (!Before)
    return Before.takeError();
  Expected<Module> After = Load(Second, "second");
  if (!After)
    return After.takeError();
  Request.announce("proving");
  Expected<std::vector<Remark>> Differences =
      proveRestructuring(*Before, *After);
  if (!Differences)
    return Differences.takeError();
  return Request.reportLanes(*Before, *Differences, Fault::Different,
                             " (--guess-lanes makes this a warning)");
}

} // namespace structurize
