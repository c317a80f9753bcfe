// Gives a structured module the flaws that mending takes away.

#ifndef STRUCTURIZE_TEST_FLAWS_H
#define STRUCTURIZE_TEST_FLAWS_H

#include "oracle/Edits.h"

namespace structurize::test {

/// The added code stores from here on, past the words of the lanes.
constexpr uint32_t FirstAddedCell = 64;

/// Adds code that stores to the buffer, and that the oracle can run although it
/// breaks rules: pointers that pass through phis and selects, variables in any
/// block, and phis with surplus entries. With BreaksSsa, also uses that their
/// definitions do not dominate and phis that lack entries, whose values are
/// stored only where they are defined.
Words addFlawedCode(const Words &Structured, bool BreaksSsa, Picker Pick);

/// Changes nothing that runs: shuffles the blocks, and adds garbage after
/// terminators and in unreachable blocks. The result need not parse.
Words addFlawedLayout(const Words &Binary, Picker Pick);

} // namespace structurize::test

#endif
