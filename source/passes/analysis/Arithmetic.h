// Constant folding for SPIR-V's scalar integer and boolean instructions.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_ARITHMETIC_H
#define STRUCTURIZE_PASSES_ANALYSIS_ARITHMETIC_H

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Instructions.h"

namespace structurize {

/// Folds Opcode on one or two constant operands. Returns nothing if the opcode
/// is not scalar arithmetic, if the widths do not fit it, or if SPIR-V leaves
/// the result undefined. OpSelect is left to the callers, which can often
/// decide it without knowing all its operands.
std::optional<APInt> evaluate(Op Opcode, ArrayRef<APInt> Operands,
                              unsigned ResultWidth);

} // namespace structurize

#endif
