// Blind damage to a module, aimed at its flow.

#ifndef STRUCTURIZE_TEST_MUTATE_H
#define STRUCTURIZE_TEST_MUTATE_H

#include "oracle/Edits.h"

namespace structurize::test {

/// M with one random change in a function. It may still be valid.
Words mutate(const Module &M, Picker Pick);

/// What the validator says of the module whole and in parts, if only one of the
/// two refuses it.
std::optional<std::string>
findDisagreement(ArrayRef<uint32_t> Binary,
                 const spirv_structurize::ValidatorOptions &Options);

} // namespace structurize::test

#endif
