// What any work in MLIR needs: a context, a root op, and a diagnostic handler.

#ifndef STRUCTURIZE_API_MLIRSTATE_H
#define STRUCTURIZE_API_MLIRSTATE_H

#include "api/ApiRequest.h"
#include "api/ContextCache.h"

namespace structurize {

/// Owns the IR of one module. While it lives, MLIR prints no diagnostics.
class MlirState {
public:
  /// Starts with an empty root, in a context that is leased from Contexts for a
  /// module of WordCount words.
  MlirState(ApiRequest &Request, ContextCache &Contexts, size_t WordCount);
  MlirState(const MlirState &) = delete;
  MlirState &operator=(const MlirState &) = delete;
  ~MlirState();

  MLIRContext *context() const { return Context.get(); }
  mlir::ModuleOp root() const { return Root.get(); }

  /// Replaces the root by the IR of Text, which is not verified. After a
  /// failure there is no root.
  mlir::LogicalResult parse(StringRef Text);

  /// The message of the first error that MLIR has emitted, with its line if it
  /// has one. It explains a call into MLIR that has failed.
  const std::string &firstError() const { return FirstError; }

private:
  void handleDiagnostic(const mlir::Diagnostic &Diag);

  ContextCache::Lease Context;
  mlir::ScopedDiagnosticHandler Handler;
  mlir::OwningOpRef<mlir::ModuleOp> Root;
  std::string FirstError;
};

} // namespace structurize

#endif
