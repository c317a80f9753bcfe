// A baseline for the graph API: the goto elimination that emulators use.

#ifndef STRUCTURIZE_TEST_BENCH_GOTOELIMINATION_H
#define STRUCTURIZE_TEST_BENCH_GOTOELIMINATION_H

#include "support/GraphClient.h"

namespace structurize::test {

/// The method works in any order, but its results differ.
enum class GotoOrder : uint8_t { FirstToLast, LastToFirst };

/// Structures a guest that has no switch. The flags are booleans.
Translated eliminateGotos(const Words &Guest, GotoOrder Order);

} // namespace structurize::test

#endif
