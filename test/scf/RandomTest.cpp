// Seeded graphs in the cf dialect, judged by what they do once they are lifted.

#include "engine/graph/Dominators.h"
#include "scf/Interpreter.h"
#include "support/Graphs.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

#include <map>

namespace structurize::test {
namespace {

using llvm::formatv;

/// Each block has arguments of its own types, and uses and passes on the values
/// of any of its dominators. Some switches have wide or repeated cases.
class FunctionWriter {
public:
  FunctionWriter(const Graph &Targets, uint32_t Seed, unsigned ReturnKinds)
      : Targets(Targets), Dominators(dominatorTree(toDigraph(Targets))),
        Random(Seed), ReturnKinds(ReturnKinds), Types(Targets.size()) {
    for (std::vector<unsigned> &Own : Types)
      for (unsigned Left = pick(4); Left != 0; --Left)
        Own.push_back(Widths[pick(3)]);
  }

  /// The op of the gpu dialect that each of some blocks holds.
  std::map<uint32_t, std::string> Convergent;

  std::string run() {
    Out << "func.func @f(%seed: i32) -> i32 {\n"
           "%k = arith.constant 747796405 : i32\n"
           "%shift = arith.constant 13 : i32\n"
           "%wide = arith.constant 0x100000000 : i64\n";
    defineValues("e", "%seed");
    Out << "cf.br " << edge(NoNode, 0) << "\n";
    for (Node At(0); At < Targets.size(); ++At)
      writeBlock(At);
    return Text + "}\n";
  }

private:
  static constexpr unsigned Widths[] = {1, 32, 64};

  uint32_t pick(uint32_t Below) { return Random() % Below; }

  /// A value of the block, or of one of its dominators.
  std::string anyValue(Node At, unsigned Width) {
    if (At != NoNode && Dominators.contains(At))
      while (At != NoNode && pick(3) == 0)
        At = Dominators.parent(At);
    if (At == NoNode)
      return formatv("%ve_{0}", Width);
    for (auto [Number, Own] : llvm::enumerate(Types[At]))
      if (Own == Width && pick(3) == 0)
        return formatv("%a{0}_{1}", At, Number);
    return formatv("%v{0}_{1}", At, Width);
  }

  std::string edge(Node From, uint32_t To) {
    std::string Values, Listed;
    for (unsigned Width : Types[To]) {
      const char *Comma = Values.empty() ? "" : ", ";
      Values += Comma + anyValue(From, Width);
      Listed += formatv("{0}i{1}", Comma, Width);
    }
    return formatv(Values.empty() ? "^b{0}{3}" : "^b{0}({1} : {2})", To, Values,
                   Listed, "");
  }

  void defineValues(const std::string &Name, const std::string &From) {
    Out << formatv("%m{0} = arith.muli {1}, %k : i32\n"
                   "%s{0} = arith.shrui %m{0}, %shift : i32\n"
                   "%v{0}_32 = arith.addi %s{0}, {1} : i32\n"
                   "%v{0}_64 = arith.extui %m{0} : i32 to i64\n"
                   "%v{0}_1 = arith.trunci %s{0} : i32 to i1\n",
                   Name, From);
  }

  void writeBlock(Node At) {
    Out << "^b" << At << "(";
    for (auto [Number, Width] : llvm::enumerate(Types[At]))
      Out << formatv("{0}%a{1}_{2}: i{3}", Number ? ", " : "", At, Number,
                     Width);
    Out << "):\n";
    std::string Sum =
        anyValue(Dominators.contains(At) ? Dominators.parent(At) : NoNode, 32);
    for (auto [Number, Width] : llvm::enumerate(Types[At])) {
      Out << formatv("\"test.argument\"(%a{0}_{1}) : (i{2}) -> ()\n", At,
                     Number, Width);
      if (Width == 32) {
        Out << formatv("%t{0}_{1} = arith.addi {2}, %a{0}_{1} : i32\n", At,
                       Number, Sum);
        Sum = formatv("%t{0}_{1}", At, Number);
      }
    }
    defineValues(std::to_string(At), Sum);
    Out << formatv("\"test.b{0}\"(%v{0}_32) : (i32) -> ()\n", At);
    if (auto Found = Convergent.find(At); Found != Convergent.end())
      Out << formatv("\"gpu.{0}\"(%v{1}_32) : (i32) -> ()\n", Found->second,
                     At);
    writeTerminator(At);
  }

  void writeTerminator(Node At) {
    const std::vector<uint32_t> &Next = Targets[At];
    if (unsigned Kind = pick(ReturnKinds); Next.empty() && Kind != 0)
      Out << formatv("\"test.end{0}\"({1}) : (i64) -> ()\n", Kind,
                     anyValue(At, 64));
    else if (Next.empty())
      Out << "return " << anyValue(At, 32) << " : i32\n";
    else if (Next.size() > 2 || pick(8) == 0)
      writeSwitch(At);
    else if (Next.size() == 1)
      Out << "cf.br " << edge(At, Next[0]) << "\n";
    else
      Out << "cf.cond_br %v" << At << "_1, " << edge(At, Next[0]) << ", "
          << edge(At, Next[1]) << "\n";
  }

  void writeSwitch(Node At) {
    const std::vector<uint32_t> &Next = Targets[At];
    size_t Cases = Next.size() + pick(3);
    Out << formatv("%n{0} = arith.constant {1} : i32\n"
                   "%r{0} = arith.remui %s{0}, %n{0} : i32\n",
                   At, Cases);
    bool IsWide = pick(4) == 0;
    if (IsWide)
      Out << formatv("%x{0} = arith.extui %r{0} : i32 to i64\n"
                     "%w{0} = arith.muli %x{0}, %wide : i64\n"
                     "cf.switch %w{0} : i64, [",
                     At);
    else
      Out << formatv("cf.switch %r{0} : i32, [", At);
    Out << "default: " << edge(At, Next[0]);
    for (uint64_t Case = 1; Case < Cases; ++Case)
      Out << ", " << ((Case - 1) << (IsWide ? 32 : 0)) << ": "
          << edge(At, Next[Case < Next.size() ? Case : pick(Next.size())]);
    Out << "]\n";
  }

  const Graph &Targets;
  Tree Dominators;
  std::mt19937 Random;
  unsigned ReturnKinds;
  /// The widths of each block's arguments.
  std::vector<std::vector<unsigned>> Types;
  std::string Text;
  llvm::raw_string_ostream Out{Text};
};

} // namespace

static Lifted liftAndCompare(const Graph &Targets, uint32_t Seed,
                             unsigned MaxDepth = 64, unsigned ReturnKinds = 1) {
  std::string Text = FunctionWriter(Targets, Seed, ReturnKinds).run();
  Lifted Own(Text, MaxDepth);
  for (int64_t Argument = 1; Argument <= 12; ++Argument)
    EXPECT_EQ(Own.compare(Argument * 7919, 200), "") << "seed " << Seed;
  EXPECT_LE(Own.count("cf."), ReturnKinds == 1 ? 0U : 1U) << "seed " << Seed;
  EXPECT_EQ(Own.count("scf.execute_region") + Own.count("builtin.unreal"), 0U);
  return Own;
}

TEST(Scf, RandomGraphsDoWhatTheyDid) {
  for (uint32_t Seed = 0; Seed < 900 && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    Graph Targets =
        Seed % 2 == 0 ? randomGraph(Seed) : reducibleGraph(3 + Pick(30), Pick);
    // These leave endless loops, and dead blocks.
    for (std::vector<uint32_t> &Next : Targets)
      if (Seed % 7 == 0 && Pick(6) == 0)
        Next = {static_cast<uint32_t>(Pick(Targets.size()))};
    liftAndCompare(Targets, Seed, Seed % 5 == 0 ? 4 + Pick(5) : 64,
                   Seed % 4 == 3 ? 3 : 1);
  }
}

TEST(Scf, ConvergentOpsChangeNothingForOneLane) {
  for (uint32_t Seed = 0; Seed < 600 && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    Graph Targets = Seed % 2 == 0 ? randomGraph(2 + Pick(12), 40, Pick)
                                  : reducibleGraph(3 + Pick(20), Pick);
    FunctionWriter Writer(Targets, Seed, 1);
    for (uint32_t Left = 1 + Pick(4); Left != 0; --Left)
      Writer.Convergent[Pick(Targets.size())] =
          Pick(3) == 0 ? "subgroup_reduce" : "barrier";
    Lifted Done(Writer.run(), 0, std::array{"", "inside", "after"}.at(Pick(3)));
    for (int64_t Argument = 1; Argument <= 12; ++Argument)
      EXPECT_EQ(Done.compare(Argument * 7919, 200), "") << "seed " << Seed;
    EXPECT_EQ(Done.count("cf."), 0U) << "seed " << Seed;
  }
}

TEST(Scf, FamiliesDoWhatTheyDidAndStayShallow) {
  for (const Family &Own : families())
    for (unsigned MaxDepth : {4, 64})
      EXPECT_LT(liftAndCompare(Own.Make(400), 1, MaxDepth).depth(), 24U)
          << Own.Name;
}

TEST(Scf, RowsOfGuardsDoNotNestAsDeepAsTheyAreLong) {
  // Each piece goes on at its last letter.
  for (const char *Guard :
       {"a:bc", "a:bc b:d c:de d:", "a:bc c:bd b:", "a:bc b:cd d: c:e",
        "a:b b:cd c:eb e: d:f", "a:bcd", "a:bc b: c:de d:f e:f"}) {
    Graph Piece = parseGraph(Guard), Targets;
    for (uint32_t Base = 0; Base < 600; Base = Targets.size())
      for (const std::vector<uint32_t> &Own : llvm::drop_end(Piece))
        for (uint32_t &To : Targets.emplace_back(Own))
          To += Base;
    Targets.emplace_back();
    EXPECT_LT(liftAndCompare(Targets, 2).depth(), 24U) << Guard;
  }
}

TEST(Scf, GuardsThatShareCleanupCodeAreARowToo) {
  constexpr uint32_t Guards = 60, Labels = 10;
  Graph Targets;
  for (uint32_t Guard : llvm::seq(Guards))
    Targets.push_back({Guard + 1, Guards + Labels - Guard * Labels / Guards});
  for (uint32_t Label : llvm::seq(Labels))
    Targets.push_back({Guards + Label + 1});
  Targets.emplace_back();
  EXPECT_LT(liftAndCompare(Targets, 3).depth(), 16U);
}

/// A loop round a switch. Its default defines a value for each case, and they
/// are all used after the loop.
static std::string switchWithOneRichArm(unsigned Cases) {
  std::string Labels, Arms, Definitions, Uses;
  for (unsigned Case : llvm::seq(Cases)) {
    Labels += formatv(", {0}: ^c{0}", Case);
    Arms += formatv(
        "^c{0}: \"test.c{0}\"() : () -> () cf.br ^head(%next : i32)\n", Case);
    Definitions +=
        formatv("%v{0} = arith.addi %v{1}, %x : i32\n", Case + 1, Case);
    Uses += formatv("\"test.use\"(%v{0}) : (i32) -> ()\n", Case + 1);
  }
  return formatv(R"(func.func @f(%x: i32) {{
                      cf.br ^head(%x : i32)
                    ^head(%v0: i32):
                      %next = arith.addi %v0, %x : i32
                      cf.switch %v0 : i32, [default: ^rich {0}]
                    {1}
                    ^rich:
                      {2}
                      %again = arith.trunci %v0 : i32 to i1
                      cf.cond_br %again, ^head(%next : i32), ^done
                    ^done:
                      {3}
                      return
                    })",
                 Labels, Arms, Definitions, Uses);
}

TEST(Scf, ArmsDoNotAllYieldWhatOneOfThemDefines) {
  constexpr size_t Cases = 300;
  Lifted Own(switchWithOneRichArm(Cases));
  for (int64_t Stride : {1, 7, 101, 299, 300})
    EXPECT_EQ(Own.compare({Stride}, 3 * Cases), "");
  EXPECT_LT(Own.operands(), 50 * Cases);
}

} // namespace structurize::test
