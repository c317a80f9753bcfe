// Bare control-flow graphs. Block 0 is the first; one without targets returns.

#ifndef STRUCTURIZE_TEST_GRAPHS_H
#define STRUCTURIZE_TEST_GRAPHS_H

#include "graph/Digraph.h"

#include <random>

namespace structurize::test {

using Graph = std::vector<std::vector<Node>>;

/// Reads "a:bc b:c": blocks are letters, numbered in order of appearance.
Graph parseGraph(StringRef Text);

Digraph toDigraph(const Graph &Targets);

/// Pick gives a number below its argument. BackPercent of the extra edges go
/// back.
Graph randomGraph(Node Size, unsigned BackPercent,
                  function_ref<uint32_t(uint32_t)> Pick);
/// Acyclic, with few or with many back edges, by turns.
Graph randomGraph(uint32_t Seed);

struct Family {
  StringRef Name;
  Graph (*Make)(Node Size);
};
ArrayRef<Family> families();
Graph familyGraph(StringRef Name, Node Size);

} // namespace structurize::test

#endif
