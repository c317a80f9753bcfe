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

static Cost measureOnce(const Command &Words, const Path &Log,
                        unsigned TimeLimit) {
  // Through GNU time, because a child of this process would start with its
  // memory.
  std::string Report = Log.string() + ".memory";
  Command Wrapped{"time", "-qf",  "%M",
                  "-o",   Report, "timeout",
                  "-s",   "KILL", std::to_string(TimeLimit)};
  if (TimeLimit == 0)
    Wrapped.clear();
  llvm::append_range(Wrapped, Words);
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
  std::chrono::duration<double> Spent =
      std::chrono::steady_clock::now() - Start;

  Cost Own{"", Spent.count()};
  if (Status != 0)
    Own.Failure = Own.Seconds >= TimeLimit && TimeLimit != 0 ? "too slow"
                  : WEXITSTATUS(Status) == 1                 ? "refuses"
                                                             : "crashes";
  else if (TimeLimit != 0)
    Own.MiB = std::stod(readText(Report)) / 1024;
  return Own;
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

Cost measure(const Command &Words, const Path &Log, unsigned Runs,
             unsigned TimeLimit) {
  Cost Best = measureOnce(Words, Log, TimeLimit);
  while (--Runs != 0 && Best.Failure.empty() && Best.Seconds < 5)
    Best.Seconds =
        std::min(Best.Seconds, measureOnce(Words, Log, TimeLimit).Seconds);
  return Best;
}

std::vector<double> bestInTurns(const std::vector<Command> &Lines,
                                const Path &Folder, unsigned Rounds,
                                unsigned RunsPerTurn) {
  std::vector<double> Seconds(Lines.size(), HUGE_VAL);
  for (; Rounds != 0; --Rounds)
    for (auto [Line, Best] : llvm::zip(Lines, Seconds)) {
      Cost Spent = measure(Line, Folder / "log", RunsPerTurn, 0);
      if (!Spent.Failure.empty())
        throw std::runtime_error(Line[0] + ": " + readText(Folder / "log"));
      Best = std::min(Best, Spent.Seconds);
    }
  return Seconds;
}

} // namespace structurize::test

int main(int Count, char **Arguments) {
  namespace cl = llvm::cl;
  using namespace structurize::test;
  cl::OptionCategory Ours("Benchmark options");
  cl::list<std::string> Parts(
      cl::Positional, cl::cat(Ours),
      cl::desc("[shaders] [large] [graphs] [reading] [lanes] [driver] [amd] "
               "[sccp] [hlsl] [tokens] [loops] [threads] [floor] [mending] "
               "[scf] [api]"));
  cl::opt<unsigned> MaxBlocks("blocks", cl::init(100000), cl::cat(Ours),
                              cl::desc("The largest graphs"));
  cl::opt<unsigned> TimeLimit("seconds", cl::init(10), cl::cat(Ours),
                              cl::desc("When a tool counts as too slow"));
  cl::HideUnrelatedOptions(Ours);
  cl::ParseCommandLineOptions(Count, Arguments);
  auto Wants = [&](const char *Part) {
    return Parts.empty() || llvm::is_contained(Parts, Part);
  };
  llvm::outs().SetUnbuffered();
  // Waking lavapipe's workers takes longer than most of our shaders.
  setenv("LP_NUM_THREADS", "0", /*overwrite=*/0);
  try {
    if (Wants("shaders"))
      benchShaders();
    if (Wants("large"))
      benchLarge(MaxBlocks);
    if (Wants("driver"))
      benchDriver();
    if (Wants("amd"))
      benchAmd();
    if (Wants("sccp"))
      benchConstants();
    if (Wants("hlsl"))
      benchHlsl(400);
    if (Wants("tokens"))
      benchTokens(MaxBlocks);
    if (Wants("loops"))
      benchLoops();
    if (Wants("threads"))
      benchThreads();
    if (Wants("floor"))
      benchFloor();
    if (Wants("mending"))
      benchMending(MaxBlocks);
    if (Wants("lanes"))
      benchLanes(MaxBlocks);
    if (Wants("reading"))
      benchReading(MaxBlocks);
    if (Wants("scf"))
      benchScf(MaxBlocks / 10, TimeLimit);
    if (Wants("api"))
      benchGraphApi(MaxBlocks);
    if (Wants("graphs"))
      benchGraphs(MaxBlocks / 10, TimeLimit);
  } catch (const std::exception &Thrown) {
    llvm::errs() << "error: " << Thrown.what() << "\n";
    return 1;
  }
  return 0;
}
