// Whether a function is structured.

#ifndef STRUCTURIZE_CHECK_STRUCTURE_H
#define STRUCTURIZE_CHECK_STRUCTURE_H

#include "binary/Module.h"

namespace structurize {

/// The first rule of structured control flow that a well-formed function
/// breaks, about the label of the block that breaks it. Unlike the validator,
/// this takes near-linear time, holds kernels to the rules too, and misses
/// neither unmerged two-way branches nor scattered switch labels.
std::optional<Remark> findBrokenRule(const Module &M, const Function &F,
                                     bool ReconvergesMaximally);

} // namespace structurize

#endif
