// Draws the status line on standard error.

#include "StatusLine.h"

#include "Threads.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>

namespace tool {

/// A run that is over sooner than this shows no stages.
static constexpr std::chrono::seconds StageDelay(2);

StatusLine::StatusLine(size_t JobCount)
    : JobCount(JobCount), IsTerminal(isatty(STDERR_FILENO) != 0) {
  if (!IsTerminal)
    return;
  Timer = tryStartThread([this](const std::stop_token &Stop) {
    std::unique_lock Lock(Mutex);
    std::condition_variable_any().wait_for(Lock, Stop, StageDelay,
                                           [] { return false; });
    ShowsStages = true;
    show(currentText());
  });
}

void StatusLine::enterStage(size_t JobIndex, const std::string &File,
                            const char *Stage) {
  if (!IsTerminal)
    return;
  std::scoped_lock Lock(Mutex);
  Stages[JobIndex] = File + ": " + Stage;
  show(currentText());
}

void StatusLine::leaveStages(size_t JobIndex) {
  std::scoped_lock Lock(Mutex);
  Stages.erase(JobIndex);
  show(currentText());
}

void StatusLine::finishJob(const std::function<void()> &Print) {
  std::scoped_lock Lock(Mutex);
  show("");
  Print();
  ++FinishedCount;
  show(currentText());
}

void StatusLine::erase() {
  if (isatty(STDERR_FILENO) != 0)
    std::fputs("\r\033[K", stderr);
}

std::string StatusLine::currentText() const {
  std::string Text;
  if (JobCount > 1 && FinishedCount < JobCount)
    Text = "[" + std::to_string(FinishedCount) + "/" +
           std::to_string(JobCount) + "] ";
  if (ShowsStages && !Stages.empty())
    Text += Stages.begin()->second;
  return Text;
}

void StatusLine::show(std::string Text) {
  if (!IsTerminal || Text == ShownText)
    return;
  ShownText = std::move(Text);
  erase();
  // Line wrapping is turned off meanwhile, since erase() could clear only the
  // last row of a line that wraps.
  if (!ShownText.empty())
    std::fprintf(stderr, "\033[?7l%s\033[?7h", ShownText.c_str());
}

} // namespace tool
