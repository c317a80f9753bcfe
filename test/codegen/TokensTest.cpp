// Graphs that clang does not make, with tokens wherever LLVM's verifier allows
// them. The judge is LLVM's definition of what a token means, run lane by lane.

#include "oracle/Oracle.h"
#include "spirv-structurize/llvm/CodeGen.h"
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
/// by the number of the call that gives it.
struct Call {
  enum Kind : uint8_t { Loop, Sum };

  Kind Is;
  uint32_t Number;
  uint32_t Token;
};

/// Each block stirs the lane's state, makes its calls, and branches on the
/// state. A sum tells which lanes ran it, and goes into the result.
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

  /// Empty if a lane does not soon end.
  std::vector<uint32_t> predict() const {
    // Lanes that give an instance the same number run it together.
    std::map<std::array<uint32_t, 3>, uint32_t> Instances;
    std::map<uint32_t, uint32_t> LanesOf;
    std::vector<std::vector<uint32_t>> Sums(32);
    for (uint32_t Lane : llvm::seq(32U)) {
      std::map<uint32_t, uint32_t> Tokens{{0, Lane / 8}};
      std::map<std::pair<uint32_t, uint32_t>, uint32_t> Repeats;
      uint32_t Block = 0, State = Lane;
      for (unsigned Steps = 0;; ++Steps) {
        if (Steps == 200)
          return {};
        State = State * Multiplier + Block + 1;
        for (const Call &Made : Calls[Block]) {
          uint32_t Parent = Tokens.at(Made.Token);
          uint32_t Instance =
              Instances
                  .try_emplace(
                      {Made.Number, Parent, Repeats[{Made.Number, Parent}]++},
                      Instances.size() + 4)
                  .first->second;
          Tokens[Made.Number] = Instance;
          LanesOf[Instance] |= 1U << Lane % 8;
          if (Made.Is == Call::Sum)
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

  std::string textOf(uint32_t Block) const {
    std::string Text = formatv("b{0}:\n%s{0} = load i32, ptr %state\n"
                               "%m{0} = mul i32 %s{0}, {1}\n"
                               "%n{0} = add i32 %m{0}, {2}\n"
                               "store i32 %n{0}, ptr %state\n",
                               Block, Multiplier, Block + 1);
    for (const Call &Made : Calls[Block])
      Text +=
          Made.Is == Call::Loop
              ? formatv("%t{0} = call token "
                        "@llvm.experimental.convergence.loop() "
                        "[\"convergencectrl\"(token %t{1})]\n",
                        Made.Number, Made.Token)
              : formatv("%t{0} = call i32 @llvm.spv.wave.reduce.sum.i32(i32 "
                        "%bit) [\"convergencectrl\"(token %t{1})]\n"
                        "%o{0} = load i32, ptr %result\n"
                        "%p{0} = mul i32 %o{0}, 257\n"
                        "%q{0} = add i32 %p{0}, %t{0}\n"
                        "store i32 %q{0}, ptr %result\n",
                        Made.Number, Made.Token);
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

  /// Keeps the call if the verifier takes it with one of a few tokens.
  void tryToAdd(Call::Kind Is, uint32_t Block, std::mt19937 &Random) {
    std::vector<uint32_t> Candidates = Defined;
    std::ranges::shuffle(Candidates, Random);
    for (uint32_t Token : Candidates) {
      Calls[Block].push_back({Is, ++Numbers, Token});
      llvm::LLVMContext Context;
      llvm::SMDiagnostic Said;
      auto M = llvm::parseAssemblyString(text(), Said, Context);
      if (M && !llvm::verifyModule(*M)) {
        if (Is == Call::Loop)
          Defined.push_back(Numbers);
        return;
      }
      Calls[Block].pop_back();
    }
  }

  Graph Targets;
  std::vector<std::vector<Call>> Calls;
  std::vector<uint32_t> Defined{0};
  uint32_t Numbers = 0;
};

} // namespace

enum class Cycles : uint8_t { Reducible, Any };

/// Returns whether the program's result could be judged.
static bool expectMeaningOfTokens(const TokenProgram &Program, Cycles Has) {
  std::string Ir = Program.text();
  SCOPED_TRACE(Ir);
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Said;
  auto M = llvm::parseAssemblyString(Ir, Said, Context);
  std::string Refusal = llvm::toString(declareLoops(*M->getFunction("main")));
  // LLVM's verifier misses regions that overlap by way of an irreducible cycle.
  if (Has == Cycles::Any && StringRef(Refusal).contains("ill-formed"))
    return false;
  EXPECT_EQ(Refusal, "");
  EXPECT_FALSE(llvm::verifyModule(*M, &llvm::errs()));

  Lifted Done = liftIr(Ir, {.validator = {.target_env = "vulkan1.3"}});
  EXPECT_EQ(Done.Messages, "");
  std::vector<uint32_t> Expected = Program.predict();
  if (!Expected.empty()) {
    EXPECT_EQ(predictBuffer(Done.Binary), Expected);
  }
  return !Expected.empty();
}

TEST(Tokens, AreFollowedInReducibleGraphs) {
  unsigned Judged = 0;
  for (uint32_t Seed : llvm::seq(150U)) {
    std::mt19937 Random(Seed);
    Graph Shape = reducibleGraph(
        4 + Seed % 12, [&](uint32_t Below) { return Random() % Below; });
    Judged +=
        expectMeaningOfTokens(TokenProgram(Shape, Random), Cycles::Reducible)
            ? 1
            : 0;
  }
  EXPECT_GT(Judged, 75U);
}

TEST(Tokens, AreFollowedRoundIrreducibleCycles) {
  unsigned Judged = 0;
  for (uint32_t Seed : llvm::seq(150U)) {
    std::mt19937 Random(Seed);
    Graph Shape = randomGraph(4 + Seed % 12, 30,
                              [&](uint32_t Below) { return Random() % Below; });
    Judged +=
        expectMeaningOfTokens(TokenProgram(Shape, Random), Cycles::Any) ? 1 : 0;
  }
  EXPECT_GT(Judged, 75U);
}

} // namespace structurize::test
