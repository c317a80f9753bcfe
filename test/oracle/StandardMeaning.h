// The lanes that a bare graph stands for.

#ifndef STRUCTURIZE_TEST_STANDARDMEANING_H
#define STRUCTURIZE_TEST_STANDARDMEANING_H

#include "oracle/Oracle.h"

namespace structurize::test {

/// For each lane of a run, and each subgroup operation in its order, the lanes
/// that reach that operation in the same iterations of the cycles around it.
/// The graphs must be reducible, and their merges are ignored.
std::vector<std::vector<Tangle>> standardTangles(const Module &M,
                                                 const Simulation &Run);

} // namespace structurize::test

#endif
