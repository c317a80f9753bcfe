// The constants, comparisons and selects that lifting adds to a spirv.func.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_SPIRVGLUE_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_SPIRVGLUE_H

#include "lift/GlueInterface.h"
#include "lift/TargetInterface.h"
#include "target/spirv/ir/ValuePool.h"

namespace structurize {

/// Returns whether every version of SPIR-V can select between two values of T.
inline bool isSelectable(Type T) { return T.isIntOrFloat(); }

class SpirvGlue final : public GlueInterface {
public:
  explicit SpirvGlue(ValuePool &Pool) : Pool(Pool) {}

  Value boolean(bool IsTrue) override { return Pool.boolean(IsTrue); }
  Value unused(Type T) override { return Pool.unused(T); }
  bool isUnused(Value V) override { return ValuePool::isUnused(V); }
  bool isBoolean(Value V, bool Truth) override;
  std::optional<APInt> foldableConstant(Value V) override;
  bool isFlag(BlockArgument Argument) override;
  bool isAddedSelect(Operation *Inst) override;
  bool isAddedEquality(Operation *Inst) override;
  Value negate(OpBuilder &Builder, Value Condition) override;
  Value isEqual(OpBuilder &Builder, Value Left, Value Right) override;
  void discardEquality(Operation *Equality) override { Equality->erase(); }

  /// Returns one jump that does what Branch does by taking IfTrue or IfFalse,
  /// which have the same target. Returns nothing if that would need a select of
  /// more than scalars, or would lose branch weights.
  std::optional<Jump> selectBetween(spirv::BranchConditionalOp Branch,
                                    const Jump &IfTrue, const Jump &IfFalse);

private:
  Value createSelectOp(OpBuilder &Builder, Value Condition, Value IfTrue,
                       Value IfFalse) override;

  ValuePool &Pool;
};

} // namespace structurize

#endif
