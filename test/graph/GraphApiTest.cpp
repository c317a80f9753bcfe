// The graph API, as a client sees it.

#include "TestGraph.h"

#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace {

/// A random graph with random traits and policy. Most of its merges are wrong.
TestGraph randomInput(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return uint32_t(Random() % Below); };
  uint32_t Size = 1 + Pick(Seed % 10 == 0 ? 200 : 20);
  TargetLists Targets(Size);
  for (uint32_t From = 0; From < Size; ++From)
    for (uint32_t Left = Pick(8) == 0 ? Pick(6) : 1 + Pick(2); Left; --Left)
      Targets[From].push_back(Pick(6) < Seed % 3
                                  ? Pick(Size)
                                  : std::min(Size - 1, From + 1 + Pick(4)));
  TestGraph Graph(Targets);
  for (spvs_graph_input_block &Block : Graph.Blocks) {
    if (Seed % 2 == 0 && Pick(4) == 0)
      Block.traits = Pick(12);
    if (Seed % 4 == 0 && Pick(3) == 0) {
      Block.traits |= SPVS_GRAPH_NEEDS_SUBGROUP << Pick(7);
      if ((Block.traits & SPVS_GRAPH_NEED_IS_CONDITIONAL) != 0)
        Block.traits |= SPVS_GRAPH_NEEDS_WORKGROUP;
    }
    if (Block.successor_count == 2 && Pick(8) == 0)
      Block.traits |= SPVS_GRAPH_HAS_WEIGHTS;
    Block.merge = Pick(8) == 0 ? None : Pick(Size);
    Block.continue_target = Pick(8) == 0 ? None : Pick(Size);
    Block.size = Pick(9);
    Block.weights[Pick(2)] = Pick(2) == 0 ? Pick(9) : UINT32_MAX;
  }
  // The only predecessor of a block dominates it.
  std::vector<uint32_t> Predecessors(Size);
  for (uint32_t From = 0; From < Size; ++From)
    for (uint32_t To : Targets[From])
      Graph.Blocks[To].uniform_source =
          ++Predecessors[To] == 1 && To != 0 ? From : To;
  // Each rule is in a quarter of the policies.
  constexpr uint32_t AllRules = 2 * SPVS_GRAPH_PORTABLE - 1;
  uint32_t Rules = Seed % 5 == 0 ? 0 : Pick(AllRules + 1);
  Rules &= Pick(AllRules + 1);
  if ((Rules & SPVS_GRAPH_LOOP_EXITS_AFTER) != 0)
    Rules &= ~SPVS_GRAPH_LOOP_EXITS_INSIDE;
  if (Seed % 7 < 2 || (Rules & SPVS_GRAPH_ALLOW_RISKY_SHAPES) != 0)
    Rules = (Rules & ~SPVS_GRAPH_PORTABLE) | SPVS_GRAPH_ALLOW_RISKY_SHAPES;
  Graph.Policy.rules = Rules;
  Graph.Policy.options = SPVS_GRAPH_GUESS_LANES | SPVS_GRAPH_VERIFY |
                         (Pick(3) == 0 ? SPVS_GRAPH_BUILD_TREE : 0);
  Graph.Policy.max_depth = Pick(4) == 0 ? 4 + Pick(4) : 0;
  Graph.Policy.max_cases = Pick(4) == 0 ? 2 : 0;
  return Graph;
}

/// A hash of the blocks and the warnings, from which all else follows.
uint32_t digestOf(const spvs_graph_result &Result) {
  uint32_t Digest = Result.flag_count;
  auto Add = [&](std::initializer_list<uint32_t> Numbers) {
    for (uint32_t Number : Numbers)
      Digest = (Digest ^ Number) * 16777619;
  };
  std::for_each_n(Result.blocks, Result.block_count, [&](const auto &Block) {
    Add({Block.code_of, Block.terminator, Block.branch_of, Block.flag,
         Block.heads, Block.merge, Block.continue_target, Block.keeps_merge_of,
         Block.assignment_count});
    std::for_each_n(Block.cases, Block.case_count,
                    [&](const auto &Case) { Add({Case.value}); });
    std::for_each_n(Block.edges, Block.edge_count, [&](const auto &Out) {
      Add({Out.to, Out.value});
      std::for_each_n(Out.settings, Out.setting_count,
                      [&](const auto &Set) { Add({Set.flag, Set.value}); });
    });
  });
  std::for_each_n(
      Result.warnings, Result.warning_count,
      [&](const auto &Warning) { Add({Warning.cause, Warning.block}); });
  return Digest;
}

void randomGraphsRunAlike(uint32_t Count) {
  for (uint32_t Seed = 0; Seed < Count; ++Seed) {
    TestGraph Graph = randomInput(Seed);
    spvs_graph_error Error{};
    Graph.Policy.error = &Error;
    ResultPtr Result = Graph.structurize();
    std::mt19937 Random(Seed);
    bool IsRight =
        EXPECT(Result != nullptr) && hasPromisedShape(Graph, *Result);
    for (int Run = 0; IsRight && Run < 5; ++Run)
      IsRight = blocksRunAlike(Graph, *Result, SetsFlags::OnEdges, Random) &&
                blocksRunAlike(Graph, *Result, SetsFlags::InBlocks, Random) &&
                (!Result->tree || treeRunsAlike(Graph, *Result, Random));
    if (!IsRight) {
      std::printf("seed %u %s\n", Seed, Error.message);
      return;
    }
  }
}

/// Checks that concurrent calls give the same results as a single thread.
/// Returns the digest of those, so that run.sh can compare builds.
uint32_t threadsAgree() {
  auto Digest = [] {
    uint32_t Sum = 0;
    for (uint32_t Seed = 0; Seed < 200; ++Seed)
      Sum += digestOf(*randomInput(Seed).structurize());
    return Sum;
  };
  uint32_t Alone = Digest();
  std::vector<std::thread> Threads(4);
  for (std::thread &Thread : Threads)
    Thread = std::thread([&] { EXPECT(Digest() == Alone); });
  for (std::thread &Thread : Threads)
    Thread.join();
  return Alone;
}

void aWhileLoopNeedsNoFlag() {
  ResultPtr Result = TestGraph({{1}, {2, 3}, {1}, {}}).structurize();
  if (!EXPECT(Result->block_count == 4))
    return;
  const spvs_graph_block &Header = Result->blocks[1];
  EXPECT(Result->flag_count == 0 && Result->warning_count == 0);
  EXPECT(Header.code_of == 1 && Header.heads == SPVS_GRAPH_LOOP);
  EXPECT(Header.continue_target == 2 && Header.merge == 3);
  EXPECT(Header.terminator == SPVS_GRAPH_BRANCH && Header.edges[1].to == 3);
}

/// docs/graph.md promises this to targets without an early return.
void theOneLastBlockStandsInNoConstruct() {
  for (uint32_t Seed = 1; Seed < 2000; Seed += 2) {
    TargetLists Targets = randomInput(Seed).Targets;
    for (uint32_t From = 0; From < Targets.size(); ++From)
      Targets[From].push_back(From + 1);
    Targets.emplace_back();
    TestGraph Graph(Targets);
    constexpr uint32_t Shapes[] = {0, SPVS_GRAPH_NO_EARLY_EXIT,
                                   SPVS_GRAPH_NO_SWITCH |
                                       SPVS_GRAPH_NO_CONTINUE};
    Graph.Policy.rules = Shapes[Seed / 6 % 3] | SPVS_GRAPH_LOOP_EXITS_AFTER;
    ResultPtr Result = Graph.structurize();
    EXPECT(Result->blocks[Result->block_count - 1].terminator ==
           SPVS_GRAPH_LEAVE);
  }
}

void aSwitchWithOneTargetStaysOnlyForItsMerge() {
  TestGraph Graph({{1, 1, 1}, {2, 3}, {3}, {}});
  EXPECT(Graph.structurize()->blocks[0].terminator == SPVS_GRAPH_JUMP);
  Graph.Blocks[0].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Graph.Blocks[0].merge = 3;
  EXPECT(Graph.structurize()->blocks[0].heads == SPVS_GRAPH_SWITCH);
  Graph.Policy.rules = SPVS_GRAPH_NO_ONE_CASE_SWITCH;
  EXPECT(Graph.structurize()->blocks[0].heads == SPVS_GRAPH_PLAIN);
}

/// Writes a tree with a letter for each block, such as "a if(a){b}c leave".
std::string textOf(const spvs_graph_statement *S) {
  std::string Text;
  for (; S; S = S->next) {
    std::string Subject = S->block != None
                              ? std::string(1, char('a' + S->block))
                              : "f" + std::to_string(S->flag);
    std::string Value = std::to_string(S->value);
    switch (static_cast<spvs_graph_statement_kind>(S->kind)) {
    case SPVS_GRAPH_STMT_CODE:
      Text += Subject;
      break;
    case SPVS_GRAPH_STMT_ASSIGN:
      Text += Subject + "=";
      Text += Value;
      break;
    case SPVS_GRAPH_STMT_IF:
      Text += "if(" + Subject + (S->negated ? "!=" : "==");
      Text += Value + "){" + textOf(S->body) + "}";
      if (S->otherwise)
        Text += "else{" + textOf(S->otherwise) + "}";
      break;
    case SPVS_GRAPH_STMT_LOOP:
      Text += "loop{" + textOf(S->body) + "}";
      break;
    case SPVS_GRAPH_STMT_SWITCH:
      Text += "switch(" + Subject + ")";
      std::for_each_n(S->cases, S->case_count, [&](const auto &Case) {
        std::for_each_n(Case.values, Case.value_count,
                        [&](uint32_t V) { Text += std::to_string(V) + ":"; });
        Text += "{" + textOf(Case.body) + "}";
      });
      break;
    case SPVS_GRAPH_STMT_BREAK:
      Text += "break";
      break;
    case SPVS_GRAPH_STMT_CONTINUE:
      Text += "continue";
      break;
    case SPVS_GRAPH_STMT_LEAVE:
      Text += "leave";
      break;
    }
    Text += S->next ? " " : "";
  }
  return Text;
}

bool hasTree(TestGraph &Graph, const std::string &Expected,
             uint32_t Rules = 0) {
  Graph.Policy.rules = Rules;
  Graph.Policy.options = SPVS_GRAPH_BUILD_TREE;
  ResultPtr Result = Graph.structurize();
  std::string Actual = Result ? textOf(Result->tree) : "a failure";
  if (Actual != Expected)
    std::printf("the tree is: %s\n", Actual.c_str());
  return Actual == Expected;
}

void treesReadAsSourceCode() {
  TestGraph While({{1}, {2, 3}, {1}, {}});
  EXPECT(While.structurize()->tree == nullptr);
  EXPECT(hasTree(While, "a loop{b if(b!=0){break} c} d leave"));

  TestGraph Guards({{1, 3}, {2, 3}, {3}, {}});
  EXPECT(hasTree(Guards, "a if(a==0){b if(b==0){c}} d leave"));

  TestGraph Skips({{1}, {2, 4}, {1, 3}, {1}, {}});
  EXPECT(hasTree(Skips,
                 "a loop{b if(b!=0){break} c if(c==0){continue} d} e leave"));
  EXPECT(hasTree(Skips, "a loop{b if(b!=0){break} c if(c!=0){d}} e leave",
                 SPVS_GRAPH_NO_CONTINUE));

  TestGraph Switch({{1, 2, 3, 1, 3}, {3}, {3}, {}});
  EXPECT(hasTree(Switch, "a switch(a)0:3:{b break}1:{c break}{break} d leave"));
  EXPECT(hasTree(Switch,
                 "a if(a==0){f0=1}else{f0=3} if(a==1){f0=2} if(a==3){f0=1} "
                 "if(f0==1){b f0=3} if(f0==2){c} d leave",
                 SPVS_GRAPH_NO_SWITCH | SPVS_GRAPH_NO_RUN_ONCE_LOOP));
}

void casesAreListedInTheOrderOfTheirFallthrough() {
  // Case 3 falls into case 1, and the last label leads where the default does.
  TestGraph Graph({{1, 2, 3, 1, 4, 4}, {4}, {4}, {1}, {}});
  Graph.Blocks[0].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Graph.Blocks[0].merge = 4;
  ResultPtr Result = Graph.structurize();
  std::string Order;
  std::for_each_n(
      Result->blocks[0].cases, Result->blocks[0].case_count,
      [&](const auto &Case) { Order += std::to_string(Case.value); });
  EXPECT(Result->flag_count == 0 && Order == "1203");
  Graph.Policy.rules = SPVS_GRAPH_PORTABLE;
  EXPECT(Graph.structurize()->blocks[0].case_count == 4 &&
         Graph.structurize()->block_count > Result->block_count);
}

/// Neither a conditional back edge nor a fallthrough can have a block for its
/// settings. Here such edges enter two different irreducible cycles.
void edgesThatCannotBeSplitSetSeparateFlags() {
  for (const TargetLists &Targets :
       {TargetLists{{1, 2}, {2, 3}, {1, 4}, {4}, {3, 5}, {}},
        TargetLists{{1, 2, 4, 6}, {3}, {3, 5}, {2}, {5}, {4, 6}, {}}}) {
    TestGraph Graph(Targets);
    Graph.Policy.rules = SPVS_GRAPH_ALLOW_RISKY_SHAPES;
    ResultPtr Result = Graph.structurize();
    EXPECT(Result->flag_count == 2);
    for (uint32_t Seed = 0; Seed < 50; ++Seed) {
      std::mt19937 Random(Seed);
      EXPECT(blocksRunAlike(Graph, *Result, SetsFlags::InBlocks, Random));
    }
  }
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

void theDefaultAddsNoRiskyShape() {
  TestGraph Graph({{1, 2, 3, 4}, {2}, {3}, {4}, {}});
  auto FallsThrough = [&] {
    ResultPtr Result = Graph.structurize();
    return std::any_of(Result->blocks + 1, Result->blocks + Result->block_count,
                       [&](const spvs_graph_block &Block) {
                         return Block.code_of == 1 &&
                                Result->blocks[Block.edges[0].to].code_of ==
                                    2 &&
                                Block.edges[0].to < Result->blocks[0].merge;
                       });
  };
  EXPECT(!FallsThrough());
  Graph.Policy.rules = SPVS_GRAPH_ALLOW_RISKY_SHAPES;
  EXPECT(FallsThrough());
}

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

void weightsDecideWhichPathTestsFlags() {
  // Either block of this cycle can be the one that is reached without a test.
  auto TreeWith = [](uint32_t Repeating) {
    TestGraph Graph({{1, 2}, {2, 3}, {1, 3}, {}});
    for (uint32_t Block : {1, 2}) {
      Graph.Blocks[Block].traits = SPVS_GRAPH_HAS_WEIGHTS;
      Graph.Blocks[Block].weights[Block == Repeating ? 0 : 1] = 100;
      Graph.Blocks[Block].weights[Block == Repeating ? 1 : 0] = 1;
    }
    Graph.Policy.options = SPVS_GRAPH_BUILD_TREE;
    return textOf(Graph.structurize()->tree);
  };
  auto RunsInto = [](const std::string &Tree, const char *From,
                     const char *To) {
    return Tree.find(From) < Tree.find(To) &&
           Tree.find(To) != std::string::npos;
  };
  EXPECT(RunsInto(TreeWith(1), "b if", "c if"));
  EXPECT(RunsInto(TreeWith(2), "c if", "b if"));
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

/// How deep a list of ifs and loops nests in Mesa, which puts all that follows
/// an early break or continue into an else.
unsigned impliedDepthOf(const spvs_graph_statement *S, bool &Exits) {
  unsigned Level = 0, Deepest = 0;
  for (; S; S = S->next) {
    bool InnerExits = false;
    if (S->body)
      Deepest =
          std::max({Deepest, Level + 1 + impliedDepthOf(S->body, InnerExits),
                    Level + 1 + impliedDepthOf(S->otherwise, InnerExits)});
    if (S->kind == SPVS_GRAPH_STMT_BREAK ||
        S->kind == SPVS_GRAPH_STMT_CONTINUE ||
        (InnerExits && S->kind != SPVS_GRAPH_STMT_LOOP)) {
      Exits = true;
      ++Level;
    }
  }
  return Deepest;
}

/// lavapipe computes wrong values past 80 such levels. In these graphs each
/// block may jump to any later one, so many could break from one added loop.
void farJumpsMakeNoLongRowOfBreaks() {
  for (uint32_t Seed = 0; Seed < 16; ++Seed) {
    std::mt19937 Random(Seed / 2);
    uint32_t Last = Seed % 2 == 0 ? 600 : 2000;
    TargetLists Targets(Last + 1);
    for (uint32_t From = 0; From + 1 < Last; ++From)
      Targets[From] = {From + 1,
                       From + 2 + uint32_t(Random() % (Last - From - 1))};
    Targets[Last - 1] = {Last};
    TestGraph Graph(Targets);
    Graph.Policy.options = SPVS_GRAPH_BUILD_TREE;
    bool Exits = false;
    EXPECT(impliedDepthOf(Graph.structurize()->tree, Exits) < 72);
  }
}

void aRefusedPlanCanBePrinted() {
  TestGraph Graph({{1}, {2, 4}, {3, 1}, {4}, {}});
  Graph.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  std::string Text;
  Graph.Policy.max_depth = 9;
  Graph.Policy.user_data = &Text;
  Graph.Policy.print = [](const char *Printed, void *Into) {
    *static_cast<std::string *>(Into) += Printed;
  };
  EXPECT(Graph.status() == SPVS_GRAPH_LANES_IN_DOUBT);
  for (const char *Part : {"; max_depth 9\nb0: b1\n", "\nb3: b4; traits 1\n",
                           "\n1: b1; loop to", "b3 is on a break path"})
    EXPECT(Text.find(Part) != std::string::npos);
}

void badGraphsGetACode() {
  EXPECT(TestGraph({}).status() == SPVS_GRAPH_INVALID_INPUT);
  TestGraph Astray({{1}, {2}});
  spvs_graph_error Error{};
  Astray.Policy.error = &Error;
  EXPECT(Astray.status() == SPVS_GRAPH_INVALID_INPUT);
  EXPECT(Error.block == 1 && Error.cause == None);
  EXPECT(std::strcmp(Error.message,
                     "block 1 has a successor that is out of range") == 0);
  EXPECT(TestGraph({{0, None}}).status() == SPVS_GRAPH_INVALID_INPUT);
  auto StatusWith = [](spvs_graph_input_block Only) {
    TestGraph Graph(TargetLists(1));
    Graph.Blocks[0] = Only;
    return Graph.status();
  };
  constexpr uint32_t Selection = SPVS_GRAPH_HAS_SELECTION_MERGE;
  constexpr uint32_t Loop = SPVS_GRAPH_HAS_LOOP_MERGE;
  EXPECT(StatusWith({nullptr, 0, 0, 7, 7}) == SPVS_GRAPH_SUCCESS);
  for (spvs_graph_input_block Bad :
       {spvs_graph_input_block{nullptr, 1},
        {nullptr, 0, 2 * SPVS_GRAPH_HAS_WEIGHTS},
        {nullptr, 0, SPVS_GRAPH_HAS_WEIGHTS},
        {nullptr, 0, SPVS_GRAPH_NEED_IS_CONDITIONAL},
        {nullptr, 0, SPVS_GRAPH_NEEDS_UNIFORM_VALUE, 0, 0, 0, {}, 1},
        {nullptr, 0, Selection | Loop},
        {nullptr, 0, Selection, 1},
        {nullptr, 0, Loop, 0, 1}})
    EXPECT(StatusWith(Bad) == SPVS_GRAPH_INVALID_INPUT);
  spvs_graph_input_block Sound{};
  EXPECT(spvs_graph_structurize(&Sound, 1, nullptr, nullptr) ==
         SPVS_GRAPH_INVALID_INPUT);

  TestGraph Many{TargetLists(SPVS_GRAPH_MAX_BLOCKS + 1)};
  EXPECT(Many.status() == SPVS_GRAPH_TOO_LARGE);
  Many.Blocks.pop_back();
  EXPECT(Many.status() == SPVS_GRAPH_SUCCESS);
  EXPECT(
      TestGraph({std::vector<uint32_t>(SPVS_GRAPH_MAX_EDGES + 1)}).status() ==
      SPVS_GRAPH_TOO_LARGE);
}

void badPoliciesGetACode() {
  TestGraph Graph({{1}, {2, 4}, {2, 3}, {1}, {}});
  constexpr uint32_t Version = SPVS_GRAPH_API_VERSION;
  for (spvs_graph_policy Bad :
       {spvs_graph_policy{Version - 1},
        {Version + 1},
        {Version, 2 * SPVS_GRAPH_PORTABLE},
        {Version, SPVS_GRAPH_PORTABLE | SPVS_GRAPH_ALLOW_RISKY_SHAPES},
        {Version, SPVS_GRAPH_LOOP_EXITS_INSIDE | SPVS_GRAPH_LOOP_EXITS_AFTER},
        {Version, SPVS_GRAPH_BUILD_TREE},
        {Version, 0, 0, 0, SPVS_GRAPH_NO_FALLTHROUGH},
        {Version, 0, 1024},
        {Version, 0, 0, 1}}) {
    Graph.Policy = Bad;
    EXPECT(Graph.status() == SPVS_GRAPH_INVALID_OPTIONS);
  }
  Graph.Policy = {Version, 0, 1};
  EXPECT(Graph.status() == SPVS_GRAPH_TOO_DEEP);
}

} // namespace

int main() {
  EXPECT(spvs_graph_api_version() == SPVS_GRAPH_API_VERSION);
  EXPECT(std::strchr(spvs_graph_version(), '.') != nullptr);
  aWhileLoopNeedsNoFlag();
  theOneLastBlockStandsInNoConstruct();
  aSwitchWithOneTargetStaysOnlyForItsMerge();
  treesReadAsSourceCode();
  casesAreListedInTheOrderOfTheirFallthrough();
  edgesThatCannotBeSplitSetSeparateFlags();
  lanesWithDifferentSelectorsMeetAfterTheSwitch();
  theDefaultAddsNoRiskyShape();
  lanesThatAreInDoubtAreAnError();
  evidenceSettlesABreakPath();
  eachKindOfOperationHasItsPlace();
  anIndexHoldsNoBarrierInALoop();
  weightsDecideWhichPathTestsFlags();
  theDefaultDepthRisesOnlyForLanes();
  farJumpsMakeNoLongRowOfBreaks();
  aRefusedPlanCanBePrinted();
  badGraphsGetACode();
  badPoliciesGetACode();
  // The quick run takes a quarter, as test/support/Effort.h explains.
  const char *IsFull = std::getenv("STRUCTURIZE_FULL_TESTS");
  randomGraphsRunAlike(IsFull && std::strcmp(IsFull, "1") == 0 ? 3000 : 750);
  std::printf("digest %u\n", threadsAgree());
  return Failures != 0;
}
