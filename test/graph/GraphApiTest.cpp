// The graph API, as a client sees it. It needs no test framework, so that it
// can be built wherever the library is.

#include <spirv-structurize/graph.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>
#include <thread>
#include <vector>

namespace {

std::atomic<int> Failures;

bool expect(bool Holds, const char *Text, int Line) {
  if (!Holds && ++Failures < 20)
    std::printf("line %d: %s\n", Line, Text);
  return Holds;
}
#define EXPECT(Condition) expect(Condition, #Condition, __LINE__)

constexpr uint32_t None = SPVS_GRAPH_NONE;
using TargetLists = std::vector<std::vector<uint32_t>>;
using ResultPtr =
    std::unique_ptr<spvs_graph_result, void (*)(spvs_graph_result *)>;

struct TestGraph {
  explicit TestGraph(TargetLists Lists) : Targets(std::move(Lists)) {
    for (const std::vector<uint32_t> &List : Targets)
      Blocks.push_back({List.data(), static_cast<uint32_t>(List.size())});
  }

  spvs_graph_status status() const {
    spvs_graph_result Unset{};
    spvs_graph_result *Result = &Unset;
    spvs_graph_status Status =
        spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Result);
    EXPECT((Result != nullptr) == (Status == SPVS_GRAPH_SUCCESS));
    spvs_graph_free(Result);
    return Status;
  }

  ResultPtr structurize() const {
    spvs_graph_result *Result = nullptr;
    spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Result);
    return {Result, spvs_graph_free};
  }

  TargetLists Targets;
  std::vector<spvs_graph_input_block> Blocks;
  spvs_graph_policy Policy = SPVS_GRAPH_POLICY_INIT;
};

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
    Block.merge = Pick(8) == 0 ? None : Pick(Size);
    Block.continue_target = Pick(8) == 0 ? None : Pick(Size);
    Block.size = Pick(9);
  }
  Graph.Policy.rules = Seed % 5 == 0 ? 0 : Pick(256);
  Graph.Policy.max_depth = Pick(4) == 0 ? 4 + Pick(4) : 0;
  Graph.Policy.max_cases = Pick(4) == 0 ? 2 : 0;
  return Graph;
}

const spvs_graph_edge *edgeFor(const spvs_graph_block &Test, uint32_t Value) {
  return std::find_if(
      Test.edges, Test.edges + Test.edge_count - 1,
      [&](const spvs_graph_edge &Edge) { return Edge.value == Value; });
}

/// Runs the result beside the input, with the same random choices, and checks
/// that both run the same blocks in the same order.
bool runsAlike(const TestGraph &Graph, const spvs_graph_result &Result,
               std::mt19937 &Random) {
  std::vector<uint32_t> Flags(Result.flag_count, None);
  uint32_t ExpectedBlock = 0, Current = None, Position = 0,
           BlocksWithoutCode = 0;
  for (unsigned Step = 0; Step < 400; ++Step) {
    const spvs_graph_block &Block = Result.blocks[Position];
    if (Block.code_of != None) {
      if (!EXPECT(Block.code_of == ExpectedBlock))
        return false;
      Current = ExpectedBlock;
      // A branch with one target may have become a jump.
      const std::vector<uint32_t> &Next = Graph.Targets[Current];
      bool Jumps = !Next.empty() &&
                   std::equal(Next.begin() + 1, Next.end(), Next.begin());
      ExpectedBlock = Jumps ? Next[0] : None;
      BlocksWithoutCode = 0;
    }
    if (!EXPECT(Block.terminator != SPVS_GRAPH_UNREACHABLE) ||
        !EXPECT(++BlocksWithoutCode <= Result.block_count))
      return false;
    if (Block.terminator == SPVS_GRAPH_LEAVE)
      return EXPECT(Block.branch_of == Current &&
                    Graph.Targets[Current].empty());
    const spvs_graph_edge *Taken = Block.edges;
    if (Block.terminator == SPVS_GRAPH_BRANCH) {
      if (!EXPECT(Block.branch_of == Current &&
                  Block.edge_count == Graph.Targets[Current].size()))
        return false;
      size_t Number = Random() % Block.edge_count;
      Taken += Number;
      ExpectedBlock = Graph.Targets[Current][Number];
    } else if (Block.terminator == SPVS_GRAPH_TEST) {
      if (!EXPECT(Flags.at(Block.flag) != None))
        return false;
      Taken = edgeFor(Block, Flags[Block.flag]);
    }
    for (uint32_t Number = 0; Number < Taken->setting_count; ++Number)
      Flags.at(Taken->settings[Number].flag) = Taken->settings[Number].value;
    Position = Taken->to;
  }
  return true;
}

/// A hash of all that a client can read from the result.
uint32_t digestOf(const spvs_graph_result &Result) {
  uint32_t Digest = Result.flag_count;
  auto Add = [&](std::initializer_list<uint32_t> Numbers) {
    for (uint32_t Number : Numbers)
      Digest = (Digest ^ Number) * 16777619;
  };
  std::for_each_n(Result.blocks, Result.block_count, [&](const auto &Block) {
    Add({Block.code_of, Block.terminator, Block.branch_of, Block.flag,
         Block.heads, Block.merge, Block.continue_target,
         Block.keeps_merge_of});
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

void randomGraphsRunAlike() {
  for (uint32_t Seed = 0; Seed < 3000; ++Seed) {
    TestGraph Graph = randomInput(Seed);
    ResultPtr Result = Graph.structurize();
    std::mt19937 Random(Seed);
    for (int Run = 0; Run < 10; ++Run)
      if (!EXPECT(Result != nullptr) || !runsAlike(Graph, *Result, Random)) {
        std::printf("seed %u\n", Seed);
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
    Graph.Policy.rules = SPVS_GRAPH_NO_EARLY_EXIT | SPVS_GRAPH_LOOP_EXITS_AFTER;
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

bool warnsOnly(const TestGraph &Graph, spvs_graph_cause Cause, uint32_t Block) {
  ResultPtr Result = Graph.structurize();
  return Result->warning_count == 1 &&
         Result->warnings[0].cause == uint32_t(Cause) &&
         Result->warnings[0].block == Block;
}

void lanesThatAreInDoubtGetAWarning() {
  TestGraph Cycle({{1, 2}, {2, 3}, {1}, {}});
  Cycle.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(warnsOnly(Cycle, SPVS_GRAPH_IRREDUCIBLE_CYCLE, 2));

  TestGraph Break({{1}, {2, 4}, {3, 1}, {4}, {}});
  Break.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(warnsOnly(Break, SPVS_GRAPH_BREAK_PATH, 3));
  Break.Blocks[1].traits = SPVS_GRAPH_HAS_LOOP_MERGE;
  Break.Blocks[1].merge = 4;
  Break.Blocks[1].continue_target = 2;
  EXPECT(Break.structurize()->warning_count == 0);
  EXPECT(Break.structurize()->blocks[1].keeps_merge_of == 1);

  TestGraph Shared({{1}, {1, 2}, {1, 3}, {}});
  Shared.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(warnsOnly(Shared, SPVS_GRAPH_SHARED_HEADER, 2));

  TestGraph Wrong({{1, 2}, {3, 4}, {4}, {4}, {}});
  Wrong.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  Wrong.Blocks[1].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Wrong.Blocks[1].merge = 2;
  EXPECT(warnsOnly(Wrong, SPVS_GRAPH_MERGE_NOT_KEPT, 1));
}

void badGraphsGetACode() {
  EXPECT(TestGraph({}).status() == SPVS_GRAPH_INVALID_INPUT);
  EXPECT(TestGraph({{1}, {2}}).status() == SPVS_GRAPH_INVALID_INPUT);
  EXPECT(TestGraph({{0, None}}).status() == SPVS_GRAPH_INVALID_INPUT);
  auto StatusWith = [](spvs_graph_input_block Only) {
    TestGraph Graph(TargetLists(1));
    Graph.Blocks[0] = Only;
    return Graph.status();
  };
  constexpr uint32_t Selection = SPVS_GRAPH_HAS_SELECTION_MERGE;
  constexpr uint32_t Loop = SPVS_GRAPH_HAS_LOOP_MERGE;
  EXPECT(StatusWith({nullptr, 0, 0, 7, 7}) == SPVS_GRAPH_SUCCESS);
  for (spvs_graph_input_block Bad : {spvs_graph_input_block{nullptr, 1},
                                     {nullptr, 0, 16},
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
  for (spvs_graph_policy Bad : {spvs_graph_policy{Version - 1},
                                {Version + 1},
                                {Version, 256},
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
  lanesThatAreInDoubtGetAWarning();
  badGraphsGetACode();
  badPoliciesGetACode();
  randomGraphsRunAlike();
  std::printf("digest %u\n", threadsAgree());
  return Failures != 0;
}
