// An allocation can fail in operator new, in LLVM's containers, or in a plain
// malloc. This file catches all three, whichever allocator is loaded.

#include "OutOfMemory.h"

#include "Signals.h"
#include "StatusLine.h"

#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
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

static void *alignedAllocOrExit(size_t Size, std::align_val_t Alignment) {
  void *Memory = nullptr;
  if (posix_memalign(&Memory, std::max(size_t(Alignment), sizeof(void *)),
                     std::max<size_t>(Size, 1)) != 0)
    exitForLackOfMemory();
  return Memory;
}

} // namespace tool

// These replace the operators of the C++ runtime, of which the process has two
// copies, and those of mimalloc, which abort when memory runs out. None may be
// left out: if another malloc is preloaded, mimalloc could not free its memory.
#define DEFINE_OPERATORS(New, Delete)                                          \
  void *operator New(size_t Size) {                                            \
    return tool::mallocOrExit(std::max<size_t>(Size, 1));                      \
  }                                                                            \
  void *operator New(size_t Size, const std::nothrow_t &) noexcept {           \
    return operator New(Size);                                                 \
  }                                                                            \
  void *operator New(size_t Size, std::align_val_t Alignment) {                \
    return tool::alignedAllocOrExit(Size, Alignment);                          \
  }                                                                            \
  void *operator New(size_t Size, std::align_val_t Alignment,                  \
                     const std::nothrow_t &) noexcept {                        \
    return operator New(Size, Alignment);                                      \
  }                                                                            \
  DEFINE_DELETE(Delete, void *Memory)                                          \
  DEFINE_DELETE(Delete, void *Memory, size_t)                                  \
  DEFINE_DELETE(Delete, void *Memory, const std::nothrow_t &)                  \
  DEFINE_DELETE(Delete, void *Memory, std::align_val_t)                        \
  DEFINE_DELETE(Delete, void *Memory, size_t, std::align_val_t)                \
  DEFINE_DELETE(Delete, void *Memory, std::align_val_t, const std::nothrow_t &)
#define DEFINE_DELETE(Delete, ...)                                             \
  void operator Delete(__VA_ARGS__) noexcept { std::free(Memory); }

DEFINE_OPERATORS(new, delete)
DEFINE_OPERATORS(new[], delete[])
