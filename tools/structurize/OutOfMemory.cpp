// An allocation can fail in operator new, in LLVM's containers, or in a plain
// malloc. This file catches all three.

#include "OutOfMemory.h"

#include "Signals.h"
#include "StatusLine.h"

#include "llvm/Support/ErrorHandling.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

namespace tool {

// The messages are made beforehand, while there is still memory for them.
static thread_local const char *MessageOfThread = nullptr;
static const char *MessageOfProcess = nullptr;

[[noreturn]] static void exitForLackOfMemory() {
  // Otherwise the thread that exits would wait for this one for ever.
  TerminationGuard::abandon();
  // It is never unlocked, so that only the first thread to fail prints.
  static std::mutex ExitMutex;
  ExitMutex.lock();
  StatusLine::erase();
  const char *Message = MessageOfThread ? MessageOfThread : MessageOfProcess;
  std::fputs(Message ? Message : "error: out of memory\n", stderr);
  TerminationGuard::waitForAll();
  std::_Exit(1);
}

void exitWhenMemoryRunsOut() {
  std::set_new_handler(exitForLackOfMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitForLackOfMemory(); });
}

OutOfMemoryScope::OutOfMemoryScope(const std::string &File, Threads Covered)
    : Message("error: " + File + ": cannot be structured: out of memory\n"),
      Slot(Covered == Threads::All ? MessageOfProcess : MessageOfThread) {
  Slot = Message.c_str();
}

OutOfMemoryScope::~OutOfMemoryScope() { Slot = nullptr; }

// MLIR uses the memory for an op without checking that it got any. The linker's
// --wrap sends its calls here, on their way to whichever malloc is loaded.
void *realMalloc(size_t Size) asm("__real_malloc");
void *mallocOrExit(size_t Size) asm("__wrap_malloc");

void *mallocOrExit(size_t Size) {
  void *Memory = realMalloc(Size);
  if (!Memory && Size != 0)
    exitForLackOfMemory();
  return Memory;
}

} // namespace tool
