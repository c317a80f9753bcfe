// Whichever comes last, the signal or the end of the last write, ends the run.

#include "Signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace tool {

static std::atomic<unsigned> Underway;
static std::atomic<bool> Ending;
static std::atomic<int> Received;

static void endBy(int Signal) {
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

static void receive(int Signal) {
  Ending = true;
  Received = Signal;
  if (Underway == 0)
    endBy(Signal);
}

static void leave() {
  if (--Underway == 0 && Received != 0)
    endBy(Received);
}

void handleSignals() {
  // A write that cannot go on should fail with a message, not kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If a parent left this ignored, the code generator's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  struct sigaction Deferred{};
  Deferred.sa_handler = receive;
  Deferred.sa_flags = SA_RESTART;
  for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU}) {
    // What nohup and its like ignore stays ignored.
    struct sigaction Old{};
    if (sigaction(Signal, nullptr, &Old) == 0 && Old.sa_handler != SIG_IGN)
      sigaction(Signal, &Deferred, nullptr);
  }
}

Uninterrupted::Uninterrupted() {
  ++Underway;
  if (!Ending)
    return;
  leave();
  while (true)
    pause();
}

Uninterrupted::~Uninterrupted() { leave(); }

void Uninterrupted::finishAll() {
  Ending = true;
  while (Underway != 0)
    std::this_thread::yield();
}

} // namespace tool
