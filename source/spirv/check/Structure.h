// Whether a function is structured.

#ifndef STRUCTURIZE_SPIRV_CHECK_STRUCTURE_H
#define STRUCTURIZE_SPIRV_CHECK_STRUCTURE_H

#include "spirv/binary/Module.h"

namespace structurize {

/// Returns the first rule of structured control flow that F breaks, with the
/// label of the block that breaks it. F must be well-formed.
///
/// Unlike the validator, this takes near-linear time and holds kernels to the
/// rules too. It also finds two errors that the validator can miss: a two-way
/// branch without a merge, and switch entries for one case that are not
/// adjacent.
std::optional<Remark> findBrokenRule(const Module &M, const Function &F,
                                     bool ReconvergesMaximally);

} // namespace structurize

#endif
