// The table of loop controls. Some, such as Unroll, are hints that are right
// for any loop. Others, such as MaxIterations, assert something about the
// iterations, and may become false when a loop is restructured. (A hint here is
// not a hint of the engine, which is a whole merge instruction.)
//
// Each function here drops the first control that the table does not know, and
// all that follow it.

#ifndef STRUCTURIZE_SPIRV_MEANING_LOOPCONTROLS_H
#define STRUCTURIZE_SPIRV_MEANING_LOOPCONTROLS_H

#include "spirv/binary/Module.h"

namespace structurize {

/// The control operands of a merge instruction: a mask, and then the parameters
/// of its bits, from the lowest bit up.
using ControlOperands = SmallVector<uint32_t, 1>;

/// Whether the table knows this one bit.
bool isClassifiedLoopControl(uint32_t Bit);

/// Keeps only the hints, for a loop whose iterations may differ from those of
/// the loop that was declared.
ControlOperands withoutAssertions(ArrayRef<uint32_t> Controls);

/// Whether Reference has each assertion of Controls, with the same parameters.
bool assertsNoMore(ArrayRef<uint32_t> Controls, ArrayRef<uint32_t> Reference);

/// Drops the controls that assert a least number of iterations, for a loop that
/// has absorbed its guard and so may run none.
ControlOperands withoutMinimum(ArrayRef<uint32_t> Controls);

/// Converts the operands of an OpLoopControlINTEL to those of an OpLoopMerge.
/// It drops what the version and capabilities of M do not allow there.
ControlOperands asMergeControl(const Module &M, ArrayRef<uint32_t> Controls);

} // namespace structurize

#endif
