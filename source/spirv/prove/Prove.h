// The prover: translation validation of a restructured module against its
// input. It sees only the words of the two modules, and judges values by rules
// of its own, so that a mistake in lifting or repair is not repeated here.
// Prove.cpp explains the method.

#ifndef STRUCTURIZE_SPIRV_PROVE_PROVE_H
#define STRUCTURIZE_SPIRV_PROVE_PROVE_H

#include "spirv/meaning/CallGraph.h"

namespace structurize {

/// Proves that on every path, After runs the instructions of Before in the same
/// order and on the same values. Both modules must be well-formed.
///
/// Fails with Fault::Different at the first difference, and also where it
/// cannot decide. A success covers a single invocation. Its result has a remark
/// for each operation that is sensitive to which lanes run it together, and
/// that After may run with other lanes than Before does.
Expected<std::vector<Remark>> proveRestructuring(const Module &Before,
                                                 const Module &After);

/// Returns the same remarks as proveRestructuring, but compares only control
/// flow and takes the rest on trust. After must have the same functions as
/// Before, and Calls must be the call graph of Before. Fails if it cannot
/// follow an edge of Before through After.
Expected<std::vector<Remark>> findLaneDifferences(const Module &Before,
                                                  const Module &After,
                                                  const CallGraph &Calls);

} // namespace structurize

#endif
