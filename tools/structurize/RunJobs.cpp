// Runs the jobs on several threads, and reports on them in order.

#include "Files.h"
#include "Jobs.h"
#include "OutOfMemory.h"
#include "StatusLine.h"
#include "Threads.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Printable.h"

#include "llvm/Support/Threading.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdio>
#include <optional>
#include <thread>

namespace tool {

namespace api = spirv_structurize;

namespace {

struct JobOutcome {
  bool Succeeded = false;
  /// What is to go to standard error.
  std::string Messages;
  /// What is to go to standard output: the statistics.
  std::string Report;
  api::Totals Totals;
};

/// Collects the messages about one job, so that those of jobs that run at once
/// do not mix. Its two functions are callbacks of the API, whose Data is the
/// JobLog.
struct JobLog {
  static void add(api::Severity Level, const char *Message, void *Data) {
    JobLog &Log = *static_cast<JobLog *>(Data);
    if (Level != api::Severity::Note)
      Log.Text += (Level == api::Severity::Error ? "error: " : "warning: ") +
                  Log.File + ": ";
    Log.Text += std::string(Message) + "\n";
  }

  static void enterStage(const char *Stage, void *Data) {
    JobLog &Log = *static_cast<JobLog *>(Data);
    Log.Status.enterStage(Log.JobIndex, Log.File, Stage);
  }

  StatusLine &Status;
  size_t JobIndex;
  /// What the messages call the input.
  std::string File;
  std::string Text;
};

} // namespace

static std::string displayName(const std::string &Path) {
  return Path == "-" ? "<stdin>" : structurize::printable(Path);
}

/// Returns false if the library has refused the input, and throws if a file
/// cannot be read or written.
static bool performJob(const Job &FileJob, const Command &Cmd,
                       api::Session &Session, JobLog &Log,
                       std::string &Report) {
  if (FileJob.ListingError)
    throw UserError(*FileJob.ListingError);
  api::Diagnostics Sink{JobLog::add, &Log};
  api::Options Options = Cmd.Options;
  Options.progress = {JobLog::enterStage, &Log};
  std::string Content = readFile(FileJob.Input);
  if (Cmd.RequestedAction == Action::Check)
    return api::check(Content, Options, Sink) == api::Status::Success;
  if (Cmd.RequestedAction == Action::Compare) {
    // If the second file cannot be read, the error is to name it alone.
    Log.File = displayName(FileJob.SecondInput);
    std::string Second = readFile(FileJob.SecondInput);
    Log.File = displayName(FileJob.Input) + " and " + Log.File;
    return api::compare(Content, Second, Options, Sink) == api::Status::Success;
  }

  Options.input_name = FileJob.Input == "-" ? Log.File : FileJob.Input;
  api::Result Result = Session.structurize(Content, Options, Sink);
  if (!Result)
    return false;
  Log.Status.leaveStages(Log.JobIndex);
  std::string_view Binary(reinterpret_cast<const char *>(Result.words.data()),
                          Result.words.size() * sizeof(uint32_t));
  auto Write = Cmd.OutputDirectory.empty() ? writeFile : writeFileInTree;
  if (!FileJob.Output.empty())
    Write(FileJob.Output,
          Options.emit == api::Emit::Binary ? Binary : Result.text);
  // The statistics must not mix with a module on standard output.
  if (!Result.stats.empty())
    (isStandardOutput(FileJob.Output) ? Log.Text : Report) += Result.stats;
  return true;
}

static JobOutcome runJob(const Job &FileJob, const Command &Cmd,
                         api::Session &Session, JobLog Log) {
  JobOutcome Outcome;
  OutOfMemoryScope Scope(Log.File, OutOfMemoryScope::Threads::This);
  try {
    Outcome.Succeeded = performJob(FileJob, Cmd, Session, Log, Outcome.Report);
    if (Outcome.Succeeded)
      Outcome.Totals = Session.totals();
  } catch (const std::exception &Exception) {
    JobLog::add(api::Severity::Error,
                structurize::printable(Exception.what()).c_str(), &Log);
  }
  Log.Status.leaveStages(Log.JobIndex);
  Outcome.Messages = std::move(Log.Text);
  return Outcome;
}

namespace {

/// Prints the outcomes in the order of the jobs, each as soon as all before it
/// are in. Only one thread may use it at a time.
class JobReporter {
public:
  JobReporter(size_t Count, api::Stats BatchFormat)
      : BatchFormat(BatchFormat), Outcomes(Count) {}

  void finish(size_t Index, JobOutcome Outcome) {
    Outcomes[Index] = std::move(Outcome);
    for (; NextToReport < Outcomes.size(); ++NextToReport) {
      std::optional<JobOutcome> Next = std::move(Outcomes[NextToReport]);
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
      Totals =
          LastJsonLine.insert(LastJsonLine.rfind('}'), ",\"batch\":" + Totals);
    return writeReport(Totals) ? Failures : std::max<size_t>(Failures, 1);
  }

private:
  static bool writeReport(const std::string &Text) {
    try {
      if (!Text.empty())
        writeFile("-", Text);
      return true;
    } catch (const UserError &Exception) {
      std::fprintf(stderr, "error: %s\n", Exception.what());
      return false;
    }
  }

  void print(JobOutcome &Outcome) {
    std::fputs(Outcome.Messages.c_str(), stderr);
    Batch.add(Outcome.Totals);
    if (BatchFormat == api::Stats::Json && !Outcome.Report.empty())
      LastJsonLine.swap(Outcome.Report);
    Failures += writeReport(Outcome.Report) && Outcome.Succeeded ? 0 : 1;
  }

  /// The format of the totals. None unless this is a batch with statistics.
  api::Stats BatchFormat;
  api::Totals Batch;
  /// Each line of JSON stands for one input, so the totals of the batch go into
  /// the last. The latest line is therefore held back until another comes.
  std::string LastJsonLine;
  std::vector<std::optional<JobOutcome>> Outcomes;
  size_t NextToReport = 0;
  size_t Failures = 0;
};

} // namespace

size_t runJobs(const std::vector<Job> &Jobs, Command Cmd,
               api::Session &CallerSession) {
  assert(!Jobs.empty() && "there must be a job");
  // A directory makes a batch even if it holds only one file.
  bool IsBatch = Jobs.size() > 1 || Jobs[0].Input != Cmd.Inputs[0];
  JobReporter Reporter(Jobs.size(),
                       IsBatch ? Cmd.Options.stats : api::Stats::None);
  StatusLine Status(Jobs.size());
  size_t Threads = Cmd.ThreadCount != 0
                       ? Cmd.ThreadCount
                       : llvm::hardware_concurrency().compute_thread_count();
  // Several files keep the threads busy by themselves. A single file gets them
  // all, so a failed allocation on any of them is about that file.
  std::optional<OutOfMemoryScope> SingleFileScope;
  if (Jobs.size() == 1) {
    Cmd.Options.threads = Threads;
    SingleFileScope.emplace(displayName(Jobs[0].Input),
                            OutOfMemoryScope::Threads::All);
  }
  std::atomic<size_t> NextJob = 0;
  auto RunRemainingJobs = [&](api::Session &Session) {
    for (size_t Index = NextJob++; Index < Jobs.size(); Index = NextJob++) {
      const Job &FileJob = Jobs[Index];
      JobOutcome Outcome = runJob(FileJob, Cmd, Session,
                                  {Status, Index, displayName(FileJob.Input)});
      Status.finishJob([&] { Reporter.finish(Index, std::move(Outcome)); });
    }
  };
  std::vector<std::jthread> Workers;
  while (Workers.size() + 1 < std::min(Threads, Jobs.size()))
    Workers.push_back(tryStartThread([&] {
      api::Session WorkerSession;
      RunRemainingJobs(WorkerSession);
    }));
  RunRemainingJobs(CallerSession);
  Workers.clear();
  return Reporter.conclude();
}

} // namespace tool
