// Drops code that can never run, where there is a fault in it. Unreachable
// blocks without one stay, so that a clean module keeps its words.

#ifndef STRUCTURIZE_MEND_DEADCODE_H
#define STRUCTURIZE_MEND_DEADCODE_H

#include "mend/Flaws.h"

namespace structurize {

/// Parses Binary. If that fails, it tries without what follows terminators, and
/// then without unreachable blocks.
Expected<Module> parseLiveCode(Words Binary, uint32_t MaxBound, FlawLog &Log);

/// M without the unreachable code of each function in which that is not
/// well-formed. Nothing if there is none.
std::optional<Words> dropFaultyUnreachableCode(const Module &M, FlawLog &Log);

/// M without any unreachable code. Nothing if it has none.
std::optional<Words> dropUnreachableCode(const Module &M);

} // namespace structurize

#endif
