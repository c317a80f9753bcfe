// The validator's rules about the order and placement of instructions, which it
// cannot check in a stand-in (see StandIn.h) because that has other blocks.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_BLOCKRULES_H
#define STRUCTURIZE_SPIRV_VALIDATE_BLOCKRULES_H

#include "spirv/binary/Module.h"

namespace structurize {

/// F must be well-formed and structured. Returns true if it also obeys the
/// validator's other rules on where an instruction may stand and how deep a
/// block may be nested. False does not prove F invalid: it means that the
/// validator has to see F as it is.
bool obeysBlockRules(const Module &M, const Function &F, unsigned MaxDepth);

} // namespace structurize

#endif
