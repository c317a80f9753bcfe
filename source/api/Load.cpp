// The stages that turn a file of any form into a well-formed module.

#include "api/Compilation.h"

#include "api/CodeGenerator.h"
#include "api/Options.h"
#include "spirv/mend/Mend.h"

namespace structurize {

Error Compilation::decodeInput() {
  StringRef Bytes(static_cast<const char *>(File.data),
                  File.data ? File.bytes : 0);
  if (Error E =
          decodeFile(Bytes, Options.validator.target_env).moveInto(Contents))
    return E;
  Request.IsFromLlvmIr = std::holds_alternative<LlvmIr>(Contents);
  if (auto *Assembly = std::get_if<Assembled>(&Contents)) {
    AssumesVersion = Assembly->AssumesVersion;
    // Moved out first, because the assignment destroys *Assembly.
    Words Binary = std::move(Assembly->Binary);
    Contents = std::move(Binary);
  }
  return Error::success();
}

Error Compilation::compileLlvmIr() {
  auto *Ir = std::get_if<LlvmIr>(&Contents);
  if (!Ir)
    return Error::success();
  if (Purpose == LoadPurpose::Check)
    return fail(Fault::InvalidInput,
                "this is LLVM IR, which has no structure to check");
  return generateCode(Ir->Bytes, Request).moveInto(Contents);
}

Error Compilation::parseMlirText() {
  auto *Source = std::get_if<MlirText>(&Contents);
  if (!Source)
    return Error::success();
  return TextReader.emplace(Request).parse(Source->Text);
}

Error Compilation::liftMlirText() {
  if (!TextReader)
    return Error::success();
  return TextReader->prepareFunctions(Purpose == LoadPurpose::Check
                                          ? TextPreparation::Open
                                          : TextPreparation::OpenAndLift);
}

Error Compilation::serializeMlirText() {
  if (!TextReader)
    return Error::success();
  Expected<Words> Binary = TextReader->serialize();
  TextReader.reset();
  return std::move(Binary).moveInto(Contents);
}

Error Compilation::parseAndMendInput() {
  assert(std::holds_alternative<Words>(Contents) &&
         "every form of input must have become words");
  const api::ValidatorOptions &Flags = Options.validator;
  Error E =
      parseAndMend(std::move(std::get<Words>(Contents)),
                   {.RepairsSsa = Options.repair_ssa,
                    .GuessesLanes = Options.guess_lanes,
                    .RelaxesPointers = Flags.relax_logical_pointer ||
                                       Flags.before_hlsl_legalization,
                    .IsBeforeLegalization = Flags.before_hlsl_legalization,
                    .MaxBound = maxBoundOf(Options)},
                   Flaws)
          .moveInto(Input);
  if (!Request.IsFromLlvmIr)
    return E;
  // What SPIR-V forbids, such as a phi of pointers, is no flaw in LLVM IR, so
  // the user is warned only where mending may have changed the meaning.
  Flaws.hideExactMending();
  return blameCodeGenerator(std::move(E));
}

} // namespace structurize
