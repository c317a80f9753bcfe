// Reads and writes MLIR text. Two formats are read: a spirv.module of upstream
// MLIR, and the one that --emit=mlir writes, which docs/mlir.md describes. That
// one has the bodies of the functions as ops, and the rest of the module as
// words in an attribute.

#ifndef STRUCTURIZE_API_MLIRTEXT_H
#define STRUCTURIZE_API_MLIRTEXT_H

#include "api/MlirState.h"
#include "target/spirv/read/TypeTable.h"

namespace structurize {

enum class TextPreparation : uint8_t {
  /// The functions keep their branches, so that --check can judge them.
  Open,
  /// MLIR allows branches that SPIR-V has no words for, such as two edges that
  /// pass different values to one block. Lifting rewrites those, and gives the
  /// rest structure.
  OpenAndLift,
};

/// Turns MLIR text into words. Call its three steps in order, and none after a
/// failure.
class MlirTextReader {
public:
  explicit MlirTextReader(ApiRequest &Request)
      : Request(Request), Ir(Request, PrivateContexts, /*WordCount=*/0) {}

  Error parse(StringRef Text);
  /// Brings the functions that --emit=mlir wrote into the open form, which the
  /// writer takes. Does nothing to a spirv.module.
  Error prepareFunctions(TextPreparation Preparation);
  Expected<Words> serialize();

private:
  ApiRequest &Request;
  /// A text can give a named struct any body, and a context remembers that
  /// body. So the context of a text must serve no other module.
  ContextCache PrivateContexts;
  MlirState Ir;

  // The rest stays empty for a spirv.module.
  /// The module without the bodies of its functions.
  std::optional<Module> Skeleton;
  std::optional<TypeTable> Types;
  /// Each function with its id in Skeleton.
  std::vector<std::pair<FuncOp, Id>> Functions;
};

/// Gives Root, which holds the functions of M, the attributes of the format of
/// --emit=mlir: its version, and all of M but the bodies of the functions.
void attachSkeleton(mlir::ModuleOp Root, const Module &M);

/// Prints Root, whose functions must be closed. Fails rather than return a text
/// that MlirTextReader could not parse.
Expected<std::string> printMlirText(mlir::ModuleOp Root, ApiRequest &Request);

} // namespace structurize

#endif
