// Cuts code that can never run out of words that need not parse.

#ifndef STRUCTURIZE_MEND_PRUNE_H
#define STRUCTURIZE_MEND_PRUNE_H

#include "binary/Module.h"

namespace structurize {

struct Cut {
  enum Kind : uint8_t {
    AfterTerminator,
    /// It is unreachable, and does not end as a block must.
    Unfinished,
    /// Not cut but moved: a variable before the first label.
    EarlyVariable,
  };

  Kind Is;
  Id Function;
  Id Block;
};

struct Pruned {
  Words Binary;
  std::vector<Cut> Cuts;
  /// The functions that have a block of undefined values.
  DenseSet<uint64_t> WithStandIns;
};

/// Goes by word counts and the grammar alone, so the words need not parse.
/// Empty if the counts do not add up.
std::vector<Instruction> splitIntoInstructions(ArrayRef<uint32_t> Binary);

/// Drops what follows a terminator, and the unreachable blocks of each function
/// that Clears accepts or that has an unfinished one. Their names, decorations
/// and phi entries go with them. Nothing if the words cannot be told apart into
/// functions and blocks, or stay as they are.
///
/// A block that a merge instruction names stays, empty. A dropped variable that
/// live code uses moves to the first block, and any other such value becomes an
/// OpUndef in an unreachable block.
std::optional<Pruned> prune(const Module &M,
                            function_ref<bool(Id Function)> Clears);

/// Has to take a literal that equals an id for a use of it.
std::optional<Pruned> prune(ArrayRef<uint32_t> Binary,
                            function_ref<bool(Id Function)> Clears);

} // namespace structurize

#endif
