// Control-flow graphs for tests: written by hand, random, or of a family that
// grows to any size. Block 0 is the entry, and a block without targets returns.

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

/// The letters of a text such as "a:bc b:c", in order of first appearance.
std::string blockNames(std::string_view Text);
/// Reads a text such as "a:bc b:c", in which a branches to b and c, b jumps to
/// c, and c returns. Blocks are numbered in the order of blockNames().
Graph parseGraph(std::string_view Text);

/// Repeated targets become one edge. For speed, a block with more than eight
/// targets is assumed to have no repeats.
Digraph toDigraph(const Graph &Targets);

/// A row of blocks, each with an edge to the next and up to four extra edges. A
/// few blocks return instead. BackPercent of the extra edges go back to any
/// block so far, which often makes the graph irreducible, and the others skip a
/// few blocks. Pick returns a random number below its argument.
Graph randomGraph(uint32_t Size, unsigned BackPercent,
                  const std::function<uint32_t(uint32_t)> &Pick);
/// A graph of 3 to 26 blocks. By Seed % 3, it is acyclic, has few back edges,
/// or has many.
Graph randomGraph(uint32_t Seed);

enum class Chain : uint8_t { Straight, InLoop };
/// Joins the random graphs of Count seeds, from Seed on. Each goes on to the
/// next where it would have returned. Chain::InLoop puts a loop around them
/// all.
Graph chainOfRandomGraphs(uint32_t Seed, uint32_t Count, Chain Shape);

/// A random graph with many loops, each of which has one entry.
Graph reducibleGraph(uint32_t Size,
                     const std::function<uint32_t(uint32_t)> &Pick);

/// A shape of graph, such as a row of diamonds, that can be made at any size.
struct Family {
  std::string_view Name;
  /// Makes a graph of about Size blocks. Some families cap the size.
  Graph (*Make)(uint32_t Size);
};
const std::vector<Family> &families();
/// Name must be that of a family.
Graph familyGraph(std::string_view Name, uint32_t Size);

} // namespace structurize::test

#endif
