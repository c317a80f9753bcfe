// Keeps the process from ending while it has a temporary file. LLVM's
// RemoveFileOnSignal will not do: its list grows with each file of a batch, and
// another thread can make a file after the list is gone through.

#ifndef STRUCTURIZE_TOOL_SIGNALS_H
#define STRUCTURIZE_TOOL_SIGNALS_H

namespace tool {

void handleSignals();

/// While one exists, a signal that ends the process waits. So does a lack of
/// memory, which is why its owner must not allocate.
class Uninterrupted {
public:
  /// Does not return if the process is ending.
  Uninterrupted();
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &operator=(const Uninterrupted &) = delete;
  ~Uninterrupted();

  /// Waits for those that exist, and lets no more begin.
  static void finishAll();
};

} // namespace tool

#endif
