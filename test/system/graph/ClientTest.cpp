// Results of the graph API are emitted as SPIR-V, validated and run. The oracle
// judges their lanes, and the driver and the translators their shapes.

#include "oracle/Behaviour.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/GraphClient.h"
#include "support/RandomGlsl.h"
#include "support/SoundDriver.h"

namespace structurize::test {

using testing::IsEmpty;

static Words expectValid(const Translated &Output) {
  if (Output.Status != SPVS_GRAPH_SUCCESS)
    throw std::runtime_error("status " + std::to_string(Output.Status));
  if (auto Fault = validate(Output.Binary, {.target_env = "vulkan1.3"}))
    throw std::runtime_error(Fault->Text);
  return Output.Binary;
}

/// A shader without merges, whose ballots do not steer its lanes.
static Program votingProgram(uint32_t Seed) {
  Program Shader(randomGraph(Seed));
  Shader.UsesPointers = Shader.VotesSteer = false;
  Shader.ReconvergesMaximally = true;
  std::mt19937 Random(Seed);
  for (uint32_t Block : llvm::seq<uint32_t>(randomGraph(Seed).size()))
    if (Random() % 6 == 0)
      Shader.Voters.insert(Block);
  return Shader;
}

static Words inlined(const Words &Binary) {
  return toWords(runOnFile({"spirv-opt", "--merge-return",
                            "--inline-entry-points-exhaustive",
                            "--eliminate-dead-functions", "IN", "-o", "OUT"},
                           toBytes(Binary)));
}

TEST(GraphClient, KeepsTheLanesOfDeclaredConstructs) {
  for (uint32_t Seed : llvm::seq(sampleSize(64))) {
    if (!votingProgram(Seed).terminates())
      continue;
    // The guest has the shapes of a compiler's output, or all the risky ones.
    Words Guest =
        Seed % 4 == 0
            ? inlined(compileGlsl(randomGlsl(Seed, Ballots::Unused)))
            : expectValid(translate(votingProgram(Seed).binary(), View::Blocks,
                                    SPVS_GRAPH_ALLOW_RISKY_SHAPES,
                                    SPVS_GRAPH_GUESS_LANES));
    Behaviour Expected(Guest);
    for (auto [Number, Rules] : llvm::enumerate(samplePolicies())) {
      SCOPED_TRACE(testing::Message()
                   << "seed " << Seed << ", rules " << Rules);
      View Emitted = (Seed / 4 + Number) % 3 == 0 ? View::Tree : View::Blocks;
      EXPECT_THAT(Expected.blocksWithOtherLanes(
                      Behaviour(expectValid(translate(Guest, Emitted, Rules)))),
                  IsEmpty());
    }
  }
}

TEST(GraphClient, ReadsABareGraphAsTheToolDoes) {
  using enum api::LoopExits;
  unsigned Accepted = 0, Refused = 0;
  for (uint32_t Seed : llvm::seq(sampleSize(400))) {
    SCOPED_TRACE(Seed);
    if (!votingProgram(Seed).terminates())
      continue;
    Words Guest = votingProgram(Seed).binary();
    constexpr std::pair<api::LoopExits, uint32_t> Readings[] = {
        {Unspecified, 0},
        {Inside, SPVS_GRAPH_LOOP_EXITS_INSIDE},
        {After, SPVS_GRAPH_LOOP_EXITS_AFTER}};
    auto [Reading, Rule] = Readings[Seed / 3 % 3];
    uint32_t Shapes =
        samplePolicies()[Seed / 9 % samplePolicies().size()] &
        ~(SPVS_GRAPH_LOOP_EXITS_INSIDE | SPVS_GRAPH_LOOP_EXITS_AFTER);
    Translated Output = translate(
        Guest, Seed % 2 == 0 ? View::Blocks : View::Tree, Shapes | Rule);
    api::Result ByTool = api::structurize(Guest, {.loop_exits = Reading});
    ASSERT_EQ(Output.Status,
              ByTool ? SPVS_GRAPH_SUCCESS : SPVS_GRAPH_LANES_IN_DOUBT);
    ++(ByTool ? Accepted : Refused);
    if (ByTool) {
      EXPECT_THAT(Behaviour(ByTool.words)
                      .blocksWithOtherLanes(Behaviour(expectValid(Output))),
                  IsEmpty());
    }
  }
  EXPECT_GT(Accepted, sampleSize(200));
  EXPECT_GT(Refused, sampleSize(20));
}

static void expectDriverComputes(const Graph &Targets, View Emitted,
                                 uint32_t Rules) {
  Program Shader(Targets);
  Shader.UsesPointers = false;
  std::vector<uint32_t> Expected = Shader.predict();
  std::vector<uint32_t> Buffer =
      execute(expectValid(translate(Shader.binary(), Emitted, Rules)));
  Buffer.resize(Expected.size());
  EXPECT_EQ(Buffer, Expected);
}

TEST(GraphClient, TheDriverTakesAWideSwitchWhoseCasesReturn) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  constexpr uint32_t Cases = 120;
  Graph Targets(Cases + 1);
  llvm::append_range(Targets[0], llvm::seq(1U, Cases + 1));
  expectDriverComputes(Targets, View::Blocks, 0);
  expectDriverComputes(Targets, View::Tree,
                       SPVS_GRAPH_NO_SWITCH | SPVS_GRAPH_NO_CONTINUE);
}

TEST(SlowGraphClient, TheDriverTakesEveryFamily) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  for (const Family &Shape : families()) {
    SCOPED_TRACE(Shape.Name);
    Graph Targets = Shape.Make(200);
    expectDriverComputes(Targets, View::Blocks, 0);
    expectDriverComputes(Targets, View::Tree,
                         SPVS_GRAPH_NO_SWITCH | SPVS_GRAPH_NO_CONTINUE);
  }
}

} // namespace structurize::test
