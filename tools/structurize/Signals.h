// Keeps the process from ending while it has a temporary file. LLVM's
// RemoveFileOnSignal will not do: its list grows with each file of a batch, and
// another thread can make a file after the handler has gone through the list.

#ifndef STRUCTURIZE_TOOL_SIGNALS_H
#define STRUCTURIZE_TOOL_SIGNALS_H

namespace tool {

/// Installs the signal handlers on which TerminationGuard relies.
void handleSignals();

/// Stands for a temporary file that must not be left behind. While one exists,
/// a signal that would end the process is deferred, and the exit for lack of
/// memory waits. A thread may hold only one at a time.
class TerminationGuard {
public:
  /// Does not return if the process is ending.
  explicit TerminationGuard(const char *TemporaryPath);
  TerminationGuard(const TerminationGuard &) = delete;
  TerminationGuard &operator=(const TerminationGuard &) = delete;
  ~TerminationGuard();

  /// For a thread that cannot go on: removes the file of its guard, if it holds
  /// one, and releases that. It does not allocate.
  static void abandon();
  /// Waits until no guard exists, and lets no new one begin.
  static void waitForAll();
};

} // namespace tool

#endif
