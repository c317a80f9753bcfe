// Decides where the code after each loop starts.

#ifndef STRUCTURIZE_ENGINE_MAINEXITS_H
#define STRUCTURIZE_ENGINE_MAINEXITS_H

#include "engine/Choices.h"
#include "engine/Problem.h"
#include "engine/graph/NaturalLoops.h"

namespace structurize::engine {

struct MainExit {
  /// The block from which code is after the loop: the first where its ways out
  /// meet or, if they never do, where its header's or latch's test leads.
  /// NoNode if that is not a block that the header dominates, so that all it
  /// dominates may stand inside.
  Node At = NoNode;
  /// For a waterfall loop, that block starts its work, and At is a guess at
  /// where the work ends.
  Node Work = NoNode;
  /// It is a waterfall loop whose work is taken to end before At, and a
  /// convergent operation would notice if it did not.
  bool IsDoubtful = false;
};

Table<NaturalLoop, MainExit> findMainExits(const Problem &Input,
                                           const NaturalLoops &Loops,
                                           const Tree &Dominators, Picker Pick);

} // namespace structurize::engine

#endif
