// Carries values round a dispatch loop, for a target without local variables.
//
// A dispatch loop runs one of its cases in each iteration. So a value may be
// defined in one iteration and used in a later one, where the definition no
// longer dominates the use. Such a value becomes a variable of the loop. Until
// the loop is an op, two placeholder casts stand for it: `written` for its new
// value, and `previous` for the value that it had when the iteration began.
//
//      D: v = ..; jump U             loop {
//      U: use v              =>        case D: v = ..; written = cast v
//                                      case U: use previous
//                                    }
//
// Each selection around D then yields `written` from D's arm and `previous`
// from its other arms; see SelectionResults.h. The loop passes the outermost of
// those results round, to an argument that replaces `previous`.

#ifndef STRUCTURIZE_LIFT_LOOPVARIABLES_H
#define STRUCTURIZE_LIFT_LOOPVARIABLES_H

#include "engine/Plan.h"
#include "lift/RegionGraph.h"

namespace structurize {

class LoopVariables {
public:
  /// Adds the placeholders. Call this before the plan is applied to Flow.
  LoopVariables(const RegionGraph &Flow, const engine::Plan &Planned);

  /// If V is the new value of a variable, returns that variable's `previous`
  /// placeholder. Otherwise returns null.
  Value previous(Value V) const { return Previous.lookup(V); }
  /// Returns the current values of variables that B itself defines.
  SmallVector<Value> currentValuesIn(Block &B) const;
  /// Records that a selection's result is the new value of the variable whose
  /// placeholder is PreviousValue.
  void noteResult(Value Result, Value PreviousValue) {
    Previous[Result] = PreviousValue;
  }
  /// Erases the `previous` placeholder of the variable whose new value is
  /// Current. A loop must carry it by now, and have replaced all its uses.
  void finish(Value Current);

  /// Erases the `written` placeholders. Call this when all loops are ops.
  void eraseWrites();

private:
  DenseMap<Value, Value> Previous;
  std::vector<Operation *> Writes;
};

} // namespace structurize

#endif
