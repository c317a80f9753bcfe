// Bare control-flow graphs. Block 0 is the first; one without targets returns.

#ifndef STRUCTURIZE_TEST_GRAPHS_H
#define STRUCTURIZE_TEST_GRAPHS_H

#include "engine/graph/Digraph.h"

#include <functional>
#include <random>
#include <string>
#include <string_view>

namespace structurize::test {

/// The targets of each block, as plain numbers so that tests can compute them.
using Graph = std::vector<std::vector<uint32_t>>;

/// The letters of a text such as "a:bc b:c", in order of appearance.
std::string blockNames(std::string_view Text);
/// Reads such a text. Blocks are numbered in that order.
Graph parseGraph(std::string_view Text);

Digraph toDigraph(const Graph &Targets);

/// Pick gives a number below its argument. BackPercent of the extra edges go
/// back.
Graph randomGraph(uint32_t Size, unsigned BackPercent,
                  const std::function<uint32_t(uint32_t)> &Pick);
/// Acyclic, with few or with many back edges, by turns.
Graph randomGraph(uint32_t Seed);

enum class Chain : uint8_t { Straight, InLoop };
/// The random graphs from that seed on. Each goes on to the next where it would
/// have returned.
Graph chainOfRandomGraphs(uint32_t Seed, uint32_t Count, Chain Shape);

/// Has many loops, each with one entry.
Graph reducibleGraph(uint32_t Size,
                     const std::function<uint32_t(uint32_t)> &Pick);

struct Family {
  std::string_view Name;
  Graph (*Make)(uint32_t Size);
};
const std::vector<Family> &families();
Graph familyGraph(std::string_view Name, uint32_t Size);

} // namespace structurize::test

#endif
