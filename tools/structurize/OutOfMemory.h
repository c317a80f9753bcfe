// Ends the run with a message and status 1 when an allocation fails. It cannot
// go on to the next file, because MLIR is not exception-safe.

#ifndef STRUCTURIZE_TOOL_OUTOFMEMORY_H
#define STRUCTURIZE_TOOL_OUTOFMEMORY_H

#include <string>

namespace tool {

void exitWhenMemoryRunsOut();

/// While it lives, the message names this file if memory runs out on this
/// thread.
class MemoryUser {
public:
  explicit MemoryUser(const std::string &File);
  MemoryUser(const MemoryUser &) = delete;
  MemoryUser &operator=(const MemoryUser &) = delete;
  ~MemoryUser();

private:
  std::string Message;
};

} // namespace tool

#endif
