// Starts threads that the run can do without.

#ifndef STRUCTURIZE_TOOL_THREADS_H
#define STRUCTURIZE_TOOL_THREADS_H

#include <system_error>
#include <thread>

namespace tool {

/// Returns an empty thread, and does not run Body, if a limit on memory or on
/// processes leaves no room for another.
template <typename BodyFn> std::jthread tryStartThread(BodyFn Body) {
  try {
    return std::jthread(std::move(Body));
  } catch (const std::system_error &) {
    return {};
  }
}

} // namespace tool

#endif
