// Injects into a structured module the flaws that source/spirv/mend repairs.
// The oracle can run the flawed code, so a test can check that the mended
// module behaves the same.

#ifndef STRUCTURIZE_TEST_FLAWINJECTION_H
#define STRUCTURIZE_TEST_FLAWINJECTION_H

#include "oracle/Edits.h"

namespace structurize::test {

/// The added code stores only from this word of the buffer on, which is past
/// the words that the lanes of the original use.
constexpr uint32_t FirstAddedCell = 64;

enum class SsaFlaws : uint8_t { Omit, Include };

/// Adds code that stores to the buffer and breaks SPIR-V's rules: pointers that
/// pass through phis and selects, variables outside the first block, and phis
/// with surplus entries. SsaFlaws::Include also adds uses that their
/// definitions do not dominate and phis that lack entries. Their values are
/// stored only on the paths where they are defined.
Words addFlawedCode(const Words &Structured, SsaFlaws Ssa, RandomSource Pick);

/// Shuffles the blocks, and adds garbage after terminators and in unreachable
/// blocks. The code that runs stays the same, but the result need not parse.
Words addFlawedLayout(const Words &Binary, RandomSource Pick);

} // namespace structurize::test

#endif
