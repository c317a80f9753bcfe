// A dispatch loop takes dominators away, so a value may be used in a later
// iteration than the one that defines it. It becomes a variable of that loop.
// Until the loop is closed, casts stand for writing and for reading it.
//
//      D: v = ..             D: v = ..; written = cast v
//      U: use v       =>     U: use previous

#ifndef STRUCTURIZE_SCF_DISPATCHLOOPS_H
#define STRUCTURIZE_SCF_DISPATCHLOOPS_H

#include "scf/Dialects.h"
#include "scf/RegionGraph.h"

namespace structurize {

class LoopVariables {
public:
  /// Call this before the plan is applied.
  LoopVariables(const RegionGraph &Flow, const engine::Plan &Planned);

  /// If V is a variable's current value, what the variable held when the
  /// iteration began. Otherwise null.
  Value previous(Value V) const { return Previous.lookup(V); }
  /// The result of a selection becomes the current value.
  void noteResult(Value Result, Value OfVariable) {
    Previous[Result] = OfVariable;
  }
  /// Once a loop carries the variable.
  void finish(Value Current);

  /// Call this when all loops are closed.
  void eraseWrites();

private:
  DenseMap<Value, Value> Previous;
  std::vector<Operation *> Writes;
};

} // namespace structurize

#endif
