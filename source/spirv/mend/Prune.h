// Removes code that can never run. The words need not parse, since the reason
// for removing the code is often that it keeps them from parsing.

#ifndef STRUCTURIZE_SPIRV_MEND_PRUNE_H
#define STRUCTURIZE_SPIRV_MEND_PRUNE_H

#include "spirv/binary/Module.h"

namespace structurize {

/// A flaw that pruning came across, for the caller to log.
struct PruneNote {
  enum NoteKind : uint8_t {
    CodeAfterTerminator,
    /// An unreachable block has no terminator, or branches to no block.
    UnfinishedBlock,
    /// A variable stood before the first label, and was moved behind it.
    EarlyVariable,
  };

  NoteKind Kind;
  Id Function;
  Id Block;
};

struct PruneResult {
  Words Binary;
  std::vector<PruneNote> Notes;
  /// The functions that were given a block of placeholders; see prune.
  DenseSet<uint64_t> FunctionsWithPlaceholders;
};

/// Splits a module by word counts and the grammar alone, so it need not parse.
/// The instructions point into Binary, and know neither their id operands nor
/// their block. Returns none if the word counts do not add up.
std::vector<Instruction> splitIntoInstructions(ArrayRef<uint32_t> Binary);

/// Drops the code that follows a terminator. Also drops the unreachable blocks
/// of each function that DropsUnreachable accepts, or in which one of them is
/// unfinished. Their names, decorations and phi entries go with them. Returns
/// nothing if the words cannot be divided into functions, or do not change.
///
/// Every id that the remaining code uses stays defined. A block that a merge
/// instruction names stays, empty. A dropped variable moves to the first block.
/// Any other value becomes a placeholder: an OpUndef in a new unreachable
/// block, where a later check still finds that it does not dominate its use.
std::optional<PruneResult>
prune(const Module &M, function_ref<bool(Id Function)> DropsUnreachable);

/// The same for words that do not parse. It cannot tell ids from literals, so
/// it may make placeholders that nothing uses.
std::optional<PruneResult>
prune(ArrayRef<uint32_t> Binary,
      function_ref<bool(Id Function)> DropsUnreachable);

} // namespace structurize

#endif
