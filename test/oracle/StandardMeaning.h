// The tangles that a graph without merge instructions stands for.
//
// By the *standard meaning* (docs/reconvergence.md), lanes run a block together
// when they reach it in the same iterations of all the cycles around it. So an
// operation in a cycle runs once for each iteration, with the lanes that reach
// it in that iteration. An operation outside every cycle runs once, with all
// the lanes that ever reach it.

#ifndef STRUCTURIZE_TEST_STANDARDMEANING_H
#define STRUCTURIZE_TEST_STANDARDMEANING_H

#include "oracle/Oracle.h"

namespace structurize::test {

/// Returns the tangle of each subgroup operation of each lane by the standard
/// meaning, in the order of Trace::SubgroupOps. Run must be a simulation of M
/// with one subgroup, and only its paths are used. The functions of M must be
/// reducible, and their merge instructions are ignored.
std::vector<std::vector<Tangle>> standardTangles(const Module &M,
                                                 const Simulation &Run);

} // namespace structurize::test

#endif
