// Finds out which values and branches of a function can differ between lanes.
// It describes the function's words to the solver in engine/uniformity.

#ifndef STRUCTURIZE_SPIRV_MEANING_FUNCTIONUNIFORMITY_H
#define STRUCTURIZE_SPIRV_MEANING_FUNCTIONUNIFORMITY_H

#include "engine/uniformity/Uniformity.h"
#include "spirv/meaning/Decorations.h"

namespace structurize {

/// The function must be well-formed, and have a body. Its callers are taken to
/// pass anything, and its callees to return anything.
class FunctionUniformity {
public:
  FunctionUniformity(const Module &M, const Function &F,
                     const Decorations &Decorated);

  /// How far Value may differ between the lanes that run its definition
  /// together. For a pointer this is about the address, not about what is
  /// stored there.
  Divergence ofValue(Id Value) const {
    return Solver.ofValue(infoOf(Value).Value);
  }
  /// The same for the pointers and handles that I takes as operands, among the
  /// lanes that run I together. I must be reachable.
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
  struct ValueInfo {
    /// The solver's value for it.
    ValueIndex Value = UniformValue;
    /// For a pointer into a local variable, the solver's variable. Otherwise
    /// UniformValue, which here means none.
    ValueIndex Variable = UniformValue;
    /// For any other pointer, how far the loaded values may differ when all
    /// lanes load from the same address.
    Divergence Content = Divergence::BetweenLanes;
  };

  ValueInfo infoOf(Id Value) const;
  void describe(const Instruction &I);
  bool describeAccess(const Instruction &I);
  ValueIndex addResult(const Instruction &I);
  void addOperands(const Instruction &I, ValueIndex User);

  const Module &M;
  const Function &F;
  const Decorations &Decorated;
  Uniformity Solver;
  /// What is known of each instruction's result, by its position in F.
  std::vector<std::optional<ValueInfo>> Values;
  /// For each instruction, a solver value that depends on all of its operands
  /// that are not numbers.
  DenseMap<const Instruction *, ValueIndex> Addresses;
};

} // namespace structurize

#endif
