// Decodes a file, parses its words, and mends all but their structure.

#include "api/Load.h"

#include "api/CodeGenerator.h"
#include "api/Options.h"
#include "binary/FileForms.h"
#include "mend/Mend.h"

namespace structurize {

static Expected<Words> decode(api::Input Given, Run &Own, TextUse Use) {
  StringRef Bytes(static_cast<const char *>(Given.data),
                  Given.data ? Given.bytes : 0);
  auto Decoded = decodeFile(Bytes, Own.Options.validator.target_env);
  if (!Decoded)
    return Decoded.takeError();
  auto *Ir = std::get_if<LlvmIr>(&*Decoded);
  Own.IsFromLlvmIr = Ir != nullptr;
  if (Ir && Use == TextUse::AsItIs)
    return fail(Fault::InvalidInput,
                "this is LLVM IR, which has no structure to check");
  if (Ir)
    return generateCode(Ir->Bytes, Own);
  ContextCache Private;
  if (auto *Text = std::get_if<MlirText>(&*Decoded))
    return Workspace(Own, Private, 0, Detail::Whole).writeText(Text->Text, Use);
  if (auto *Assembly = std::get_if<Assembled>(&*Decoded)) {
    Own.AssumesVersion = Assembly->AssumesVersion;
    return std::move(Assembly->Binary);
  }
  return std::move(std::get<Words>(*Decoded));
}

Expected<Module> load(api::Input Given, Run &Own, FlawLog &Log, TextUse Use) {
  Expected<Words> Binary = decode(Given, Own, Use);
  if (!Binary)
    return Binary.takeError();
  const api::ValidatorOptions &Flags = Own.Options.validator;
  Expected<Module> Mended =
      parseAndMend(std::move(*Binary),
                   {.RepairsSsa = Own.Options.repair_ssa,
                    .GuessesLanes = Own.Options.guess_lanes,
                    .RelaxesPointers = Flags.relax_logical_pointer ||
                                       Flags.before_hlsl_legalization,
                    .IsBeforeLegalization = Flags.before_hlsl_legalization,
                    .MaxBound = maxBoundOf(Own.Options)},
                   Log);
  if (!Own.IsFromLlvmIr)
    return Mended;
  // What SPIR-V forbids, such as a phi of pointers, is no flaw in LLVM IR.
  Log.hideExactMending();
  return Mended ? std::move(Mended) : blameCodeGenerator(Mended.takeError());
}

Error reportFlaws(const FlawLog &Log, const Run &Own, StringRef Prefix) {
  std::vector<FlawSummary> Flaws = Log.summarize();
  for (const FlawSummary &Each : Flaws)
    if (Own.Options.strict && !Each.wasRequested())
      return fail(Fault::InvalidInput,
                  Prefix + Each.asFinding() + " [--strict]");
  for (const FlawSummary &Each : Flaws)
    Own.say(api::Severity::Warning, Prefix + Each.asWarning());
  return Error::success();
}

} // namespace structurize
