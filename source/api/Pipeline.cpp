// The stages of a module, in their order. Every kind of input goes through this
// one list, once, from top to bottom. A stage does nothing unless the input or
// the options call for it, and the first failure ends the run.

#include "api/Pipeline.h"

namespace structurize {

namespace {

/// The two halves of the list. --check and --compare run only the first.
enum class PipelinePhase : uint8_t { Load, Transform };

struct PipelineStage {
  PipelinePhase Phase;
  Error (Compilation::*Run)();
  /// What the progress callback is told as the stage starts. Null if the stage
  /// counts as part of the one before.
  const char *ProgressName = nullptr;
};

} // namespace

static constexpr PipelineStage PipelineStages[] = {
    // A binary, assembly and a list of numbers become words here. LLVM IR and
    // MLIR text are only recognized, and become words in the stages below.
    {PipelinePhase::Load, &Compilation::decodeInput},
    {PipelinePhase::Load, &Compilation::compileLlvmIr},
    {PipelinePhase::Load, &Compilation::parseMlirText},
    // Before serializing, because MLIR has branches that SPIR-V has no words
    // for, and lifting rewrites those.
    {PipelinePhase::Load, &Compilation::liftMlirText},
    // MLIR text becomes words too, so that it gets the same checks, proof and
    // statistics as any other input.
    {PipelinePhase::Load, &Compilation::serializeMlirText},
    // All later stages rely on a well-formed module.
    {PipelinePhase::Load, &Compilation::parseAndMendInput},

    // These two come before any costly work, since --strict or a mistyped name
    // of a function may end the run.
    {PipelinePhase::Transform, &Compilation::acceptInput},
    {PipelinePhase::Transform, &Compilation::chooseFunctions, "reading"},
    // The functions that need it are read into MLIR and given structure.
    // target/spirv/lift/Lift.cpp lists the stages that each goes through.
    {PipelinePhase::Transform, &Compilation::liftFunctions, "structurizing"},
    // The proof pairs instructions by id, so it comes before the passes, which
    // replace instructions.
    {PipelinePhase::Transform, &Compilation::prove, "proving"},
    {PipelinePhase::Transform, &Compilation::runPasses, "running passes"},
    {PipelinePhase::Transform, &Compilation::writeWords, "writing"},
    // After writing, because printing closes the regions, and the writer needs
    // them open.
    {PipelinePhase::Transform, &Compilation::printMlir, "writing"},
    // The last stage to use the IR, because it promotes variables there.
    {PipelinePhase::Transform, &Compilation::countTrips, "counting trips"},
    // Before validating, because the validator needs the memory.
    {PipelinePhase::Transform, &Compilation::stopMlir, "freeing memory"},
    {PipelinePhase::Transform, &Compilation::validateOutput, "validating"},
    // This cannot be part of mending, because it needs the validator's verdict,
    // and the validator accepts only a structured module.
    {PipelinePhase::Transform, &Compilation::dropInvalidUnreachableCode},
    {PipelinePhase::Transform, &Compilation::refuseInvalidOutput},
    // Last, so that the reports describe the final words.
    {PipelinePhase::Transform, &Compilation::writeReports, "reporting"},
};

static Error runStages(Compilation &Unit, const ApiRequest &Request,
                       PipelinePhase LastPhase) {
  for (const PipelineStage &Stage : PipelineStages) {
    if (Stage.Phase > LastPhase)
      break;
    if (Stage.ProgressName)
      Request.announce(Stage.ProgressName);
    if (Error E = (Unit.*Stage.Run)())
      return Unit.attributeFailure(std::move(E));
  }
  return Error::success();
}

Expected<api::Result> runPipeline(api::Input File, ApiRequest &Request,
                                  ContextCache &Contexts) {
  Request.announce("reading");
  Compilation Unit(File, LoadPurpose::Use, Request, Contexts);
  if (Error E = runStages(Unit, Request, PipelinePhase::Transform))
    return E;
  return Unit.takeResult();
}

Expected<LoadedModule> loadModule(api::Input File, ApiRequest &Request,
                                  LoadPurpose Purpose) {
  // The cache stays empty, since MLIR text is read in a context of its own.
  ContextCache Contexts;
  Compilation Unit(File, Purpose, Request, Contexts);
  if (Error E = runStages(Unit, Request, PipelinePhase::Load))
    return E;
  return Unit.takeLoadedModule();
}

} // namespace structurize
