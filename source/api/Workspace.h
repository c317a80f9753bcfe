#ifndef STRUCTURIZE_API_WORKSPACE_H
#define STRUCTURIZE_API_WORKSPACE_H

#include "api/Run.h"
#include "lift/Lift.h"
#include "read/TypeTable.h"
#include "report/Report.h"

namespace structurize {

class CallGraph;

/// The functions of a module that are in MLIR, in open form.
class Workspace {
public:
  explicit Workspace(Run &Own);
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

  /// Structurizes such a text, and gives the module that it stands for.
  Expected<Words> writeText(StringRef Text);

  TripCounts countTrips();

private:
  LiftOptions liftOptions() const;
  Error report(const Module &M, Id Function, Error Outcome,
               ArrayRef<Remark> Warnings) const;
  void finishStage(StringRef Name, Operation *Changed);
  const TypeTable &typesOf(const Module &M);

  Run &Own;
  MLIRContext Context;
  mlir::OwningOpRef<mlir::ModuleOp> Holder;
  std::optional<TypeTable> Types;
  /// MLIR's first error.
  std::string Complaint;
};

} // namespace structurize

#endif
