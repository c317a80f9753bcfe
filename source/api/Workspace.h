#ifndef STRUCTURIZE_API_WORKSPACE_H
#define STRUCTURIZE_API_WORKSPACE_H

#include "api/ContextCache.h"
#include "api/Run.h"
#include "ir/Origins.h"
#include "lift/Lift.h"
#include "read/ReadFunction.h"
#include "report/Report.h"

namespace structurize {

class CallGraph;

/// The functions of a module that are in MLIR, in open form.
class Workspace {
public:
  /// For a module of that size. Passes and text need the whole vocabulary.
  Workspace(Run &Own, ContextCache &Contexts, size_t Words, Vocabulary Needed);
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  /// Reads a function of M and structurizes it. One that IsStructured keeps its
  /// constructs, whatever the options say.
  Error lift(const Module &M, const Function &F, const CallGraph &Calls,
             bool IsStructured);

  Error runPasses(ArrayRef<api::Pass> Passes);

  /// M with the bodies that are here.
  Expected<Words> write(const Module &M);

  /// The text of the functions, with the rest of M as an attribute.
  std::string print(const Module &M);

  /// Structurizes such a text, and gives the module that it stands for. A text
  /// can give a named struct any body, so the context must serve no other.
  Expected<Words> writeText(StringRef Text);

  TripCounts countTrips();

private:
  void hear(const mlir::Diagnostic &Said);
  LiftOptions liftOptions() const;
  Error report(const Module &M, Id Function, Error Outcome,
               ArrayRef<Remark> Warnings) const;
  void finishStage(StringRef Name, Operation *Changed);
  const TypeTable &typesOf(const Module &M);

  Run &Own;
  Detail Wanted;
  ContextCache::Lease Context;
  mlir::ScopedDiagnosticHandler Listener;
  OriginPool Origins;
  mlir::OwningOpRef<mlir::ModuleOp> Holder;
  std::optional<TypeTable> Types;
  /// MLIR's first error.
  std::string Complaint;
};

} // namespace structurize

#endif
