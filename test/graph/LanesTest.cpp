// Where the graph API puts the blocks whose lanes matter, and when it refuses.

#include "TestGraph.h"

#include <cstring>

namespace {

/// Whether the doubt is an error that names the block, and with a guess the
/// only warning.
bool isInDoubt(TestGraph &Graph, spvs_graph_cause Cause, uint32_t Block) {
  spvs_graph_error Error{};
  Graph.Policy.error = &Error;
  Graph.Policy.options = 0;
  bool IsRefused =
      Graph.status() == SPVS_GRAPH_LANES_IN_DOUBT &&
      Error.cause == uint32_t(Cause) && Error.block == Block &&
      std::string(Error.message).rfind("block " + std::to_string(Block), 0) ==
          0 &&
      std::strlen(Error.message) + 8 < sizeof Error.message;
  Graph.Policy.error = nullptr;
  Graph.Policy.options = SPVS_GRAPH_GUESS_LANES;
  ResultPtr Result = Graph.structurize();
  Graph.Policy.options = 0;
  return IsRefused && Result->warning_count == 1 &&
         Result->warnings[0].cause == uint32_t(Cause) &&
         Result->warnings[0].block == Block;
}

/// How many loops stand around a block, or None if the graph is refused.
uint32_t loopsAround(const TestGraph &Graph, uint32_t Block) {
  ResultPtr Result = Graph.structurize();
  if (!Result)
    return None;
  const spvs_graph_block *First = Result->blocks;
  const spvs_graph_block *At =
      std::find_if(First, First + Result->block_count,
                   [&](const auto &Each) { return Each.code_of == Block; });
  return uint32_t(std::count_if(First, At + 1, [&](const auto &Header) {
    return Header.heads == SPVS_GRAPH_LOOP && First + Header.merge > At;
  }));
}

void lanesThatAreInDoubtAreAnError() {
  TestGraph Cycle({{1, 2}, {2, 3}, {1}, {}});
  Cycle.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(isInDoubt(Cycle, SPVS_GRAPH_IRREDUCIBLE_CYCLE, 2));

  TestGraph Shared({{1}, {1, 2}, {1, 3}, {}});
  Shared.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(isInDoubt(Shared, SPVS_GRAPH_SHARED_HEADER, 2));

  TestGraph Wrong({{1, 2}, {3, 4}, {4}, {4}, {}});
  Wrong.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  Wrong.Blocks[1].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Wrong.Blocks[1].merge = 2;
  EXPECT(isInDoubt(Wrong, SPVS_GRAPH_MERGE_NOT_KEPT, 1));
  std::swap(Wrong.Blocks[3].traits, Wrong.Blocks[2].traits);
  EXPECT(Wrong.status() == SPVS_GRAPH_SUCCESS);

  TestGraph Nest(
      {{1}, {2}, {3}, {4}, {5}, {5, 6}, {4, 7}, {3, 8}, {2, 9}, {1, 10}, {}});
  Nest.Blocks[5].traits = SPVS_GRAPH_CONVERGENT;
  Nest.Policy.max_depth = 4;
  EXPECT(isInDoubt(Nest, SPVS_GRAPH_DISPATCH_LOOP, 5));
}

void evidenceSettlesABreakPath() {
  TestGraph Break({{1}, {2, 4}, {3, 1}, {4}, {}});
  Break.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(isInDoubt(Break, SPVS_GRAPH_BREAK_PATH, 3));
  Break.Policy.rules = SPVS_GRAPH_LOOP_EXITS_INSIDE;
  EXPECT(loopsAround(Break, 3) == 1);
  Break.Policy.rules = SPVS_GRAPH_LOOP_EXITS_AFTER;
  EXPECT(loopsAround(Break, 3) == 0);

  Break.Policy.rules = 0;
  Break.Blocks[1].traits = SPVS_GRAPH_UNIFORM_IN_SUBGROUP;
  EXPECT(isInDoubt(Break, SPVS_GRAPH_BREAK_PATH, 3));
  Break.Blocks[2].traits = SPVS_GRAPH_UNIFORM_IN_WORKGROUP;
  EXPECT(Break.status() == SPVS_GRAPH_SUCCESS);

  Break.Blocks[2].traits = 0;
  Break.Blocks[1].traits = SPVS_GRAPH_HAS_LOOP_MERGE;
  Break.Blocks[1].merge = 4;
  Break.Blocks[1].continue_target = 2;
  EXPECT(loopsAround(Break, 3) == 1);
  EXPECT(Break.structurize()->blocks[1].keeps_merge_of == 1);
}

void eachKindOfOperationHasItsPlace() {
  TestGraph Break({{1}, {2, 4}, {3, 1}, {4}, {}});
  EXPECT(loopsAround(Break, 3) == 1);
  for (uint32_t Need :
       {SPVS_GRAPH_NEEDS_SUBGROUP, SPVS_GRAPH_NEEDS_WORKGROUP}) {
    Break.Blocks[3].traits = Need;
    EXPECT(loopsAround(Break, 3) == 0);
  }

  // Two subgroups may be in different iterations, which only a barrier minds.
  TestGraph Shared({{1}, {1, 2}, {1, 3}, {}});
  Shared.Blocks[1].traits = SPVS_GRAPH_UNIFORM_IN_SUBGROUP;
  Shared.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(loopsAround(Shared, 1) == 1);
  Shared.Blocks[2].traits = SPVS_GRAPH_NEEDS_WORKGROUP;
  EXPECT(loopsAround(Shared, 1) == 2 && loopsAround(Shared, 2) == 1);

  TestGraph Cycle({{1, 2}, {2}, {1, 3}, {}});
  Cycle.Blocks[2].traits = SPVS_GRAPH_NEEDS_WORKGROUP;
  EXPECT(Cycle.status() == SPVS_GRAPH_SUCCESS);
  Cycle.Blocks[2].traits |= SPVS_GRAPH_NEED_IS_CONDITIONAL;
  EXPECT(isInDoubt(Cycle, SPVS_GRAPH_IRREDUCIBLE_CYCLE, 2));

  TestGraph Turns({{1}, {2, 1}, {3}, {}});
  Turns.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(loopsAround(Turns, 2) == 0);
  Turns.Blocks[1].traits = SPVS_GRAPH_CONVERGENT | SPVS_GRAPH_WATERFALL_TEST;
  EXPECT(isInDoubt(Turns, SPVS_GRAPH_WATERFALL, 2));
  Turns.Policy.rules = SPVS_GRAPH_LOOP_EXITS_INSIDE;
  EXPECT(loopsAround(Turns, 2) == 1 && loopsAround(Turns, 3) == 0);

  Turns.Policy.rules = 0;
  Turns.Blocks[2].traits = SPVS_GRAPH_NEEDS_UNIFORM_VALUE;
  Turns.Blocks[2].uniform_source = 1;
  EXPECT(loopsAround(Turns, 2) == 1 && loopsAround(Turns, 3) == 0);
  Turns.Blocks[1].traits = 0;
  Turns.Blocks[2].traits |= SPVS_GRAPH_NEEDS_SUBGROUP;
  EXPECT(isInDoubt(Turns, SPVS_GRAPH_CONFLICTING_NEEDS, 2));
  Turns.Blocks[2].uniform_source = 0;
  EXPECT(loopsAround(Turns, 2) == 0);
  Turns.Blocks[2].uniform_source = 3;
  EXPECT(Turns.status() == SPVS_GRAPH_INVALID_INPUT);
}

void anIndexHoldsNoBarrierInALoop() {
  // The second loop starts with an index from the first, and has a barrier.
  TestGraph Graph({{0, 1}, {2}, {1, 3}, {}});
  Graph.Blocks[1].traits = SPVS_GRAPH_NEEDS_UNIFORM_VALUE;
  Graph.Blocks[2].traits = SPVS_GRAPH_NEEDS_WORKGROUP;
  EXPECT(isInDoubt(Graph, SPVS_GRAPH_CONFLICTING_NEEDS, 2));
  Graph.Policy.rules = SPVS_GRAPH_LOOP_EXITS_INSIDE;
  EXPECT(isInDoubt(Graph, SPVS_GRAPH_CONFLICTING_NEEDS, 2));
  Graph.Policy.rules = SPVS_GRAPH_LOOP_EXITS_AFTER;
  for (uint32_t Kind : {SPVS_GRAPH_NEEDS_WORKGROUP, SPVS_GRAPH_CONVERGENT}) {
    Graph.Blocks[2].traits = Kind;
    EXPECT(loopsAround(Graph, 2) == 1);
  }
}

void theDefaultDepthRisesOnlyForLanes() {
  constexpr uint32_t Loops = 100;
  TargetLists Targets(2 * Loops + 2);
  for (uint32_t Header = 0; Header <= Loops; ++Header)
    Targets[Header] = {Header + 1};
  for (uint32_t Latch = Loops + 1; Latch <= 2 * Loops; ++Latch)
    Targets[Latch] = {2 * Loops + 1 - Latch, Latch + 1};
  TestGraph Nest(Targets);
  EXPECT(loopsAround(Nest, Loops) <= 64);
  Nest.Blocks[Loops].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(loopsAround(Nest, Loops) == Loops);
}

void lanesWithDifferentSelectorsMeetAfterTheSwitch() {
  TestGraph Graph({{1, 1, 2, 3}, {4}, {4}, {4}, {}});
  auto IsInSwitch = [&](uint32_t Block) {
    Graph.Blocks[Block].traits = SPVS_GRAPH_CONVERGENT;
    ResultPtr Result = Graph.structurize();
    Graph.Blocks[Block].traits = 0;
    return std::any_of(Result->blocks, Result->blocks + Result->blocks->merge,
                       [&](const auto &Each) { return Each.code_of == Block; });
  };
  EXPECT(!IsInSwitch(1) && IsInSwitch(2) && !IsInSwitch(3));

  // for (;; d) { switch (c) { case 0: case 1: e; continue; } break; }
  TestGraph Loop({{1}, {2}, {4, 4, 6}, {1}, {3}, {}, {5}});
  Loop.Blocks[1].traits = SPVS_GRAPH_HAS_LOOP_MERGE;
  Loop.Blocks[1].merge = 5;
  Loop.Blocks[1].continue_target = 3;
  Loop.Blocks[2].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Loop.Blocks[2].merge = 6;
  Loop.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(hasTree(Loop, "a loop{b c switch(c)0:1:{e f0=2 break}{f0=1 break} "
                       "if(f0==1){g break} d} f leave"));
}

} // namespace

void testLanes() {
  lanesThatAreInDoubtAreAnError();
  evidenceSettlesABreakPath();
  eachKindOfOperationHasItsPlace();
  anIndexHoldsNoBarrierInALoop();
  theDefaultDepthRisesOnlyForLanes();
  lanesWithDifferentSelectorsMeetAfterTheSwitch();
}
