// The benchmark's command line, and its clock.

#include "bench/Bench.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cmath>

namespace structurize::test {

StringRef outcomeName(ProcessOutcome Outcome) {
  switch (Outcome) {
  case ProcessOutcome::Success:
    return "succeeds";
  case ProcessOutcome::TooSlow:
    return "too slow";
  case ProcessOutcome::Refused:
    return "refuses";
  case ProcessOutcome::Crashed:
    return "crashes";
  case ProcessOutcome::InvalidOutput:
    return "invalid";
  }
  llvm_unreachable("unknown outcome");
}

static Measurement measureOnce(const Argv &Command, const Path &Log,
                               unsigned TimeLimit) {
  // GNU time measures the memory, because the peak of a direct child would
  // include the memory of this process.
  std::string Report = Log.string() + ".memory";
  Argv Wrapped{"time", "-qf",  "%M",
               "-o",   Report, "timeout",
               "-s",   "KILL", std::to_string(TimeLimit)};
  if (TimeLimit == 0)
    Wrapped.clear();
  llvm::append_range(Wrapped, Command);
  std::vector<char *> Arguments;
  for (std::string &Word : Wrapped)
    Arguments.push_back(Word.data());
  Arguments.push_back(nullptr);

  posix_spawn_file_actions_t Streams;
  posix_spawn_file_actions_init(&Streams);
  posix_spawn_file_actions_addopen(&Streams, STDOUT_FILENO, Log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&Streams, STDOUT_FILENO, STDERR_FILENO);
  auto Start = std::chrono::steady_clock::now();
  pid_t Child = 0;
  int Status = posix_spawnp(&Child, Arguments[0], &Streams, nullptr,
                            Arguments.data(), environ);
  posix_spawn_file_actions_destroy(&Streams);
  if (Status != 0)
    throw std::runtime_error("cannot start " + Wrapped[0]);
  waitpid(Child, &Status, 0);
  std::chrono::duration<double> Elapsed =
      std::chrono::steady_clock::now() - Start;

  Measurement Run{.Seconds = Elapsed.count()};
  if (Status != 0)
    Run.Outcome = Run.Seconds >= TimeLimit && TimeLimit != 0
                      ? ProcessOutcome::TooSlow
                  : WEXITSTATUS(Status) == 1 ? ProcessOutcome::Refused
                                             : ProcessOutcome::Crashed;
  else if (TimeLimit != 0)
    Run.MiB = std::stod(readText(Report)) / 1024;
  return Run;
}

double bestOf(unsigned Runs, function_ref<void()> Work) {
  double Best = HUGE_VAL;
  for (; Runs != 0; --Runs) {
    auto Start = std::chrono::steady_clock::now();
    Work();
    Best = std::min(Best, std::chrono::duration<double>(
                              std::chrono::steady_clock::now() - Start)
                              .count());
  }
  return Best;
}

Measurement measure(const Argv &Command, const Path &Log, unsigned Runs,
                    unsigned TimeLimit) {
  Measurement Best = measureOnce(Command, Log, TimeLimit);
  while (--Runs != 0 && Best.succeeded() && Best.Seconds < 5)
    Best.Seconds =
        std::min(Best.Seconds, measureOnce(Command, Log, TimeLimit).Seconds);
  return Best;
}

std::vector<double> bestInTurns(const std::vector<Argv> &Commands,
                                const Path &Folder, unsigned Rounds,
                                unsigned RunsPerTurn) {
  std::vector<double> Seconds(Commands.size(), HUGE_VAL);
  for (; Rounds != 0; --Rounds)
    for (auto [Command, Best] : llvm::zip(Commands, Seconds)) {
      Measurement Run = measure(Command, Folder / "log", RunsPerTurn, 0);
      if (!Run.succeeded())
        throw std::runtime_error(Command[0] + ": " + readText(Folder / "log"));
      Best = std::min(Best, Run.Seconds);
    }
  return Seconds;
}

} // namespace structurize::test

int main(int Count, char **Arguments) {
  namespace cl = llvm::cl;
  using namespace structurize::test;
  cl::OptionCategory Category("Benchmark options");
  cl::list<std::string> Parts(
      cl::Positional, cl::cat(Category),
      cl::desc("[shaders] [large] [graphs] [reading] [lanes] [driver] [amd] "
               "[sccp] [hlsl] [tokens] [loops] [threads] [floor] [mending] "
               "[scf] [api]"));
  cl::opt<unsigned> MaxBlocks("blocks", cl::init(100000), cl::cat(Category),
                              cl::desc("The largest graphs"));
  cl::opt<unsigned> TimeLimit("seconds", cl::init(10), cl::cat(Category),
                              cl::desc("When a tool counts as too slow"));
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Count, Arguments);
  auto IsSelected = [&](const char *Part) {
    return Parts.empty() || llvm::is_contained(Parts, Part);
  };
  llvm::outs().SetUnbuffered();
  // Waking lavapipe's workers takes longer than most of our shaders.
  setenv("LP_NUM_THREADS", "0", /*overwrite=*/0);
  try {
    if (IsSelected("shaders"))
      benchShaders();
    if (IsSelected("large"))
      benchLarge(MaxBlocks);
    if (IsSelected("driver"))
      benchDriver();
    if (IsSelected("amd"))
      benchAmd();
    if (IsSelected("sccp"))
      benchConstants();
    if (IsSelected("hlsl"))
      benchHlsl(400);
    if (IsSelected("tokens"))
      benchTokens(MaxBlocks);
    if (IsSelected("loops"))
      benchLoops();
    if (IsSelected("threads"))
      benchThreads();
    if (IsSelected("floor"))
      benchFloor();
    if (IsSelected("mending"))
      benchMending(MaxBlocks);
    if (IsSelected("lanes"))
      benchLanes(MaxBlocks);
    if (IsSelected("reading"))
      benchReading(MaxBlocks);
    if (IsSelected("scf"))
      benchScf(MaxBlocks / 10, TimeLimit);
    if (IsSelected("api"))
      benchGraphApi(MaxBlocks);
    if (IsSelected("graphs"))
      benchGraphs(MaxBlocks / 10, TimeLimit);
  } catch (const std::exception &Failure) {
    llvm::errs() << "error: " << Failure.what() << "\n";
    return 1;
  }
  return 0;
}
