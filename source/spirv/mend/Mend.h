// Mends what compilers get wrong around control flow, such as misplaced phis or
// phis of pointers. It works on the words of the module and runs before all
// other stages, which may therefore assume a well-formed module. Flaws.h lists
// the flaws, and docs/compilers.md their remedies.

#ifndef STRUCTURIZE_SPIRV_MEND_MEND_H
#define STRUCTURIZE_SPIRV_MEND_MEND_H

#include "spirv/mend/Flaws.h"

namespace structurize {

struct MendOptions {
  /// Also mends the ambiguous flaws, by taking a value to be undefined on the
  /// paths that lack it (--repair-ssa).
  bool RepairsSsa = false;
  /// Lets a convergent operation go into a divergent branch if nothing else
  /// will do (--guess-lanes).
  bool GuessesLanes = false;
  /// These two mirror options of the validator. What it would accept with them
  /// is no flaw.
  bool RelaxesPointers = false;
  bool IsBeforeLegalization = false;
  /// The largest id bound that the input and the result may have.
  uint32_t MaxBound = limits::IdBound;
};

/// Returns a module that passes checkWellFormed, and notes in Log what was
/// mended. A module without flaws keeps its words. Merge instructions and the
/// order of blocks are left to lifting.
///
/// Fails at the first fault that it cannot mend. Log then holds the flaws that
/// were found up to that point.
Expected<Module> parseAndMend(Words Binary, const MendOptions &Options,
                              FlawLog &Log);

} // namespace structurize

#endif
