// Each thread takes the next task that is left, so uneven tasks balance out.

#include "support/Parallel.h"

#include <atomic>
#include <future>

namespace structurize {

void forEachInParallel(unsigned Threads, size_t Count,
                       function_ref<void(size_t)> Task) {
  std::atomic<size_t> Next = 0;
  auto RunRemainingTasks = [&] {
    for (size_t Number = Next++; Number < Count; Number = Next++)
      Task(Number);
  };
  // With both policies, std::async defers the call if the system has no room
  // for another thread.
  std::vector<std::future<void>> Helpers;
  while (Helpers.size() + 1 < std::min<size_t>(Threads, Count))
    Helpers.push_back(std::async(std::launch::async | std::launch::deferred,
                                 RunRemainingTasks));
  RunRemainingTasks();
  for (std::future<void> &Helper : Helpers)
    Helper.get();
}

} // namespace structurize
