// Gives a region one exit, for a target whose constructs cannot hold a return.

#ifndef STRUCTURIZE_LIFT_UNIFYRETURNS_H
#define STRUCTURIZE_LIFT_UNIFYRETURNS_H

#include "lift/TargetInterface.h"

namespace structurize {

/// Here a "return" is any terminator without successors. Returns that differ
/// only in their operands are of one kind. All of them become jumps to a new
/// last block, the exit, and one return of each kind waits outside the region
/// until it has been lifted.
///
///     A: return x        A: jump Exit(true, x)
///     B: return y   =>   B: jump Exit(true, y)
///     C: trap            C: jump Exit(false, unused)
///                        Exit(kind, value): if kind, return value; else trap
class UnifiedReturns {
public:
  /// The exit ends in a placeholder until restore() is called. A region without
  /// any return gets an unreachable terminator as its only kind.
  ///
  /// A terminator that IsUnreachable accepts may do anything. So it is no kind
  /// of its own if there is another, and returns unused values of the first.
  UnifiedReturns(Region &Body, TargetInterface &Target,
                 function_ref<bool(Operation *)> IsUnreachable = {});

  Block *exit() const { return Placeholder->getBlock(); }
  /// For each kind, a block that ends in its return.
  ArrayRef<Block *> kinds() const { return Kinds; }

  /// Makes every block reach the exit, as a plan needs to put the exit after
  /// all constructs. Each cycle that is never left gets a test that always
  /// holds at the start of its header, whose code moves to the test's first
  /// successor. Returns those headers.
  SmallVector<Block *> connectEndlessLoops();

  /// Ends the exit with the one return, or with a branch to kinds() if there
  /// are several. Their blocks come last in the region.
  void restore();

private:
  Region &Body;
  TargetInterface &Target;
  /// Holds the branch among the kinds in its first block, and then the kinds.
  Region Detached;
  SmallVector<Block *> Kinds;
  Operation *Placeholder;
};

} // namespace structurize

#endif
