// What an scf.index_switch tests in place of a cf.switch.

#ifndef STRUCTURIZE_TARGET_SCF_SWITCHINDEX_H
#define STRUCTURIZE_TARGET_SCF_SWITCHINDEX_H

#include "target/scf/GlueOps.h"

namespace structurize {

/// An index to switch on, and the value that it has for each case.
struct SwitchIndex {
  Value Tested;
  SmallVector<int64_t> Cases;
};

/// Computes an index for Switch, which must have cases. The result has one case
/// for each distinct target of those, in the order in which they first appear.
SwitchIndex indexForSwitch(OpBuilder &Builder, cf::SwitchOp Switch,
                           GlueOps &Glue);

/// Computes the position in Index.Cases of the case that is taken. For the
/// default, that is the number of cases.
Value positionOfCase(OpBuilder &Builder, const SwitchIndex &Index,
                     GlueOps &Glue);

} // namespace structurize

#endif
