// Turns a flag that is only ever compared with one constant into a boolean.

#ifndef STRUCTURIZE_LIFT_NARROWFLAGS_H
#define STRUCTURIZE_LIFT_NARROWFLAGS_H

#include "lift/ArgumentFlow.h"
#include "lift/GlueInterface.h"

namespace structurize {

/// Narrows one argument at a time, from the last to the first, so that a
/// comparison moves up a chain of joins until it meets constants. This also
/// narrows the end of a chain whose start is compared with other constants.
void narrowFlagChains(const ArgumentFlow &Flow, GlueInterface &Glue);

/// Narrows each web of arguments and selects as a whole, or not at all. This
/// also narrows a flag that goes round a loop. Selects and Equalities are all
/// the added ones in the region.
void narrowFlagWebs(const ArgumentFlow &Flow, GlueInterface &Glue,
                    ArrayRef<Operation *> Selects,
                    ArrayRef<Operation *> Equalities);

/// Whether V is an added select of two constants.
bool isSelectOfConstants(Value V, GlueInterface &Glue);

/// Returns a boolean that says whether Flag equals the constant Comparand. The
/// comparison is folded if Flag is a constant, a select of two, or unused.
Value compareFlag(OpBuilder Builder, Value Flag, Value Comparand,
                  GlueInterface &Glue);

} // namespace structurize

#endif
