// The functions of a module that have been read into MLIR. To lift a function
// is to give it selections and loops. From then on it is in the open form,
// until it is closed to be printed; target/spirv/ir/Regions.h has the forms.

#ifndef STRUCTURIZE_API_LIFTEDFUNCTIONS_H
#define STRUCTURIZE_API_LIFTEDFUNCTIONS_H

#include "api/MlirState.h"
#include "spirv/report/Report.h"
#include "target/spirv/ir/Verify.h"
#include "target/spirv/read/ReadFunction.h"

namespace structurize {

/// What is to become of a function.
enum class Treatment : uint8_t {
  /// It is structured, and the output gets its words as they are. It is read
  /// into MLIR only to count the trips of its loops.
  Copied,
  /// It is structured, but a pass or --emit=mlir needs it in MLIR. It keeps its
  /// constructs whatever the options say.
  Kept,
  /// It is structured, but has a shape that --portable removes.
  MadePortable,
  /// It is given structure as the options say.
  Rebuilt,
};

inline bool changesStructure(Treatment Kind) {
  return Kind == Treatment::MadePortable || Kind == Treatment::Rebuilt;
}

struct LiftTask {
  /// It must have a body.
  const Function *Source;
  Treatment Kind;
};

/// After a failure of any method, the object is only fit to be destroyed.
class LiftedFunctions {
public:
  /// Starts with none of the functions of M, which must outlive this object.
  /// Passes, printing and trip counts need ReadDetail::EveryInstruction.
  LiftedFunctions(const Module &M, ApiRequest &Request, ContextCache &Contexts,
                  ReadDetail Level)
      : M(M), Request(Request), Level(Level),
        Ir(Request, Contexts, M.words().size()) {}

  /// Reads and lifts these functions, side by side if the options allow
  /// threads. Either way they are reported on in order, up to the first
  /// failure. Returns for each how many of its merge instructions were kept and
  /// salvaged.
  Expected<std::vector<MergeCounts>> lift(ArrayRef<LiftTask> Tasks,
                                          const CallGraph &Calls);

  /// Runs the passes that the options name, each on all the functions.
  Error runPasses();

  /// The words of the module, with new bodies for the functions that are here
  /// and not Treatment::Copied.
  Expected<Words> write();

  /// The text of --emit=mlir. It leaves the functions closed.
  Expected<std::string> print();

  /// Finds the trip counts of the loops, each under the label that its header
  /// has in the output, so it must follow write(). It promotes variables to
  /// find the counters in them, so nothing may be written afterwards.
  Expected<TripCounts> countTrips(const FunctionFilter &Shown);

private:
  struct LiftedFunction {
    FuncOp Body;
    Id FunctionId;
    bool IsCopied = false;
    /// How deep the constructs nest that the input declared. Only the passes
    /// need this, so it stays zero without them.
    unsigned DeclaredDepth = 0;
    /// The variables into which lifting put values because too many phis would
    /// have crossed its constructs. They are promoted before the passes run.
    std::vector<Value> Spilled;
    /// Whether more phis cross added constructs than a driver compiles well.
    bool HasManyPhis = false;
    /// The labels that the headers of its loops got in the latest write().
    std::vector<Id> LoopHeaders;
  };

  struct LiftOutcome {
    LiftedFunction Lifted;
    std::optional<Failure> Refusal;
    std::vector<Remark> Warnings;
    MergeCounts Counts;
  };

  /// Touches nothing that the work on another function does, except to finish
  /// stages.
  Error liftOne(LiftTask Task, const CallGraph &Calls, LiftOutcome &Outcome);
  unsigned threadsFor(ArrayRef<LiftTask> Tasks) const;
  Error runPass(api::Pass Kind, LiftedFunction &Lifted);

  /// Records the time of a stage and, with --print-all, prints its result.
  void finishStage(StringRef Name,
                   function_ref<void(llvm::raw_ostream &)> Print);
  /// With --verify, checks that the stage has left the function in that form.
  Error verify(const LiftedFunction &Lifted, FunctionForm ExpectedForm,
               StringRef StageName) const;
  const TypeTable &types();

  const Module &M;
  ApiRequest &Request;
  ReadDetail Level;
  MlirState Ir;
  std::vector<LiftedFunction> Functions;
  /// While this is set, the stages of single functions are not recorded.
  bool IsLiftingInParallel = false;
  /// Made on first use.
  std::optional<TypeTable> Types;
};

} // namespace structurize

#endif
