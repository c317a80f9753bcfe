// Mends what compilers get wrong around control flow, on words and before all
// other stages. docs/compilers.md lists the flaws and their remedies.

#ifndef STRUCTURIZE_MEND_MEND_H
#define STRUCTURIZE_MEND_MEND_H

#include "mend/Flaws.h"

namespace structurize {

struct MendOptions {
  /// Also mends what has several readings, with undefined values.
  bool RepairsSsa = false;
  /// Lets a convergent operation go into a branch, if nothing else will do.
  bool GuessesLanes = false;
  /// What the validator's flags let pass is no flaw.
  bool RelaxesPointers = false;
  bool IsBeforeLegalization = false;
  uint32_t MaxBound = limits::IdBound;
};

/// Gives a well-formed module, or fails at the first fault that it cannot mend.
/// A module without flaws keeps its words. Merge instructions and the order of
/// blocks are left to lifting.
Expected<Module> parseAndMend(Words Binary, const MendOptions &Options,
                              FlawLog &Log);

} // namespace structurize

#endif
