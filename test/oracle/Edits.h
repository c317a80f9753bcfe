// Random changes to a structured module, from which oracle/Trials.h makes its
// inputs: damage to merge instructions, and additions that the tool must keep.

#ifndef STRUCTURIZE_TEST_EDITS_H
#define STRUCTURIZE_TEST_EDITS_H

#include "spirv/binary/Module.h"

namespace structurize::test {

/// Returns a random number below its argument. Both a seeded generator and a
/// fuzzer's bytes can stand behind it.
using RandomSource = function_ref<uint32_t(uint32_t)>;

/// The ways to break a merge instruction. The order matters: after any damage
/// before NoMergeBlock, the instruction still tells where lanes reconverge, so
/// the tool has to salvage it.
enum class Damage : uint8_t {
  /// A loop's continue target is an id that nothing defines.
  NoContinueTarget,
  /// The instruction moves to the start of its block.
  AtStartOfBlock,
  /// The instruction moves to the block before the header.
  InBlockBefore,
  /// A loop's instruction moves to the block after the header.
  InBlockAfter,
  /// A loop's header absorbs the header that follows it, and so has two merge
  /// instructions.
  HeadersJoined,
  /// The instruction names the block after its merge block, which is the merge
  /// block of another construct. The block that it skips has no ballot.
  MergeShared,

  /// The merge block is an id that nothing defines.
  NoMergeBlock,
  /// The merge block is one or two edges away from the right one.
  OtherMergeBlock,
};

/// Damages a random merge instruction. Returns nothing if that kind of damage
/// applies to none of the instructions that it tries.
std::optional<Words> damageOneMerge(const Words &Structured, Damage Kind,
                                    RandomSource Pick);

/// Adds RelaxedPrecision, NonUniform, no-wrap decorations and bounds on
/// iterations, wherever the oracle finds that they hold. The module must have
/// version 1.5 or later.
Words addTrueDecorations(Words Structured, RandomSource Pick);

/// Adds instructions that are defined only with certain tangles: barriers where
/// the oracle sees all lanes together, and loads from an array of buffers by
/// indices that it sees to be uniform. The module must be defined, and have
/// version 1.5 or later.
Words addTangleConstraints(const Words &Structured, RandomSource Pick);

} // namespace structurize::test

#endif
