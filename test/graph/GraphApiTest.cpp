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
using Successors = std::vector<std::vector<uint32_t>>;
using Outcome =
    std::unique_ptr<spvs_graph_result, void (*)(spvs_graph_result *)>;

struct Input {
  explicit Input(Successors Given) : Targets(std::move(Given)) {
    for (const std::vector<uint32_t> &Own : Targets)
      Blocks.push_back({Own.data(), static_cast<uint32_t>(Own.size())});
  }

  spvs_graph_status status() const {
    spvs_graph_result Unset{};
    spvs_graph_result *Made = &Unset;
    spvs_graph_status Status =
        spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Made);
    EXPECT((Made != nullptr) == (Status == SPVS_GRAPH_SUCCESS));
    spvs_graph_free(Made);
    return Status;
  }

  Outcome structurize() const {
    spvs_graph_result *Made = nullptr;
    spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Made);
    return {Made, spvs_graph_free};
  }

  Successors Targets;
  std::vector<spvs_graph_input_block> Blocks;
  spvs_graph_policy Policy = SPVS_GRAPH_POLICY_INIT;
};

/// Any graph, traits and policy. Most of the merges are wrong.
Input randomInput(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return uint32_t(Random() % Below); };
  uint32_t Size = 1 + Pick(Seed % 10 == 0 ? 200 : 20);
  Successors Targets(Size);
  for (uint32_t From = 0; From < Size; ++From)
    for (uint32_t Left = Pick(8) == 0 ? Pick(6) : 1 + Pick(2); Left; --Left)
      Targets[From].push_back(Pick(6) < Seed % 3
                                  ? Pick(Size)
                                  : std::min(Size - 1, From + 1 + Pick(4)));
  Input Made(Targets);
  for (spvs_graph_input_block &Own : Made.Blocks) {
    if (Seed % 2 == 0 && Pick(4) == 0)
      Own.traits = Pick(12);
    Own.merge = Pick(8) == 0 ? None : Pick(Size);
    Own.continue_target = Pick(8) == 0 ? None : Pick(Size);
    Own.size = Pick(9);
  }
  Made.Policy.rules = Seed % 5 == 0 ? 0 : Pick(256);
  Made.Policy.max_depth = Pick(4) == 0 ? 4 + Pick(4) : 0;
  Made.Policy.max_cases = Pick(4) == 0 ? 2 : 0;
  return Made;
}

const spvs_graph_edge *edgeFor(const spvs_graph_block &Test, uint32_t Value) {
  return std::find_if(
      Test.edges, Test.edges + Test.edge_count - 1,
      [&](const spvs_graph_edge &Own) { return Own.value == Value; });
}

/// Runs the result beside the input, with the same random choices.
bool runsAlike(const Input &Given, const spvs_graph_result &Made,
               std::mt19937 &Random) {
  std::vector<uint32_t> Flags(Made.flag_count, None);
  uint32_t Wanted = 0, Current = None, At = 0, Idle = 0;
  for (unsigned Step = 0; Step < 400; ++Step) {
    const spvs_graph_block &Own = Made.blocks[At];
    if (Own.code_of != None) {
      if (!EXPECT(Own.code_of == Wanted))
        return false;
      Current = Wanted;
      // A branch with one target may have become a jump.
      const std::vector<uint32_t> &Next = Given.Targets[Current];
      bool Jumps = !Next.empty() &&
                   std::equal(Next.begin() + 1, Next.end(), Next.begin());
      Wanted = Jumps ? Next[0] : None;
      Idle = 0;
    }
    if (!EXPECT(Own.terminator != SPVS_GRAPH_UNREACHABLE) ||
        !EXPECT(++Idle <= Made.block_count))
      return false;
    if (Own.terminator == SPVS_GRAPH_LEAVE)
      return EXPECT(Own.branch_of == Current && Given.Targets[Current].empty());
    const spvs_graph_edge *Taken = Own.edges;
    if (Own.terminator == SPVS_GRAPH_BRANCH) {
      if (!EXPECT(Own.branch_of == Current &&
                  Own.edge_count == Given.Targets[Current].size()))
        return false;
      size_t Number = Random() % Own.edge_count;
      Taken += Number;
      Wanted = Given.Targets[Current][Number];
    } else if (Own.terminator == SPVS_GRAPH_TEST) {
      if (!EXPECT(Flags.at(Own.flag) != None))
        return false;
      Taken = edgeFor(Own, Flags[Own.flag]);
    }
    for (uint32_t Number = 0; Number < Taken->setting_count; ++Number)
      Flags.at(Taken->settings[Number].flag) = Taken->settings[Number].value;
    At = Taken->to;
  }
  return true;
}

/// Of all that a client can read.
uint32_t digestOf(const spvs_graph_result &Made) {
  uint32_t Digest = Made.flag_count;
  auto Add = [&](std::initializer_list<uint32_t> Numbers) {
    for (uint32_t Number : Numbers)
      Digest = (Digest ^ Number) * 16777619;
  };
  std::for_each_n(Made.blocks, Made.block_count, [&](const auto &Own) {
    Add({Own.code_of, Own.terminator, Own.branch_of, Own.flag, Own.heads,
         Own.merge, Own.continue_target, Own.keeps_merge_of});
    std::for_each_n(Own.edges, Own.edge_count, [&](const auto &Out) {
      Add({Out.to, Out.value});
      std::for_each_n(Out.settings, Out.setting_count,
                      [&](const auto &Set) { Add({Set.flag, Set.value}); });
    });
  });
  std::for_each_n(Made.warnings, Made.warning_count,
                  [&](const auto &Own) { Add({Own.cause, Own.block}); });
  return Digest;
}

void randomGraphsRunAlike() {
  for (uint32_t Seed = 0; Seed < 3000; ++Seed) {
    Input Given = randomInput(Seed);
    Outcome Made = Given.structurize();
    std::mt19937 Random(Seed);
    for (int Run = 0; Run < 10; ++Run)
      if (!EXPECT(Made != nullptr) || !runsAlike(Given, *Made, Random)) {
        std::printf("seed %u\n", Seed);
        return;
      }
  }
}

/// Returns the digest, so that builds can be compared.
uint32_t threadsAgree() {
  auto Digest = [] {
    uint32_t Sum = 0;
    for (uint32_t Seed = 0; Seed < 200; ++Seed)
      Sum += digestOf(*randomInput(Seed).structurize());
    return Sum;
  };
  uint32_t Alone = Digest();
  std::vector<std::thread> Threads(4);
  for (std::thread &Own : Threads)
    Own = std::thread([&] { EXPECT(Digest() == Alone); });
  for (std::thread &Own : Threads)
    Own.join();
  return Alone;
}

void aWhileLoopNeedsNoFlag() {
  Outcome Made = Input({{1}, {2, 3}, {1}, {}}).structurize();
  if (!EXPECT(Made->block_count == 4))
    return;
  const spvs_graph_block &Header = Made->blocks[1];
  EXPECT(Made->flag_count == 0 && Made->warning_count == 0);
  EXPECT(Header.code_of == 1 && Header.heads == SPVS_GRAPH_LOOP);
  EXPECT(Header.continue_target == 2 && Header.merge == 3);
  EXPECT(Header.terminator == SPVS_GRAPH_BRANCH && Header.edges[1].to == 3);
}

/// As docs/graph.md promises to targets without an early return.
void theOneLastBlockStandsInNoConstruct() {
  for (uint32_t Seed = 1; Seed < 2000; Seed += 2) {
    Successors Targets = randomInput(Seed).Targets;
    for (uint32_t From = 0; From < Targets.size(); ++From)
      Targets[From].push_back(From + 1);
    Targets.emplace_back();
    Input Given(Targets);
    Given.Policy.rules = SPVS_GRAPH_NO_EARLY_EXIT | SPVS_GRAPH_LOOP_EXITS_AFTER;
    Outcome Made = Given.structurize();
    EXPECT(Made->blocks[Made->block_count - 1].terminator == SPVS_GRAPH_LEAVE);
  }
}

void aSwitchWithOneTargetStaysOnlyForItsMerge() {
  Input Given({{1, 1, 1}, {2, 3}, {3}, {}});
  EXPECT(Given.structurize()->blocks[0].terminator == SPVS_GRAPH_JUMP);
  Given.Blocks[0].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Given.Blocks[0].merge = 3;
  EXPECT(Given.structurize()->blocks[0].heads == SPVS_GRAPH_SWITCH);
  Given.Policy.rules = SPVS_GRAPH_NO_ONE_CASE_SWITCH;
  EXPECT(Given.structurize()->blocks[0].heads == SPVS_GRAPH_PLAIN);
}

bool warnsOnly(const Input &Given, spvs_graph_cause Cause, uint32_t Block) {
  Outcome Made = Given.structurize();
  return Made->warning_count == 1 &&
         Made->warnings[0].cause == uint32_t(Cause) &&
         Made->warnings[0].block == Block;
}

void lanesThatAreInDoubtGetAWarning() {
  Input Cycle({{1, 2}, {2, 3}, {1}, {}});
  Cycle.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(warnsOnly(Cycle, SPVS_GRAPH_IRREDUCIBLE_CYCLE, 2));

  Input Break({{1}, {2, 4}, {3, 1}, {4}, {}});
  Break.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(warnsOnly(Break, SPVS_GRAPH_BREAK_PATH, 3));
  Break.Blocks[1].traits = SPVS_GRAPH_HAS_LOOP_MERGE;
  Break.Blocks[1].merge = 4;
  Break.Blocks[1].continue_target = 2;
  EXPECT(Break.structurize()->warning_count == 0);
  EXPECT(Break.structurize()->blocks[1].keeps_merge_of == 1);

  Input Shared({{1}, {1, 2}, {1, 3}, {}});
  Shared.Blocks[2].traits = SPVS_GRAPH_CONVERGENT;
  EXPECT(warnsOnly(Shared, SPVS_GRAPH_SHARED_HEADER, 2));

  Input Wrong({{1, 2}, {3, 4}, {4}, {4}, {}});
  Wrong.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  Wrong.Blocks[1].traits = SPVS_GRAPH_HAS_SELECTION_MERGE;
  Wrong.Blocks[1].merge = 2;
  EXPECT(warnsOnly(Wrong, SPVS_GRAPH_MERGE_NOT_KEPT, 1));
}

void badGraphsGetACode() {
  EXPECT(Input({}).status() == SPVS_GRAPH_INVALID_INPUT);
  EXPECT(Input({{1}, {2}}).status() == SPVS_GRAPH_INVALID_INPUT);
  EXPECT(Input({{0, None}}).status() == SPVS_GRAPH_INVALID_INPUT);
  auto StatusWith = [](spvs_graph_input_block Only) {
    Input Given(Successors(1));
    Given.Blocks[0] = Only;
    return Given.status();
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

  Input Many{Successors(SPVS_GRAPH_MAX_BLOCKS + 1)};
  EXPECT(Many.status() == SPVS_GRAPH_TOO_LARGE);
  Many.Blocks.pop_back();
  EXPECT(Many.status() == SPVS_GRAPH_SUCCESS);
  EXPECT(Input({std::vector<uint32_t>(SPVS_GRAPH_MAX_EDGES + 1)}).status() ==
         SPVS_GRAPH_TOO_LARGE);
}

void badPoliciesGetACode() {
  Input Given({{1}, {2, 4}, {2, 3}, {1}, {}});
  constexpr uint32_t Version = SPVS_GRAPH_API_VERSION;
  for (spvs_graph_policy Bad : {spvs_graph_policy{Version - 1},
                                {Version + 1},
                                {Version, 256},
                                {Version, 0, 1024},
                                {Version, 0, 0, 1}}) {
    Given.Policy = Bad;
    EXPECT(Given.status() == SPVS_GRAPH_INVALID_OPTIONS);
  }
  Given.Policy = {Version, 0, 1};
  EXPECT(Given.status() == SPVS_GRAPH_TOO_DEEP);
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
