// One module on its way through the stages that Pipeline.cpp lists.

#ifndef STRUCTURIZE_API_COMPILATION_H
#define STRUCTURIZE_API_COMPILATION_H

#include "api/LiftedFunctions.h"
#include "api/MlirText.h"
#include "spirv/binary/FileForms.h"

namespace structurize {

enum class LoadPurpose : uint8_t {
  /// The module is to be structurized or compared.
  Use,
  /// The structure of the input is to be judged, so loading must not give it
  /// any: MLIR text is not lifted, and LLVM IR is refused.
  Check,
};

/// A well-formed module, and what had to be mended to make it so.
struct LoadedModule {
  Module Mended;
  FlawLog Flaws;
};

/// Holds what the stages hand to each other. Each stage needs those before it
/// in Pipeline.cpp to have succeeded.
class Compilation {
public:
  Compilation(api::Input File, LoadPurpose Purpose, ApiRequest &Request,
              ContextCache &Contexts)
      : File(File), Purpose(Purpose), Request(Request),
        Options(Request.Options), Contexts(Contexts) {}

  // The stages that load the module, in Load.cpp.
  Error decodeInput();
  Error compileLlvmIr();
  Error parseMlirText();
  Error liftMlirText();
  Error serializeMlirText();
  Error parseAndMendInput();

  // The stages that transform it, in Compilation.cpp.
  /// Warns of what was mended or, with --strict, refuses it.
  Error acceptInput();
  Error chooseFunctions();
  Error liftFunctions();
  Error prove();
  Error runPasses();
  Error writeWords();
  Error printMlir();
  Error countTrips();
  Error stopMlir();
  /// Only records the verdict, for the next two stages.
  Error validateOutput();
  Error dropInvalidUnreachableCode();
  Error refuseInvalidOutput();
  /// Makes the assembly, the picture and the statistics.
  Error writeReports();

  /// Rewords the failure of a stage if the input or LLVM is really to blame.
  Error attributeFailure(Error E) const;

  LoadedModule takeLoadedModule() {
    assert(Input && "the module must have been loaded");
    return {std::move(*Input), std::move(Flaws)};
  }
  api::Result takeResult() { return std::move(Output); }

private:
  LiftedFunctions &startMlir();
  /// Output.words as a module. They are parsed once for all stages, and not at
  /// all if they are the input's.
  Expected<const Module &> parseOutput();

  api::Input File;
  LoadPurpose Purpose;
  ApiRequest &Request;
  const api::Options &Options;
  ContextCache &Contexts;

  /// The decoded file. Loading turns every other alternative into Words.
  std::variant<Words, Assembled, MlirText, LlvmIr> Contents;
  /// Whether the input is assembly that names no version, and so was read as
  /// the latest.
  bool AssumesVersion = false;
  /// Set from the parsing of MLIR text until it is serialized.
  std::optional<MlirTextReader> TextReader;
  FlawLog Flaws;
  /// The input after mending.
  std::optional<Module> Input;
  /// Set once the input is accepted.
  std::optional<CallGraph> Calls;

  /// Empty while no function needs MLIR.
  std::optional<LiftedFunctions> Lifted;
  /// Whether any function is to be written from MLIR rather than copied.
  bool RewritesFunctions = false;
  /// Whether a function was given new structure although its merges say which
  /// lanes run an operation together. That is checked even without --verify.
  bool NeedsLaneCheck = false;
  ReportInput ReportData;

  api::Result Output;
  /// Whether Output.words show the IR as it is.
  bool AreWordsCurrent = false;
  std::optional<Module> ParsedOutput;
  /// Whether unreachable code was dropped from Output.words after validation.
  bool HasDroppedCode = false;
  /// Why the validator refuses Output.words, if it does.
  std::optional<ValidatorDiagnostic> Rejection;
  /// Whether the input has been searched for a fault that explains a failure.
  bool IsInputDiagnosed = false;
};

} // namespace structurize

#endif
