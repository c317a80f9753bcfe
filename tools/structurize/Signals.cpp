// A signal that arrives while guards exist is only recorded, and the last guard
// to go raises it again. The handler records the signal before it reads the
// count of guards, and a guard lowers the count before it looks for a signal.
// So whichever of the two comes last sees the other, and ends the process.

#include "Signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace tool {

static std::atomic<unsigned> GuardCount;
static std::atomic<bool> IsTerminating;
static std::atomic<int> PendingSignal;
static thread_local const char *GuardedPath = nullptr;

static void terminateBy(int Signal) {
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

static void deferSignal(int Signal) {
  IsTerminating = true;
  PendingSignal = Signal;
  if (GuardCount == 0)
    terminateBy(Signal);
}

static void releaseGuard() {
  if (--GuardCount == 0 && PendingSignal != 0)
    terminateBy(PendingSignal);
}

void handleSignals() {
  // A write that cannot go on should fail with a message, not kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If a parent left this ignored, the code generator's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  struct sigaction Deferred{};
  Deferred.sa_handler = deferSignal;
  Deferred.sa_flags = SA_RESTART;
  for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU}) {
    // A signal that the parent has set to be ignored, as nohup does, stays so.
    struct sigaction Old{};
    if (sigaction(Signal, nullptr, &Old) == 0 && Old.sa_handler != SIG_IGN)
      sigaction(Signal, &Deferred, nullptr);
  }
}

TerminationGuard::TerminationGuard(const char *TemporaryPath) {
  ++GuardCount;
  if (!IsTerminating) {
    GuardedPath = TemporaryPath;
    return;
  }
  // Another thread is ending the process, so no new file may be begun.
  releaseGuard();
  while (true)
    pause();
}

TerminationGuard::~TerminationGuard() {
  GuardedPath = nullptr;
  releaseGuard();
}

void TerminationGuard::abandon() {
  if (!GuardedPath)
    return;
  unlink(GuardedPath);
  GuardedPath = nullptr;
  releaseGuard();
}

void TerminationGuard::waitForAll() {
  IsTerminating = true;
  while (GuardCount != 0)
    std::this_thread::yield();
}

} // namespace tool
