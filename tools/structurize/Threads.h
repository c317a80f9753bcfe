// Threads that the run can do without.

#ifndef STRUCTURIZE_TOOL_THREADS_H
#define STRUCTURIZE_TOOL_THREADS_H

#include <system_error>
#include <thread>

namespace tool {

/// Gives an empty thread where a limit on memory or processes leaves no room.
template <typename Work> std::jthread tryThread(Work Body) {
  try {
    return std::jthread(std::move(Body));
  } catch (const std::system_error &) {
    return {};
  }
}

} // namespace tool

#endif
