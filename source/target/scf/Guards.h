// Asks what the tests before an op show about two integers.

#ifndef STRUCTURIZE_TARGET_SCF_GUARDS_H
#define STRUCTURIZE_TARGET_SCF_GUARDS_H

#include "target/scf/IntegerOps.h"

namespace structurize {

/// Returns whether Claim is sure to hold when Inst runs, going by the scf.ifs
/// around it and the assumptions before it. Its kind must be slt, ult or ne.
bool isGuaranteedAt(Operation *Inst, const IntegerComparison &Claim);

} // namespace structurize

#endif
