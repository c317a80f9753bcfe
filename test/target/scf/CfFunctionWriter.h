// Writes a seeded function in the cf dialect for a given graph.

#ifndef STRUCTURIZE_TEST_TARGET_SCF_CFFUNCTIONWRITER_H
#define STRUCTURIZE_TEST_TARGET_SCF_CFFUNCTIONWRITER_H

#include "engine/graph/Dominators.h"
#include "support/Graphs.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <random>

namespace structurize::test {

/// Each block has arguments of random types, and uses and passes on values from
/// any of its dominators. It reports them through unregistered ops, which the
/// interpreter traces. Some switches have wide cases, or repeat a target.
class CfFunctionWriter {
public:
  CfFunctionWriter(const Graph &Targets, uint32_t Seed, unsigned ReturnKinds)
      : Targets(Targets), Dominators(dominatorTree(toDigraph(Targets))),
        Random(Seed), ReturnKinds(ReturnKinds), Types(Targets.size()) {
    for (std::vector<unsigned> &ArgumentWidths : Types)
      for (unsigned Left = pick(4); Left != 0; --Left)
        ArgumentWidths.push_back(Widths[pick(3)]);
  }

  /// Gives some blocks an op of the gpu dialect, by its name in that dialect.
  std::map<uint32_t, std::string> Convergent;

  /// Whether some switches have cases that need more than 32 bits.
  bool HasWideCases = true;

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

  /// Returns the name of a random value of the block or one of its dominators.
  std::string anyValue(Node At, unsigned Width) {
    if (At != NoNode && Dominators.contains(At))
      while (At != NoNode && pick(3) == 0)
        At = Dominators.parent(At);
    if (At == NoNode)
      return llvm::formatv("%ve_{0}", Width);
    for (auto [Number, ArgumentWidth] : llvm::enumerate(Types[At]))
      if (ArgumentWidth == Width && pick(3) == 0)
        return llvm::formatv("%a{0}_{1}", At, Number);
    return llvm::formatv("%v{0}_{1}", At, Width);
  }

  std::string edge(Node From, uint32_t To) {
    std::string Values, TypeList;
    for (unsigned Width : Types[To]) {
      const char *Comma = Values.empty() ? "" : ", ";
      Values += Comma + anyValue(From, Width);
      TypeList += llvm::formatv("{0}i{1}", Comma, Width);
    }
    return llvm::formatv(Values.empty() ? "^b{0}{3}" : "^b{0}({1} : {2})", To,
                         Values, TypeList, "");
  }

  void defineValues(const std::string &Name, const std::string &From) {
    Out << llvm::formatv("%m{0} = arith.muli {1}, %k : i32\n"
                         "%s{0} = arith.shrui %m{0}, %shift : i32\n"
                         "%v{0}_32 = arith.addi %s{0}, {1} : i32\n"
                         "%v{0}_64 = arith.extui %m{0} : i32 to i64\n"
                         "%v{0}_1 = arith.trunci %s{0} : i32 to i1\n",
                         Name, From);
  }

  void writeBlock(Node At) {
    Out << "^b" << At << "(";
    for (auto [Number, Width] : llvm::enumerate(Types[At]))
      Out << llvm::formatv("{0}%a{1}_{2}: i{3}", Number ? ", " : "", At, Number,
                           Width);
    Out << "):\n";
    std::string Sum =
        anyValue(Dominators.contains(At) ? Dominators.parent(At) : NoNode, 32);
    for (auto [Number, Width] : llvm::enumerate(Types[At])) {
      Out << llvm::formatv("\"test.argument\"(%a{0}_{1}) : (i{2}) -> ()\n", At,
                           Number, Width);
      if (Width == 32) {
        Out << llvm::formatv("%t{0}_{1} = arith.addi {2}, %a{0}_{1} : i32\n",
                             At, Number, Sum);
        Sum = llvm::formatv("%t{0}_{1}", At, Number);
      }
    }
    defineValues(std::to_string(At), Sum);
    Out << llvm::formatv("\"test.b{0}\"(%v{0}_32) : (i32) -> ()\n", At);
    if (auto It = Convergent.find(At); It != Convergent.end())
      Out << llvm::formatv("\"gpu.{0}\"(%v{1}_32) : (i32) -> ()\n", It->second,
                           At);
    writeTerminator(At);
  }

  void writeTerminator(Node At) {
    const std::vector<uint32_t> &Next = Targets[At];
    if (unsigned Kind = pick(ReturnKinds); Next.empty() && Kind != 0)
      Out << llvm::formatv("\"test.end{0}\"({1}) : (i64) -> ()\n", Kind,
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
    Out << llvm::formatv("%n{0} = arith.constant {1} : i32\n"
                         "%r{0} = arith.remui %s{0}, %n{0} : i32\n",
                         At, Cases);
    bool IsWide = pick(4) == 0 && HasWideCases;
    if (IsWide)
      Out << llvm::formatv("%x{0} = arith.extui %r{0} : i32 to i64\n"
                           "%w{0} = arith.muli %x{0}, %wide : i64\n"
                           "cf.switch %w{0} : i64, [",
                           At);
    else
      Out << llvm::formatv("cf.switch %r{0} : i32, [", At);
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

/// Returns a loop around a switch. Its default defines as many values as there
/// are cases, and all of them are used after the loop.
inline std::string switchWithOneRichArm(unsigned Cases) {
  std::string Labels, Arms, Definitions, Uses;
  for (unsigned Case : llvm::seq(Cases)) {
    Labels += llvm::formatv(", {0}: ^c{0}", Case);
    Arms += llvm::formatv(
        "^c{0}: \"test.c{0}\"() : () -> () cf.br ^head(%next : i32)\n", Case);
    Definitions +=
        llvm::formatv("%v{0} = arith.addi %v{1}, %x : i32\n", Case + 1, Case);
    Uses += llvm::formatv("\"test.use\"(%v{0}) : (i32) -> ()\n", Case + 1);
  }
  return llvm::formatv(R"(func.func @f(%x: i32) {{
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

} // namespace structurize::test

#endif
