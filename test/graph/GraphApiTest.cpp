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
  theDefaultAddsNoRiskyShape();
  weightsDecideWhichPathTestsFlags();
  farJumpsMakeNoLongRowOfBreaks();
  aRefusedPlanCanBePrinted();
  testLanes();
  badGraphsGetACode();
  badPoliciesGetACode();
  // The quick run takes a quarter, as test/support/Effort.h explains.
  const char *IsFull = std::getenv("STRUCTURIZE_FULL_TESTS");
  randomGraphsRunAlike(IsFull && std::strcmp(IsFull, "1") == 0 ? 3000 : 750);
  std::printf("digest %u\n", threadsAgree());
  return Failures != 0;
}
