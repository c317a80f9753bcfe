// Sets up and takes down the IR of one module, and records MLIR's first error.

#include "api/MlirState.h"

#include "target/spirv/ir/Regions.h"

#include "mlir/Parser/Parser.h"

namespace structurize {

MlirState::MlirState(ApiRequest &Request, ContextCache &Contexts,
                     size_t WordCount)
    : Context(Contexts, WordCount),
      Handler(Context.get(),
              [this](mlir::Diagnostic &Diag) { handleDiagnostic(Diag); }),
      Root(mlir::ModuleOp::create(mlir::UnknownLoc::get(Context.get()))) {
  Request.finishStage("start MLIR");
}

MlirState::~MlirState() {
  if (Root)
    eraseFromInside(Root.release());
}

mlir::LogicalResult MlirState::parse(StringRef Text) {
  Root = mlir::parseSourceString<mlir::ModuleOp>(
      Text, mlir::ParserConfig(context(), /*verifyAfterParse=*/false));
  return Root ? mlir::success() : mlir::failure();
}

void MlirState::handleDiagnostic(const mlir::Diagnostic &Diag) {
  if (Diag.getSeverity() != mlir::DiagnosticSeverity::Error ||
      !FirstError.empty())
    return;
  if (auto Loc = dyn_cast<mlir::FileLineColLoc>(Diag.getLocation()))
    FirstError = "line " + std::to_string(Loc.getLine()) + ": ";
  FirstError += printable(Diag.str());
}

} // namespace structurize
