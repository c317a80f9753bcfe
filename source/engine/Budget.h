// A bound on the work of a search whose worst case is more than linear.

#ifndef STRUCTURIZE_ENGINE_BUDGET_H
#define STRUCTURIZE_ENGINE_BUDGET_H

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace structurize {

/// Counts the steps that a search may still take. The search says what a step
/// is, grants a number of them that is linear in its input, and falls back to
/// a safe answer once it has overspent. Steps are counted rather than timed, so
/// that the result is the same on every machine.
class Budget {
public:
  explicit Budget(size_t Steps) : Left(static_cast<int64_t>(Steps)) {}

  /// For a search that is linear by itself, but shares code with one that is
  /// not.
  static Budget unlimited() { return Budget(PTRDIFF_MAX / 2); }

  /// Allows more steps. They first pay off what was overspent.
  void grant(size_t Steps) { Left += static_cast<int64_t>(Steps); }

  /// Forgets what was overspent, so that the next grant counts in full.
  void clearDebt() { Left = std::max<int64_t>(Left, 0); }

  /// Takes the steps in any case. Returns false if there were too few.
  bool spend(size_t Steps = 1) {
    Left -= static_cast<int64_t>(Steps);
    return !isExceeded();
  }

  /// Gives up for a reason other than the number of steps.
  void exhaust() { Left = std::min<int64_t>(Left, -1); }

  bool isExceeded() const { return Left < 0; }

private:
  int64_t Left;
};

} // namespace structurize

#endif
