// What an scf.index_switch tests in place of a cf.switch.

#ifndef STRUCTURIZE_SCF_SWITCHINDEX_H
#define STRUCTURIZE_SCF_SWITCHINDEX_H

#include "scf/GlueOps.h"

namespace structurize {

struct SwitchIndex {
  Value Tested;
  SmallVector<int64_t> Cases;
};

/// With one case for each distinct target but the default, in the order in
/// which they are first named.
SwitchIndex indexForSwitch(OpBuilder &Builder, cf::SwitchOp Switch,
                           GlueOps &Glue);

/// The place among the cases of the one that is taken. The default comes last.
Value numberOfCase(OpBuilder &Builder, const SwitchIndex &Own, GlueOps &Glue);

} // namespace structurize

#endif
