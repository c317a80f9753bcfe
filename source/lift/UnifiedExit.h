// One exit for upstream's driver, which structures only one kind.

#ifndef STRUCTURIZE_LIFT_UNIFIEDEXIT_H
#define STRUCTURIZE_LIFT_UNIFIEDEXIT_H

#include "lift/SpirvTarget.h"

namespace structurize {

/// Makes all exits of a flat function alike, whatever their kind, so that they
/// can become one; and afterwards tells them apart again by a flag.
class UnifiedExit {
public:
  explicit UnifiedExit(SpirvTarget &Target);

  /// An exit of no kind in particular.
  Operation *model() const { return Model.get(); }

  /// Replaces the one exit that is left, at the end of the flat function.
  void expand();

private:
  struct Kind {
    mlir::OwningOpRef<Operation *> Exit;
    /// For each operand, its index in the unified exit; zero if it is fixed.
    SmallVector<unsigned> Indices;
  };

  size_t kindOfExit(Operation *Exit);

  SpirvTarget &Target;
  std::vector<Kind> Kinds;
  /// The flag, then the operands of each kind, none of them read.
  SmallVector<Value> Blank;
  mlir::OwningOpRef<Operation *> Model;
};

} // namespace structurize

#endif
