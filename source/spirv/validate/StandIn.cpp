// Gives the validator the short form of a stand-in, and a longer one only to
// confirm and word an error.

#include "spirv/validate/StandIn.h"

#include "spirv/validate/EntryPointBatches.h"

namespace structurize {

using spirv_structurize::Limit;
using spirv_structurize::ValidatorOptions;

StandIn::StandIn(const Module &M, const ValidatorOptions &Options,
                 UnstructuredFunctions Treatment, unsigned Threads)
    : M(M), Threads(Threads),
      Layout(M,
             limitOf(Options, Limit::ControlFlowNestingDepth, limits::Nesting),
             Treatment, Threads),
      Short(writeShortForm(nullptr)) {}

FlatModule StandIn::writeShortForm(const Instruction *Exempt) const {
  return writeFlatModule(M, Layout,
                         {.Repeated = Repeats(M, Layout, Exempt, Threads),
                          .Relayed = planRelays(M, Layout, Exempt),
                          .Names = planDistinctNames(M)});
}

std::optional<ValidatorDiagnostic>
StandIn::validate(ValidatorOptions Options) const {
  Options.limits[Limit::IdBound] = NoLimit;
  auto Judge = [&](const FlatModule &Flat) {
    std::optional<ValidatorDiagnostic> Diagnostic =
        validateInBatches(Flat.Binary, Options, Threads);
    if (Diagnostic)
      Diagnostic->Instruction = Flat.positionOfOrigin(Diagnostic->Instruction);
    return Diagnostic;
  };
  std::optional<ValidatorDiagnostic> First = Judge(Short);
  if (!First)
    return std::nullopt;
  // The message quotes the instruction at fault, whose operands may have been
  // replaced in the short form. So it is judged again with the true ones.
  if (First->Instruction != 0)
    if (std::optional<ValidatorDiagnostic> Second =
            Judge(writeShortForm(&M.instructions()[First->Instruction - 1]));
        Second && Second->Instruction == First->Instruction)
      return Second;
  // The error may lie in a relay.
  return Judge(writeFlatModule(M, Layout,
                               {Repeats(), RelayPlan(), planDistinctNames(M)}));
}

} // namespace structurize
