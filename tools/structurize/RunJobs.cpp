// Runs the jobs on several threads, and reports on them in order.

#include "Files.h"
#include "Jobs.h"
#include "spirv-structurize/structurize.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <mutex>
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

  std::string File;
  std::string Text;
};

} // namespace

static std::string displayName(const std::string &Path) {
  return Path == "-" ? "<stdin>" : Path;
}

static bool perform(const Job &Own, const Command &Given, api::Session &Session,
                    Log &Said, std::string &Report) {
  api::Diagnostics Sink{Log::add, &Said};
  std::string Content = readFile(Own.Input);
  if (Given.Does == Command::Verb::Check)
    return api::check(Content, Given.Options, Sink) == api::Status::Success;
  if (Given.Does == Command::Verb::Compare) {
    Said.File = displayName(Own.Second);
    std::string Second = readFile(Own.Second);
    Said.File = displayName(Own.Input) + " and " + Said.File;
    return api::compare(Content, Second, Given.Options, Sink) ==
           api::Status::Success;
  }

  api::Options Options = Given.Options;
  Options.input_name = Said.File;
  api::Result Done = Session.structurize(Content, Options, Sink);
  if (!Done)
    return false;
  if (!Given.OutputDirectory.empty())
    std::filesystem::create_directories(
        std::filesystem::path(Own.Output).parent_path());
  std::string_view Binary(reinterpret_cast<const char *>(Done.words.data()),
                          Done.words.size() * sizeof(uint32_t));
  if (!Own.Output.empty())
    writeFile(Own.Output,
              Options.emit == api::Emit::Binary ? Binary : Done.text);
  (Own.Output == "-" ? Said.Text : Report) += Done.stats;
  return true;
}

static Outcome runJob(const Job &Own, const Command &Given,
                      api::Session &Session) {
  Outcome Result;
  Log Said{displayName(Own.Input)};
  try {
    Result.Succeeded = perform(Own, Given, Session, Said, Result.Report);
  } catch (const std::exception &Thrown) {
    Log::add(api::Severity::Error, Thrown.what(), &Said);
  }
  Result.Messages = std::move(Said.Text);
  return Result;
}

namespace {

class Reporter {
public:
  explicit Reporter(size_t Count)
      : Outcomes(Count),
        ShowsProgress(Count > 1 && isatty(STDERR_FILENO) != 0) {}

  void finish(size_t Index, Outcome Result) {
    std::scoped_lock Lock(Mutex);
    Outcomes[Index] = std::move(Result);
    if (ShowsProgress)
      std::fputs("\r\033[K", stderr);
    for (; Reported < Outcomes.size(); ++Reported) {
      std::optional<Outcome> Next = std::move(Outcomes[Reported]);
      if (!Next)
        break;
      print(*Next);
    }
    if (++Finished < Outcomes.size() && ShowsProgress)
      std::fprintf(stderr, "[%zu/%zu]", Finished, Outcomes.size());
  }

  size_t failures() const { return Failures; }

private:
  void print(Outcome &Result) {
    std::fputs(Result.Messages.c_str(), stderr);
    try {
      if (!Result.Report.empty())
        writeFile("-", Result.Report);
    } catch (const UserError &Thrown) {
      std::fprintf(stderr, "error: %s\n", Thrown.what());
      Result.Succeeded = false;
    }
    Failures += Result.Succeeded ? 0 : 1;
  }

  std::mutex Mutex;
  std::vector<std::optional<Outcome>> Outcomes;
  bool ShowsProgress;
  size_t Reported = 0;
  size_t Finished = 0;
  size_t Failures = 0;
};

} // namespace

size_t runJobs(const std::vector<Job> &Jobs, const Command &Given,
               api::Session &OfThisThread) {
  Reporter Out(Jobs.size());
  std::atomic<size_t> Next = 0;
  auto Work = [&](api::Session &Session) {
    for (size_t Index = Next++; Index < Jobs.size(); Index = Next++)
      Out.finish(Index, runJob(Jobs[Index], Given, Session));
  };
  size_t Threads = Given.Jobs;
  if (Threads == 0 && Jobs.size() > 1)
    Threads = std::thread::hardware_concurrency();
  std::vector<std::jthread> Helpers;
  while (Helpers.size() + 1 < std::min(Threads, Jobs.size()))
    Helpers.emplace_back([&] {
      api::Session Own;
      Work(Own);
    });
  Work(OfThisThread);
  Helpers.clear();
  return Out.failures();
}

} // namespace tool
