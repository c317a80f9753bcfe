// The uniformity analysis, on the words of a function.

#ifndef STRUCTURIZE_MEANING_FUNCTIONUNIFORMITY_H
#define STRUCTURIZE_MEANING_FUNCTIONUNIFORMITY_H

#include "engine/uniformity/Uniformity.h"
#include "meaning/Decorations.h"

namespace structurize {

/// The function must be well-formed, and have a body. Its callers are taken to
/// pass anything, and its callees to return anything.
class FunctionUniformity {
public:
  FunctionUniformity(const Module &M, const Function &F,
                     const Decorations &Decorated);

  /// Where it is defined. For a pointer, of the place that it points to.
  Divergence ofValue(Id Value) const {
    return Solver.ofValue(describedAs(Value).Value);
  }
  /// Of the pointers and handles that a reachable instruction takes, as they
  /// are there.
  Divergence ofAddresses(const Instruction &I) const {
    return Solver.ofValue(Addresses.lookup_or(&I, UniformValue));
  }
  Divergence ofBranch(Node Block) const { return Solver.ofBranch(Block); }
  /// How far lanes can fall out of step in the innermost cycle around the
  /// block: by leaving it in different iterations, or coming to the block by
  /// different edges.
  Divergence ofCycleAt(Node Block) const {
    const ControlDivergence &Control = Solver.control();
    return std::max(Control[Control.departure(Block)],
                    Control[Control.arrival(Block)]);
  }

private:
  struct Described {
    ValueIndex Value = UniformValue;
    /// For a pointer into a local variable.
    ValueIndex Variable = UniformValue;
    /// For any other pointer, of what lanes load through it if they agree on
    /// it.
    Divergence Content = Divergence::BetweenLanes;
  };

  Described describedAs(Id Value) const;
  void describe(const Instruction &I);
  bool describeAccess(const Instruction &I);
  ValueIndex addResult(const Instruction &I);
  void addOperands(const Instruction &I, ValueIndex User);

  const Module &M;
  const Decorations &Decorated;
  Uniformity Solver;
  DenseMap<Id, Described> Values;
  DenseMap<const Instruction *, ValueIndex> Addresses;
};

} // namespace structurize

#endif
