// Graphs that clang does not make, with tokens wherever LLVM's verifier allows
// them. The expected results come from simulating, lane by lane, LLVM's
// definition of what a token means.

#include "engine/Budget.h"
#include "oracle/Oracle.h"
#include "spirv-structurize/llvm/CodeGen.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/Graphs.h"
#include "support/ShaderIr.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

namespace structurize::test {
namespace {

using llvm::formatv;

/// A call that uses a token. Token 0 is the function's, and any other is named
/// by the number of the call that defines it.
struct Call {
  enum CallKind : uint8_t { Loop, Sum };

  CallKind Kind;
  uint32_t Number;
  uint32_t Token;
};

/// A shader with a given graph. Each block advances a pseudo-random state of
/// the lane, makes its calls, and branches on the state. A sum adds one bit for
/// each lane, so it shows which lanes ran it together, and goes into the
/// result.
class TokenProgram {
public:
  TokenProgram(Graph Shape, std::mt19937 &Random)
      : Targets(std::move(Shape)), Calls(Targets.size()) {
    std::vector<Node> Order = reversePostorder(toDigraph(Targets));
    for (Node Block : Order)
      if (Random() % 8 != 0)
        tryToAdd(Call::Loop, Block, Random);
    for (size_t Left = 2 * Order.size(); Left != 0; --Left)
      tryToAdd(Call::Sum, Order[Random() % Order.size()], Random);
  }

  std::string text() const {
    std::string Body = "%state = alloca i32\n%result = alloca i32\n"
                       "store i32 %id, ptr %state\nstore i32 0, ptr %result\n"
                       "%low = and i32 %id, 7\n%bit = shl i32 1, %low\n"
                       "br label %b0\n";
    for (uint32_t Block : llvm::seq<uint32_t>(Targets.size()))
      Body += textOf(Block);
    return shaderIr(Body);
  }

  /// The buffer that the shader must write. It is empty if a lane runs more
  /// than MaxBlocksPerLane blocks, since that lane may never end.
  std::vector<uint32_t> predict() const {
    // A dynamic instance of a call is named by the call, the instance of its
    // token, and how often the lane has run the call with that token before.
    // Lanes with the same instance run it together. Instances 0 to 3 are the
    // four subgroups.
    std::map<std::array<uint32_t, 3>, uint32_t> Instances;
    std::map<uint32_t, uint32_t> LanesOf;
    std::vector<std::vector<uint32_t>> Sums(32);
    for (uint32_t Lane : llvm::seq(32U)) {
      std::map<uint32_t, uint32_t> Tokens{{0, Lane / 8}};
      std::map<std::pair<uint32_t, uint32_t>, uint32_t> Repeats;
      uint32_t Block = 0, State = Lane;
      for (Budget Steps(MaxBlocksPerLane);;) {
        if (!Steps.spend())
          return {};
        State = State * Multiplier + Block + 1;
        for (const Call &Site : Calls[Block]) {
          uint32_t Parent = Tokens.at(Site.Token);
          uint32_t Instance =
              Instances
                  .try_emplace(
                      {Site.Number, Parent, Repeats[{Site.Number, Parent}]++},
                      Instances.size() + 4)
                  .first->second;
          Tokens[Site.Number] = Instance;
          LanesOf[Instance] |= 1U << Lane % 8;
          if (Site.Kind == Call::Sum)
            Sums[Lane].push_back(Instance);
        }
        if (Targets[Block].empty())
          break;
        Block = Targets[Block][(State >> 16) % Targets[Block].size()];
      }
    }
    std::vector<uint32_t> Buffer(16384);
    for (auto [Lane, Seen] : llvm::enumerate(Sums))
      for (uint32_t Instance : Seen)
        Buffer[Lane] = Buffer[Lane] * 257 + LanesOf[Instance];
    return Buffer;
  }

private:
  static constexpr uint32_t Multiplier = 1664525;
  static constexpr size_t MaxBlocksPerLane = 200;

  std::string textOf(uint32_t Block) const {
    std::string Text = formatv("b{0}:\n%s{0} = load i32, ptr %state\n"
                               "%m{0} = mul i32 %s{0}, {1}\n"
                               "%n{0} = add i32 %m{0}, {2}\n"
                               "store i32 %n{0}, ptr %state\n",
                               Block, Multiplier, Block + 1);
    for (const Call &Site : Calls[Block])
      Text +=
          Site.Kind == Call::Loop
              ? formatv("%t{0} = call token "
                        "@llvm.experimental.convergence.loop() "
                        "[\"convergencectrl\"(token %t{1})]\n",
                        Site.Number, Site.Token)
              : formatv("%t{0} = call i32 @llvm.spv.wave.reduce.sum.i32(i32 "
                        "%bit) [\"convergencectrl\"(token %t{1})]\n"
                        "%o{0} = load i32, ptr %result\n"
                        "%p{0} = mul i32 %o{0}, 257\n"
                        "%q{0} = add i32 %p{0}, %t{0}\n"
                        "store i32 %q{0}, ptr %result\n",
                        Site.Number, Site.Token);
    const std::vector<uint32_t> &Next = Targets[Block];
    if (Next.empty())
      return Text + formatv("%r{0} = load i32, ptr %result\n"
                            "store i32 %r{0}, ptr addrspace(11) %out\n"
                            "ret void\n",
                            Block)
                        .str();
    Text += formatv("%h{0} = lshr i32 %n{0}, 16\n%c{0} = urem i32 %h{0}, {1}\n"
                    "switch i32 %c{0}, label %b{2} [",
                    Block, Next.size(), Next[0]);
    for (size_t Case = 1; Case < Next.size(); ++Case)
      Text += formatv("i32 {0}, label %b{1} ", Case, Next[Case]);
    return Text + "]\n";
  }

  /// Adds a call with the first token, in a random order, that LLVM's verifier
  /// accepts there. Adds nothing if it accepts none.
  void tryToAdd(Call::CallKind Kind, uint32_t Block, std::mt19937 &Random) {
    std::vector<uint32_t> Candidates = DefinedTokens;
    std::ranges::shuffle(Candidates, Random);
    for (uint32_t Token : Candidates) {
      Calls[Block].push_back({Kind, ++LastNumber, Token});
      llvm::LLVMContext Context;
      llvm::SMDiagnostic Diagnostic;
      auto M = llvm::parseAssemblyString(text(), Diagnostic, Context);
      if (M && !llvm::verifyModule(*M)) {
        if (Kind == Call::Loop)
          DefinedTokens.push_back(LastNumber);
        return;
      }
      Calls[Block].pop_back();
    }
  }

  Graph Targets;
  std::vector<std::vector<Call>> Calls;
  std::vector<uint32_t> DefinedTokens{0};
  uint32_t LastNumber = 0;
};

} // namespace

enum class CycleShapes : uint8_t { Reducible, Any };

/// Returns whether the program's result could be judged.
static bool expectMeaningOfTokens(const TokenProgram &Program,
                                  CycleShapes Shapes) {
  std::string Ir = Program.text();
  SCOPED_TRACE(Ir);
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Diagnostic;
  auto M = llvm::parseAssemblyString(Ir, Diagnostic, Context);
  std::string Refusal = llvm::toString(declareLoops(*M->getFunction("main")));
  // LLVM's verifier misses regions that overlap by way of an irreducible cycle.
  if (Shapes == CycleShapes::Any && StringRef(Refusal).contains("ill-formed"))
    return false;
  EXPECT_EQ(Refusal, "");
  EXPECT_FALSE(llvm::verifyModule(*M, &llvm::errs()));

  LiftOutput Output = liftIr(Ir, {.validator = {.target_env = "vulkan1.3"}});
  EXPECT_EQ(Output.Messages, "");
  std::vector<uint32_t> Expected = Program.predict();
  if (!Expected.empty()) {
    EXPECT_EQ(predictBuffer(Output.Binary), Expected);
  }
  return !Expected.empty();
}

TEST(Tokens, AreFollowedInReducibleGraphs) {
  unsigned Judged = 0;
  for (uint32_t Seed : llvm::seq(sampleSize(150))) {
    std::mt19937 Random(Seed);
    Graph Shape = reducibleGraph(
        4 + Seed % 12, [&](uint32_t Below) { return Random() % Below; });
    Judged += expectMeaningOfTokens(TokenProgram(Shape, Random),
                                    CycleShapes::Reducible)
                  ? 1
                  : 0;
  }
  EXPECT_GT(Judged, sampleSize(150) / 2);
}

TEST(Tokens, AreFollowedRoundIrreducibleCycles) {
  unsigned Judged = 0;
  for (uint32_t Seed : llvm::seq(sampleSize(150))) {
    std::mt19937 Random(Seed);
    Graph Shape = randomGraph(4 + Seed % 12, 30,
                              [&](uint32_t Below) { return Random() % Below; });
    Judged +=
        expectMeaningOfTokens(TokenProgram(Shape, Random), CycleShapes::Any)
            ? 1
            : 0;
  }
  EXPECT_GT(Judged, sampleSize(150) / 2);
}

} // namespace structurize::test
