// The functions of a module that are in MLIR. They are open from lifting on,
// other than to be printed.

#ifndef STRUCTURIZE_API_WORKSPACE_H
#define STRUCTURIZE_API_WORKSPACE_H

#include "api/ContextCache.h"
#include "api/Run.h"
#include "ir/Verify.h"
#include "read/ReadFunction.h"
#include "report/Report.h"

namespace structurize {

enum class Treatment : uint8_t {
  /// It is structured, and is read only to be measured.
  Copied,
  /// It is structured, and keeps its constructs whatever the options say.
  Kept,
  /// It is structured, but has a shape that --portable avoids.
  MadePortable,
  Rebuilt,
};

/// MLIR allows branches that SPIR-V has no words for, such as two edges that
/// pass one block different values. Lifting rewrites those, and structures the
/// rest.
enum class TextUse : uint8_t { Lifted, AsItIs };

class Workspace {
public:
  /// For a module of that size. Passes, text and trip counts need the whole
  /// detail.
  Workspace(Run &Own, ContextCache &Contexts, size_t Words, Detail Level);
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  /// Reads a function of M and structurizes it. Gives what became of its
  /// merges.
  Expected<MergeCounts> lift(const Module &M, const Function &F,
                             const CallGraph &Calls, Treatment Wanted);

  /// Runs those that the options name.
  Error runPasses(const Module &M);

  /// M with the bodies that are here.
  Expected<Words> write(const Module &M);

  /// The text of the functions, with the rest of M as an attribute. Fails
  /// rather than give a text that writeText would refuse.
  Expected<std::string> print(const Module &M);

  /// The module that such a text stands for. A text can give a named struct any
  /// body, so the context must serve no other.
  Expected<Words> writeText(StringRef Text, TextUse Use);

  /// The loops have the labels with which they were written or copied. Counters
  /// in variables count too, so the functions are not fit to be written
  /// afterwards.
  Expected<TripCounts> countTrips(const Module &M, const Selection &Shown);

private:
  struct Lifted {
    FuncOp Body;
    Id Result;
    bool IsCopied = false;
    /// How deep the constructs nest that the input declared. Known only if
    /// there are passes.
    unsigned DeclaredDepth = 0;
    /// The variables that lifting made of many phis, until the passes start.
    std::vector<Value> Spilled;
    /// Whether more phis cross added constructs than a driver takes well.
    bool HasManyPhis = false;
    /// The labels that its loops were last written with.
    std::vector<Id> LoopHeaders;
  };

  Error runPass(const Module &M, api::Pass Kind, Lifted &Each);

  void hear(const mlir::Diagnostic &Said);
  /// Why MLIR refuses the text; empty if it does not.
  std::string findUnreadable(StringRef Text);

  void finishStage(StringRef Name,
                   function_ref<void(llvm::raw_ostream &)> Print);
  /// Does nothing without --verify.
  Error verify(const Module &M, const Lifted &Each, Form Expected,
               StringRef Stage) const;
  const TypeTable &typesOf(const Module &M);

  Run &Own;
  Detail Level;
  ContextCache::Lease Context;
  mlir::ScopedDiagnosticHandler Listener;
  mlir::OwningOpRef<mlir::ModuleOp> Holder;
  std::vector<Lifted> Functions;
  std::optional<TypeTable> Types;
  /// MLIR's first error.
  std::string Complaint;
};

} // namespace structurize

#endif
