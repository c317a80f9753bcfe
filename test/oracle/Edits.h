// Random changes to a structured module: damage to its merges, and decorations.

#ifndef STRUCTURIZE_TEST_EDITS_H
#define STRUCTURIZE_TEST_EDITS_H

#include "binary/Module.h"

namespace structurize::test {

/// Gives a number below its argument.
using Picker = function_ref<uint32_t(uint32_t)>;

enum class Damage : uint8_t {
  // After these the merge still says what it said.
  NoContinueTarget,
  AtStartOfBlock,
  InBlockBefore,
  InBlockAfter,
  /// The block after the loop's header becomes part of it, with its own merge.
  HeadersJoined,
  /// It names the merge block of a construct around it, which only an idle
  /// block
  /// lies before.
  MergeShared,

  /// It names an id that nothing defines.
  NoMergeBlock,
  /// It names a block near the right one.
  OtherMergeBlock,
};

/// Nothing if no merge instruction is fit for that.
std::optional<Words> damageOneMerge(const Words &Structured, Damage Kind,
                                    Picker Pick);

/// Adds RelaxedPrecision, NonUniform, no-wrap decorations and bounds on
/// iterations wherever the oracle still finds the module defined. It must have
/// version 1.5 or later.
Words addTrueDecorations(Words Structured, Picker Pick);

/// Adds barriers where the oracle sees all lanes together, and loads from an
/// array of buffers by indices that it sees to be uniform. The module must be
/// defined, and have version 1.5 or later.
Words addTrueNeeds(const Words &Structured, Picker Pick);

} // namespace structurize::test

#endif
