// Words the diagnostics of a request, and times its stages.

#include "api/ApiRequest.h"

#include "api/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize {

void ApiRequest::emit(api::Severity Level, const Twine &Message) const {
  if (!Sink.callback)
    return;
  std::string Text = Message.str();
  SmallVector<std::string> Lines;
  for (StringRef Line : llvm::split(Text, '\n'))
    Lines.push_back(printable(Line));
  Sink.callback(Level, llvm::join(Lines, "\n").c_str(), Sink.user_data);
}

api::Status ApiRequest::conclude(Error E) const {
  api::Status Status = api::Status::Success;
  llvm::handleAllErrors(std::move(E), [&](const Failure &F) {
    std::string Text = F.Reason.Text;
    switch (F.Kind) {
    case Fault::InvalidInput:
      Status = api::Status::InvalidInput;
      Text = "invalid input: " + Text;
      break;
    case Fault::Unsupported:
      Status = api::Status::Unsupported;
      Text = "cannot be structured: " + Text;
      break;
    case Fault::CodeGeneration:
      Status = api::Status::Unsupported;
      Text = "cannot be compiled: " + Text;
      break;
    case Fault::Different:
      Status = api::Status::Different;
      break;
    case Fault::InvalidOptions:
      Status = api::Status::InvalidOptions;
      break;
    case Fault::Internal:
      Status = api::Status::InternalError;
      Text = "internal error: " + Text +
             ". This is a bug in spirv-structurize " + api::version() +
             "; please report it to the maintainers with the input and the "
             "options";
      break;
    }
    emit(api::Severity::Error, Text);
  });
  return Status;
}

Error ApiRequest::report(const Module &M, Id FunctionId, Error E,
                         ArrayRef<Remark> Warnings, Fault FaultIfStrict) const {
  if (!E && Options.strict && !Warnings.empty())
    E = fail(FaultIfStrict, Warnings[0].Text + " [--strict]",
             Warnings[0].Subject);
  if (E)
    return amendFailure(std::move(E), [&](Failure &F) {
      F.Reason = {locate(M, F.Reason, FunctionId)};
    });
  for (const Remark &Warning : Warnings)
    emit(api::Severity::Warning, locate(M, Warning, FunctionId));
  return Error::success();
}

Error ApiRequest::reportLanes(const Module &M, ArrayRef<Remark> Differences,
                              Fault Kind, StringRef Remedy) const {
  if (Differences.empty() || Options.guess_lanes || Options.force)
    return report(M, NoId, Error::success(), Differences, Kind);
  return report(
      M, NoId, fail(Kind, Differences[0].Text + Remedy, Differences[0].Subject),
      {});
}

Error ApiRequest::reportFlaws(const FlawLog &Log, StringRef Prefix) const {
  std::vector<FlawSummary> Summaries = Log.summarize();
  for (const FlawSummary &Summary : Summaries)
    if (Options.strict && !Summary.needsRepairSsa())
      return fail(Fault::InvalidInput,
                  Prefix + Summary.asFinding() + " [--strict]");
  for (const FlawSummary &Summary : Summaries)
    emit(api::Severity::Warning, Prefix + Summary.asWarning());
  return Error::success();
}

void ApiRequest::finishStage(StringRef Name) {
  if (!Options.time_report)
    return;
  auto It = llvm::find_if(StageTimes,
                          [&](const auto &Row) { return Row.first == Name; });
  if (It == StageTimes.end())
    It = StageTimes.insert(It, {Name.str(), {}});
  Clock::time_point Now = Clock::now();
  It->second += Now - std::exchange(StageStart, Now);
}

void ApiRequest::reportTimes() const {
  if (!Options.time_report)
    return;
  std::string Table = "Stage              Wall time";
  Clock::duration Total{};
  auto AddRow = [&](StringRef Name, Clock::duration Spent) {
    Table +=
        llvm::formatv("\n{0,-15} {1,9:F3} ms", Name,
                      std::chrono::duration<double, std::milli>(Spent).count());
  };
  for (const auto &[Name, Spent] : StageTimes) {
    AddRow(Name, Spent);
    Total += Spent;
  }
  AddRow("total", Total);
  emit(api::Severity::Note, Table);
}

std::string locate(const Module &M, const Remark &Note, Id Fallback) {
  const Instruction *Definition = M.definition(Note.Subject);
  if (!Definition)
    Definition = M.definition(Fallback);
  return Definition ? M.place(*Definition) + ": " + Note.Text : Note.Text;
}

std::string locate(const Module &M, const ValidatorDiagnostic &Rejection) {
  // The validator counts from 1. Its 0, for no instruction, wraps around here.
  bool NamesInstruction = Rejection.Instruction - 1 < M.instructions().size();
  return (NamesInstruction
              ? M.place(M.instructions()[Rejection.Instruction - 1]) + ": "
              : "") +
         printable(Rejection.Text);
}

Error amendFailure(Error E, function_ref<void(Failure &)> Amend) {
  return llvm::handleErrors(std::move(E), [&](std::unique_ptr<Failure> F) {
    Amend(*F);
    return Error(std::move(F));
  });
}

} // namespace structurize
