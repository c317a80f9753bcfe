// Words a run's errors, and times its stages.

#include "api/Run.h"

#include "api/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize {

void Run::say(api::Severity Level, const Twine &Message) const {
  if (!Sink.callback)
    return;
  std::string Text = Message.str();
  SmallVector<std::string> Lines;
  for (StringRef Line : llvm::split(Text, '\n'))
    Lines.push_back(printable(Line));
  Sink.callback(Level, llvm::join(Lines, "\n").c_str(), Sink.user_data);
}

api::Status Run::conclude(Error Outcome) const {
  api::Status Status = api::Status::Success;
  llvm::handleAllErrors(std::move(Outcome), [&](const Failure &Own) {
    std::string Text = Own.What.Text;
    switch (Own.Kind) {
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
    say(api::Severity::Error, Text);
  });
  return Status;
}

Error Run::report(const Module &M, Id Function, Error Outcome,
                  ArrayRef<Remark> Warnings, Fault IfStrict) const {
  if (!Outcome && Options.strict && !Warnings.empty())
    Outcome =
        fail(IfStrict, Warnings[0].Text + " [--strict]", Warnings[0].About);
  if (Outcome)
    return amend(std::move(Outcome),
                 [&](Failure &F) { F.What = {locate(M, F.What, Function)}; });
  for (const Remark &Warning : Warnings)
    say(api::Severity::Warning, locate(M, Warning, Function));
  return Error::success();
}

Error Run::reportLanes(const Module &M, ArrayRef<Remark> Differences,
                       Fault Kind, StringRef Remedy) const {
  if (Differences.empty() || Options.guess_lanes || ignoresMerges(Options))
    return report(M, NoId, Error::success(), Differences, Kind);
  return report(M, NoId,
                fail(Kind, Differences[0].Text + Remedy, Differences[0].About),
                {});
}

void Run::finishStage(StringRef Name) {
  if (!Options.time_report)
    return;
  auto Found =
      llvm::find_if(Stages, [&](const auto &Own) { return Own.first == Name; });
  if (Found == Stages.end())
    Found = Stages.insert(Found, {Name.str(), {}});
  Clock::time_point Now = Clock::now();
  Found->second += Now - std::exchange(Last, Now);
}

void Run::reportTimes() const {
  if (!Options.time_report)
    return;
  std::string Table = "Stage              Wall time";
  Clock::duration Total{};
  auto AddRow = [&](StringRef Name, Clock::duration Spent) {
    Table +=
        llvm::formatv("\n{0,-15} {1,9:F3} ms", Name,
                      std::chrono::duration<double, std::milli>(Spent).count());
  };
  for (const auto &[Name, Spent] : Stages) {
    AddRow(Name, Spent);
    Total += Spent;
  }
  AddRow("total", Total);
  say(api::Severity::Note, Table);
}

std::string locate(const Module &M, const Remark &What, Id Within) {
  const Instruction *At = M.definition(What.About);
  if (!At)
    At = M.definition(Within);
  return At ? M.place(*At) + ": " + What.Text : What.Text;
}

std::string locate(const Module &M, const Complaint &Said) {
  bool IsNamed = Said.Instruction - 1 < M.instructions().size();
  return (IsNamed ? M.place(M.instructions()[Said.Instruction - 1]) + ": "
                  : "") +
         printable(Said.Text);
}

Error amend(Error Outcome, function_ref<void(Failure &)> Change) {
  return llvm::handleErrors(std::move(Outcome),
                            [&](std::unique_ptr<Failure> Own) {
                              Change(*Own);
                              return Error(std::move(Own));
                            });
}

} // namespace structurize
