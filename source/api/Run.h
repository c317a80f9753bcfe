// The options, messages and clock of one call of the API.

#ifndef STRUCTURIZE_API_RUN_H
#define STRUCTURIZE_API_RUN_H

#include "binary/Module.h"
#include "spirv-structurize/structurize.hpp"

#include <chrono>

namespace structurize {

namespace api = spirv_structurize;

/// One call of the API: its options, its messages and its clock.
class Run {
public:
  Run(const api::Options &Options, api::Diagnostics Sink)
      : Options(Options), Sink(Sink) {}

  /// One with the same messages. Other must outlive it.
  Run with(const api::Options &Other) const { return {Other, Sink}; }

  /// Masks the control characters in whatever the message quotes.
  void say(api::Severity Level, const Twine &Message) const;

  /// Reports the error, if it is one.
  api::Status conclude(Error Outcome) const;

  /// Gives a failure its place in M, or else says the warnings. With --strict
  /// the first of them is a failure of that kind.
  Error report(const Module &M, Id Function, Error Outcome,
               ArrayRef<Remark> Warnings,
               Fault IfStrict = Fault::Unsupported) const;

  /// Operations that other lanes may run are a failure of that kind, with the
  /// remedy after its text. They are warnings if an option allows them.
  Error reportLanes(const Module &M, ArrayRef<Remark> Differences, Fault Kind,
                    StringRef Remedy) const;

  /// Tells whoever shows progress. Stage must be a literal.
  void announce(const char *Stage) const {
    if (Options.progress.callback)
      Options.progress.callback(Stage, Options.progress.user_data);
  }

  /// Charges the time since the last call to a stage.
  void finishStage(StringRef Name);
  void reportTimes() const;

  const api::Options &Options;
  /// Set with the statistics.
  api::Totals Totals;
  /// Whether the input is assembly that was given the latest version for want
  /// of another.
  bool AssumesVersion = false;
  /// Whether the input is LLVM IR, so that its words and merges are not the
  /// user's.
  bool IsFromLlvmIr = false;

private:
  using Clock = std::chrono::steady_clock;

  api::Diagnostics Sink;
  Clock::time_point Last = Clock::now();
  std::vector<std::pair<std::string, Clock::duration>> Stages;
};

/// The remark's text, after the place of its id in M or else of Within.
std::string locate(const Module &M, const Remark &What, Id Within = NoId);

/// The same for what the validator has said of M.
std::string locate(const Module &M, const Complaint &Said);

/// Rewrites the text of a failure.
Error amend(Error Outcome, function_ref<void(Failure &)> Change);

} // namespace structurize

#endif
