// The rules that the validator cannot judge once code is laid in a row.

#ifndef STRUCTURIZE_CHECK_BLOCKRULES_H
#define STRUCTURIZE_CHECK_BLOCKRULES_H

#include "binary/Module.h"

namespace structurize {

/// For a function that is well-formed and structured: whether it also keeps the
/// validator's other rules about which block holds an instruction, and in what
/// order. False means only that the validator has to look for itself.
bool keepsBlockRules(const Module &M, const Function &F, unsigned MaxDepth);

} // namespace structurize

#endif
