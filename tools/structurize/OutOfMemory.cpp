// An allocation can fail in operator new, in LLVM's containers, and in malloc.

#include "OutOfMemory.h"

#include "Signals.h"
#include "StatusLine.h"

#include "llvm/Support/ErrorHandling.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

namespace tool {

/// Made beforehand, while there is memory for it.
static thread_local const char *LastWords = nullptr;

[[noreturn]] static void exitForLackOfMemory() {
  // Never released, so that one thread speaks.
  static std::mutex First;
  First.lock();
  StatusLine::erase();
  std::fputs(LastWords ? LastWords : "error: out of memory\n", stderr);
  Uninterrupted::finishAll();
  std::_Exit(1);
}

void exitWhenMemoryRunsOut() {
  std::set_new_handler(exitForLackOfMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitForLackOfMemory(); });
}

MemoryUser::MemoryUser(const std::string &File)
    : Message("error: " + File + ": cannot be structured: out of memory\n") {
  LastWords = Message.c_str();
}

MemoryUser::~MemoryUser() { LastWords = nullptr; }

// MLIR uses the memory for an op without checking that it got any. The linker's
// --wrap sends its calls here, on their way to whichever malloc is loaded.
void *allocate(size_t Size) asm("__real_malloc");
void *allocateOrExit(size_t Size) asm("__wrap_malloc");

void *allocateOrExit(size_t Size) {
  void *Memory = allocate(Size);
  if (!Memory && Size != 0)
    exitForLackOfMemory();
  return Memory;
}

} // namespace tool
