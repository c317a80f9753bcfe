// Drops code that can never run, where there is a fault in it. Unreachable
// blocks without one stay, so that a clean module keeps its words.

#ifndef STRUCTURIZE_SPIRV_MEND_DEADCODE_H
#define STRUCTURIZE_SPIRV_MEND_DEADCODE_H

#include "spirv/mend/Flaws.h"

namespace structurize {

/// Parses Binary. If it is invalid, tries again with boolean switches mended,
/// then without the code that follows terminators, and then also without
/// unreachable blocks. Notes in Log what was mended. Fails if the code that is
/// left still does not parse.
Expected<Module> parseLiveCode(Words Binary, uint32_t MaxBound, FlawLog &Log);

/// Returns M without the unreachable code of each function in which that code
/// is not well-formed, or nothing if there is no such function.
std::optional<Words> dropFaultyUnreachableCode(const Module &M, FlawLog &Log);

/// Returns M without any unreachable code, or nothing if it has none.
std::optional<Words> dropUnreachableCode(const Module &M);

} // namespace structurize

#endif
