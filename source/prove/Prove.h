// Translation validation. This folder sees only the words of two modules, and
// shares no judgement about values with lifting or repair.

#ifndef STRUCTURIZE_PROVE_PROVE_H
#define STRUCTURIZE_PROVE_PROVE_H

#include "meaning/CallGraph.h"

namespace structurize {

/// Proves, for all paths, that After runs the instructions of Before in the
/// same order and on the same values. Both must be well-formed. Fails with
/// Fault::Different where they part, and also where it cannot decide.
/// Otherwise gives the sensitive operations that other lanes may now run
/// together.
Expected<std::vector<Remark>> proveRestructuring(const Module &Before,
                                                 const Module &After);

/// Gives the same operations without proving the rest. Calls is that of Before,
/// and After must have the same functions.
Expected<std::vector<Remark>> findLaneDifferences(const Module &Before,
                                                  const Module &After,
                                                  const CallGraph &Calls);

} // namespace structurize

#endif
