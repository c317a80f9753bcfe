#include "graph/Cycles.h"
#include "graph/Dominators.h"
#include "graph/NaturalLoops.h"
#include "support/Graphs.h"

#include <gmock/gmock.h>

namespace structurize::test {

static BitVector reachedAvoiding(const Digraph &Shape, Node Avoided) {
  BitVector Seen(Shape.size());
  BitVector Reached(Shape.size());
  Seen.set(Avoided);
  searchDepthFirst(
      Shape, 0, Seen, [&](Node N, Node) { Reached.set(N); }, [](Node) {});
  return Reached;
}

TEST(Dominators, AgreeWithTheDefinition) {
  for (uint32_t Seed : llvm::seq(500U)) {
    Digraph Shape = toDigraph(randomGraph(Seed));
    Tree Dominators = dominatorTree(Shape);
    std::vector<Node> Live = reversePostorder(Shape);
    for (Node Above : Live) {
      BitVector Reached = reachedAvoiding(Shape, Above);
      for (Node Below : Live)
        ASSERT_EQ(Dominators.encloses(Above, Below), !Reached[Below]) << Seed;
    }
  }
}

TEST(Dominators, PostDominatorsLeaveOutEndlessLoops) {
  Tree After = postDominatorTree(toDigraph(parseGraph("a:bc b:d c:de e:e")));
  EXPECT_EQ(After.parent(0), 3U);
  EXPECT_FALSE(After.contains(4));
}

TEST(Cycles, TellIrreducibleFromNatural) {
  std::vector<std::vector<Node>> Entries;
  forEachCycle(toDigraph(parseGraph("a:b b:cd c:d d:ce e:bf")),
               [&](const Cycle &C) {
                 Entries.push_back(C.Entries);
                 return true;
               });
  EXPECT_EQ(Entries, (std::vector<std::vector<Node>>{{1}, {2, 3}}));
}

TEST(NaturalLoops, Nest) {
  NaturalLoops Loops(toDigraph(parseGraph("a:b b:c c:d d:ce e:bf")));
  EXPECT_EQ(Loops.header(Loops.innermost(3)), 2U);
  EXPECT_EQ(Loops.parent(Loops.innermost(3)), Loops.innermost(4));
  EXPECT_EQ(Loops.height(Loops.innermost(4)), 2U);
  EXPECT_EQ(Loops.innermost(5), NoLoop);
}

} // namespace structurize::test
