// Draws the status line on standard error.

#include "StatusLine.h"

#include "Threads.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>

namespace tool {

static constexpr std::chrono::seconds Patience(2);

StatusLine::StatusLine(size_t JobCount)
    : JobCount(JobCount), IsTerminal(isatty(STDERR_FILENO) != 0) {
  if (!IsTerminal)
    return;
  Timer = tryThread([this](const std::stop_token &Stop) {
    std::unique_lock Lock(Mutex);
    std::condition_variable_any().wait_for(Lock, Stop, Patience,
                                           [] { return false; });
    ShowsStages = true;
    show(describe());
  });
}

void StatusLine::enterStage(size_t Job, const std::string &File,
                            const char *Stage) {
  if (!IsTerminal)
    return;
  std::scoped_lock Lock(Mutex);
  Stages[Job] = File + ": " + Stage;
  show(describe());
}

void StatusLine::leaveStages(size_t Job) {
  std::scoped_lock Lock(Mutex);
  Stages.erase(Job);
  show(describe());
}

void StatusLine::finishJob(const std::function<void()> &Print) {
  std::scoped_lock Lock(Mutex);
  show("");
  Print();
  ++Finished;
  show(describe());
}

void StatusLine::erase() {
  if (isatty(STDERR_FILENO) != 0)
    std::fputs("\r\033[K", stderr);
}

std::string StatusLine::describe() const {
  std::string Text;
  if (JobCount > 1 && Finished < JobCount)
    Text =
        "[" + std::to_string(Finished) + "/" + std::to_string(JobCount) + "] ";
  if (ShowsStages && !Stages.empty())
    Text += Stages.begin()->second;
  return Text;
}

void StatusLine::show(std::string Text) {
  if (!IsTerminal || Text == Shown)
    return;
  Shown = std::move(Text);
  erase();
  // With wrapping off, since only the last row of a long line could be erased.
  if (!Shown.empty())
    std::fprintf(stderr, "\033[?7l%s\033[?7h", Shown.c_str());
}

} // namespace tool
