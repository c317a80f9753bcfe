// What one call of the public API carries through all stages: its options, the
// callback for its diagnostics, and the clock of --time-report.

#ifndef STRUCTURIZE_API_APIREQUEST_H
#define STRUCTURIZE_API_APIREQUEST_H

#include "spirv-structurize/structurize.hpp"
#include "spirv/binary/Module.h"
#include "spirv/mend/Flaws.h"

#include <chrono>

namespace structurize {

namespace api = spirv_structurize;

class ApiRequest {
public:
  ApiRequest(const api::Options &Options, api::Diagnostics Sink)
      : Options(Options), Sink(Sink) {}

  /// A new request whose diagnostics go to the same callback. NewOptions must
  /// outlive it.
  ApiRequest withOptions(const api::Options &NewOptions) const {
    return {NewOptions, Sink};
  }

  /// Sends a diagnostic to the callback. It may quote the input, so control
  /// characters other than line ends are masked.
  void emit(api::Severity Level, const Twine &Message) const;

  /// Emits E if it is a failure, and returns the status that stands for it.
  api::Status conclude(Error E) const;

  /// Finishes a step on the function FunctionId of M. If E is a failure, it is
  /// returned with its place in M before its text, and the warnings are
  /// dropped. Otherwise the warnings are emitted or, with --strict, the first
  /// is returned as a failure of the kind FaultIfStrict.
  Error report(const Module &M, Id FunctionId, Error E,
               ArrayRef<Remark> Warnings,
               Fault FaultIfStrict = Fault::Unsupported) const;

  /// Reports the operations that may no longer be run by the same lanes. They
  /// are warnings if an option accepts that. Otherwise the first is returned as
  /// a failure of that Kind, with Remedy after its text.
  Error reportLanes(const Module &M, ArrayRef<Remark> Differences, Fault Kind,
                    StringRef Remedy) const;

  /// Warns of the flaws that were mended. With --strict it fails instead, at
  /// the first that --repair-ssa did not ask to have mended. Each message
  /// starts with Prefix.
  Error reportFlaws(const FlawLog &Log, StringRef Prefix = "") const;

  /// Tells the progress callback that a stage starts. The callback may keep the
  /// name, so it must be a literal.
  void announce(const char *StageName) const {
    if (Options.progress.callback)
      Options.progress.callback(StageName, Options.progress.user_data);
  }

  /// Adds the time since the previous call to this row of --time-report.
  void finishStage(StringRef Name);
  void reportTimes() const;

  const api::Options &Options;
  /// The sums of the statistics, once those are written.
  api::Totals Totals;
  /// Whether the module that was loaded last came as LLVM IR. Its words and its
  /// merges are then the code generator's work, and not the user's.
  bool IsFromLlvmIr = false;

private:
  using Clock = std::chrono::steady_clock;

  api::Diagnostics Sink;
  Clock::time_point StageStart = Clock::now();
  /// The rows of --time-report, in the order of their first appearance.
  std::vector<std::pair<std::string, Clock::duration>> StageTimes;
};

/// The text of Note, after the place in M of the id that it is about. If M does
/// not define that id, the place is that of Fallback.
std::string locate(const Module &M, const Remark &Note, Id Fallback = NoId);

/// The same for the validator's diagnostic about M.
std::string locate(const Module &M, const ValidatorDiagnostic &Rejection);

/// Lets Amend change E, if that is a failure.
Error amendFailure(Error E, function_ref<void(Failure &)> Amend);

} // namespace structurize

#endif
