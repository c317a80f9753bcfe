// Mutates a module without regard for validity, mostly in its control flow.

#ifndef STRUCTURIZE_TEST_MUTATE_H
#define STRUCTURIZE_TEST_MUTATE_H

#include "oracle/Edits.h"

namespace structurize::test {

/// Returns M with one random change in a function. It may still be valid.
Words mutate(const Module &M, RandomSource Pick);

/// Validates the module both whole and in parts. If only one of the two refuses
/// it, returns that one's diagnostic.
std::optional<std::string>
findDisagreement(ArrayRef<uint32_t> Binary,
                 const spirv_structurize::ValidatorOptions &Options);

} // namespace structurize::test

#endif
