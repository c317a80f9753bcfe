// Spreads independent tasks over threads that end with the call. LLVM's
// parallelFor will not do: its threads outlive the call, their number is set
// for the whole process, and it aborts if it cannot start one.

#ifndef STRUCTURIZE_SUPPORT_PARALLEL_H
#define STRUCTURIZE_SUPPORT_PARALLEL_H

#include "support/LLVM.h"

namespace structurize {

/// How many of the allowed threads are worth using for work on so many words of
/// a module. Each gets a millisecond or more. Parsing and writing take one
/// thread, so more than a few would gain little, and each reserves memory.
inline unsigned threadsWorthUsing(unsigned Allowed, size_t WordCount) {
  constexpr size_t WordsPerThread = 16384, MaxThreads = 8;
  return std::clamp<size_t>(
      std::min<size_t>(Allowed, WordCount / WordsPerThread), 1, MaxThreads);
}

/// Calls Task once with each number below Count, on at most Threads threads,
/// among them the caller's. If a task throws, the caller gets the exception
/// once all threads have ended.
void forEachInParallel(unsigned Threads, size_t Count,
                       function_ref<void(size_t)> Task);

} // namespace structurize

#endif
