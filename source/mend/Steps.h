// The steps of mending. Each looks for one kind of flaw, notes it and adds the
// remedy to a patch. Mend.cpp has their order.

#ifndef STRUCTURIZE_MEND_STEPS_H
#define STRUCTURIZE_MEND_STEPS_H

#include "mend/Mend.h"
#include "mend/Patch.h"

namespace structurize {

struct Mending {
  /// Notes a flaw of the input. A step also meets what an earlier one made, and
  /// that has an id past those of the input.
  void note(Flaw Kind, const Instruction &At, const Twine &What) {
    if (At.Result < InputBound)
      Log.note(Kind, M, At, What);
  }
  /// Notes a flaw that has several readings, or refuses it.
  Error noteIfRequested(Flaw Kind, const Instruction &At, const Twine &What);

  const Module &M;
  const MendOptions &Options;
  FlawLog &Log;
  Id InputBound;
  Patch Edits{M};
};

// These take any module that parses.
Error hoistVariables(Mending &Own);
Error mendPhis(Mending &Own);
/// Fails unless the module is well-formed but for dominance.
Error restoreSsa(Mending &Own);

// These take a well-formed module.
Error remakeSampledImages(Mending &Own);
Error replaceChoices(Mending &Own);
/// Those that only a replaced choice used. No logical pointer may be null.
Error dropNullPointers(Mending &State);

} // namespace structurize

#endif
