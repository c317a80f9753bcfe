// The graph algorithms, against their definitions.

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"
#include "support/Graphs.h"

#include <gmock/gmock.h>

namespace structurize::test {

static NodeSet reachedAvoiding(const Digraph &Shape, Node Avoided) {
  NodeSet Seen(Shape.size());
  NodeSet Reached(Shape.size());
  Seen[Avoided] = true;
  searchDepthFirst(
      Shape, FirstNode, Seen, [&](Node N, Node) { Reached[N] = true; },
      [](Node) {});
  return Reached;
}

TEST(Dominators, AgreeWithTheDefinition) {
  for (uint32_t Seed = 0; Seed < 500; ++Seed) {
    Digraph Shape = toDigraph(randomGraph(Seed));
    Tree Dominators = dominatorTree(Shape);
    std::vector<Node> Live = reversePostorder(Shape);
    for (Node Above : Live) {
      NodeSet Reached = reachedAvoiding(Shape, Above);
      for (Node Below : Live)
        ASSERT_EQ(Dominators.encloses(Above, Below), !Reached[Below]) << Seed;
    }
  }
}

TEST(Dominators, PostDominatorsLeaveOutEndlessLoops) {
  Tree After = postDominatorTree(toDigraph(parseGraph("a:bc b:d c:de e:e")));
  EXPECT_EQ(After.parent(FirstNode), 3U);
  EXPECT_FALSE(After.contains(Node(4)));
}

TEST(Cycles, TellIrreducibleFromNatural) {
  Graph Entries;
  forEachCycle(toDigraph(parseGraph("a:b b:cd c:d d:ce e:bf")),
               [&](const Cycle &C) {
                 Entries.emplace_back(C.Entries.begin(), C.Entries.end());
                 return true;
               });
  EXPECT_EQ(Entries, (Graph{{1}, {2, 3}}));
}

TEST(Cycles, ForestAgreesWithTheirDefinition) {
  for (uint32_t Seed = 0; Seed < 1000; ++Seed) {
    std::mt19937 Random(Seed);
    Digraph Shape =
        toDigraph(Seed % 2 == 0 ? randomGraph(Seed)
                                : reducibleGraph(20, [&](uint32_t Below) {
                                    return Random() % Below;
                                  }));
    CycleForest Forest(Shape, 100);
    size_t Count = 1;
    forEachCycle(Shape, [&](const Cycle &Expected) {
      ++Count;
      CycleIndex InForest = Forest.innermost(Expected.Entries[0]);
      EXPECT_EQ(Forest.header(InForest),
                Expected.isIrreducible() ? NoNode : Expected.Entries[0])
          << Seed;
      EXPECT_EQ(Forest.nest().depth(InForest), Expected.Depth + 1) << Seed;
      for (Node N : Shape.nodes()) {
        EXPECT_EQ(
            Forest.contains(InForest, N),
            std::binary_search(Expected.Nodes.begin(), Expected.Nodes.end(), N))
            << Seed;
        EXPECT_EQ(Forest.innermost(N) == InForest && Forest.isEntry(N),
                  std::binary_search(Expected.Entries.begin(),
                                     Expected.Entries.end(), N))
            << Seed;
      }
      return true;
    });
    EXPECT_EQ(Forest.size(), Count) << Seed;
  }
}

TEST(Cycles, ForestOfAReducibleGraphNestsItsLoops) {
  CycleForest Loops(toDigraph(parseGraph("a:b b:c c:d d:ce e:bf")));
  EXPECT_EQ(Loops.header(Loops.innermost(Node(3))), 2U);
  EXPECT_EQ(Loops.parent(Loops.innermost(Node(3))), Loops.innermost(Node(4)));
  EXPECT_EQ(Loops.height(Loops.innermost(Node(4))), 2U);
  EXPECT_EQ(Loops.innermost(Node(5)), NoCycle);
}

} // namespace structurize::test
