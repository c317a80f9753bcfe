// Ends the run with a message and status 1 when an allocation fails. It cannot
// go on to the next file, because MLIR is not exception-safe.

#ifndef STRUCTURIZE_TOOL_OUTOFMEMORY_H
#define STRUCTURIZE_TOOL_OUTOFMEMORY_H

#include <string>

namespace tool {

void exitWhenMemoryRunsOut();

/// While it lives, the message for a failed allocation on the given threads
/// names File.
class OutOfMemoryScope {
public:
  enum class Threads : bool { This, All };

  OutOfMemoryScope(const std::string &File, Threads Covered);
  OutOfMemoryScope(const OutOfMemoryScope &) = delete;
  OutOfMemoryScope &operator=(const OutOfMemoryScope &) = delete;
  ~OutOfMemoryScope();

private:
  std::string Message;
  const char *&Slot;
};

} // namespace tool

#endif
