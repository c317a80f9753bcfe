// Runs the jobs on several threads, and reports on them in order.

#include "Files.h"
#include "Jobs.h"
#include "OutOfMemory.h"
#include "StatusLine.h"
#include "Threads.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Printable.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <optional>
#include <thread>

namespace tool {

namespace api = spirv_structurize;

namespace {

struct Outcome {
  bool Succeeded = false;
  /// For standard error and standard output.
  std::string Messages;
  std::string Report;
  api::Totals Totals;
};

/// Collects the messages about one file.
struct Log {
  static void add(api::Severity Level, const char *Message, void *Data) {
    Log &Self = *static_cast<Log *>(Data);
    if (Level != api::Severity::Note)
      Self.Text += (Level == api::Severity::Error ? "error: " : "warning: ") +
                   Self.File + ": ";
    Self.Text += std::string(Message) + "\n";
  }

  static void enterStage(const char *Stage, void *Data) {
    Log &Self = *static_cast<Log *>(Data);
    Self.Status.enterStage(Self.Job, Self.File, Stage);
  }

  StatusLine &Status;
  size_t Job;
  std::string File;
  std::string Text;
};

} // namespace

static std::string displayName(const std::string &Path) {
  return Path == "-" ? "<stdin>" : structurize::printable(Path);
}

static bool perform(const Job &Own, const Command &Given, api::Session &Session,
                    Log &Said, std::string &Report) {
  if (!Own.Fault.empty())
    throw UserError(Own.Fault);
  api::Diagnostics Sink{Log::add, &Said};
  api::Options Options = Given.Options;
  Options.progress = {Log::enterStage, &Said};
  std::string Content = readFile(Own.Input);
  if (Given.Does == Command::Verb::Check)
    return api::check(Content, Options, Sink) == api::Status::Success;
  if (Given.Does == Command::Verb::Compare) {
    Said.File = displayName(Own.Second);
    std::string Second = readFile(Own.Second);
    Said.File = displayName(Own.Input) + " and " + Said.File;
    return api::compare(Content, Second, Options, Sink) == api::Status::Success;
  }

  Options.input_name = Own.Input == "-" ? Said.File : Own.Input;
  api::Result Done = Session.structurize(Content, Options, Sink);
  if (!Done)
    return false;
  Said.Status.leaveStages(Said.Job);
  std::string_view Binary(reinterpret_cast<const char *>(Done.words.data()),
                          Done.words.size() * sizeof(uint32_t));
  auto Write = Given.OutputDirectory.empty() ? writeFile : writeFileInTree;
  if (!Own.Output.empty())
    Write(Own.Output, Options.emit == api::Emit::Binary ? Binary : Done.text);
  if (!Done.stats.empty())
    (isStandardOutput(Own.Output) ? Said.Text : Report) += Done.stats;
  return true;
}

static Outcome runJob(const Job &Own, const Command &Given,
                      api::Session &Session, Log Said) {
  Outcome Result;
  MemoryUser Named(Said.File);
  try {
    Result.Succeeded = perform(Own, Given, Session, Said, Result.Report);
    if (Result.Succeeded)
      Result.Totals = Session.totals();
  } catch (const std::exception &Thrown) {
    Log::add(api::Severity::Error,
             structurize::printable(Thrown.what()).c_str(), &Said);
  }
  Said.Status.leaveStages(Said.Job);
  Result.Messages = std::move(Said.Text);
  return Result;
}

namespace {

class Reporter {
public:
  Reporter(size_t Count, api::Stats BatchFormat)
      : BatchFormat(BatchFormat), Outcomes(Count) {}

  void finish(size_t Index, Outcome Result) {
    Outcomes[Index] = std::move(Result);
    for (; Reported < Outcomes.size(); ++Reported) {
      std::optional<Outcome> Next = std::move(Outcomes[Reported]);
      if (!Next)
        break;
      print(*Next);
    }
  }

  /// Ends the statistics, and returns how many jobs failed.
  size_t conclude() {
    if (Batch.modules == 0 || BatchFormat == api::Stats::None)
      return Failures;
    std::string Totals = Batch.print(BatchFormat);
    if (BatchFormat == api::Stats::Json)
      Totals = Held.insert(Held.rfind('}'), ",\"batch\":" + Totals);
    return report(Totals) ? Failures : std::max<size_t>(Failures, 1);
  }

private:
  static bool report(const std::string &Text) {
    try {
      if (!Text.empty())
        writeFile("-", Text);
      return true;
    } catch (const UserError &Thrown) {
      std::fprintf(stderr, "error: %s\n", Thrown.what());
      return false;
    }
  }

  void print(Outcome &Result) {
    std::fputs(Result.Messages.c_str(), stderr);
    Batch.add(Result.Totals);
    if (BatchFormat == api::Stats::Json && !Result.Report.empty())
      Held.swap(Result.Report);
    Failures += report(Result.Report) && Result.Succeeded ? 0 : 1;
  }

  /// None unless this is a batch with statistics.
  api::Stats BatchFormat;
  api::Totals Batch;
  /// Each line of JSON is that of one input, so the totals go into the last.
  std::string Held;
  std::vector<std::optional<Outcome>> Outcomes;
  size_t Reported = 0;
  size_t Failures = 0;
};

} // namespace

size_t runJobs(const std::vector<Job> &Jobs, const Command &Given,
               api::Session &OfThisThread) {
  bool IsBatch = Jobs.size() > 1 || Jobs[0].Input != Given.Inputs[0];
  Reporter Out(Jobs.size(), IsBatch ? Given.Options.stats : api::Stats::None);
  StatusLine Status(Jobs.size());
  std::atomic<size_t> Next = 0;
  auto Work = [&](api::Session &Session) {
    for (size_t Index = Next++; Index < Jobs.size(); Index = Next++) {
      const Job &Own = Jobs[Index];
      Outcome Result =
          runJob(Own, Given, Session, {Status, Index, displayName(Own.Input)});
      Status.finishJob([&] { Out.finish(Index, std::move(Result)); });
    }
  };
  size_t Threads = Given.Jobs;
  if (Threads == 0 && Jobs.size() > 1)
    Threads = std::thread::hardware_concurrency();
  std::vector<std::jthread> Helpers;
  while (Helpers.size() + 1 < std::min(Threads, Jobs.size()))
    Helpers.push_back(tryThread([&] {
      api::Session Own;
      Work(Own);
    }));
  Work(OfThisThread);
  Helpers.clear();
  return Out.conclude();
}

} // namespace tool
