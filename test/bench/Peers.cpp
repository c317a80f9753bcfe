// Writes a graph with the arithmetic of support/Program.h in LLVM IR and in
// MLIR's cf dialect, as input for the tools that the benchmark compares with.

#include "bench/Bench.h"
#include "engine/graph/Dominators.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

static std::string saltOf(const Tree &Dominators, Node Block) {
  return Block == 0 ? "%lane"
                    : formatv("%high{0}", Dominators.parent(Block)).str();
}

std::string asLlvmIr(const Graph &Targets, IrFlavour Flavour) {
  Digraph Shape = toDigraph(Targets);
  Tree Dominators = dominatorTree(Shape);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << "@cell = internal addrspace(10) global i32 0\n"
      << "define void @main() #0 {\nstart:\n"
      << "%lane = load volatile i32, ptr addrspace(10) @cell\nbr label %b0\n";
  for (Node B : reversePostorder(Shape)) {
    Out << "b" << B << ":\n";
    for (const char *Name : {"hash", "used"}) {
      SmallVector<std::string> Entries(B == 0 ? 1 : 0, "[%lane, %start]");
      for (Node From : Shape.predecessors(B))
        Entries.append(std::max<size_t>(Targets[From].size() > 8
                                            ? 1
                                            : llvm::count(Targets[From], B),
                                        1),
                       formatv("[%{0}{1}, %b{1}]", Name, From).str());
      Out << formatv("%{0}In{1} = phi i32 {2}\n", Name, B,
                     llvm::join(Entries, ", "));
    }
    Out << formatv("%salted{0} = add i32 %hashIn{0}, {1}\n"
                   "%hash{0} = mul i32 %salted{0}, 747796405\n"
                   "%high{0} = lshr i32 %hash{0}, 20\n"
                   "%used{0} = add i32 %usedIn{0}, 1\n",
                   B, saltOf(Dominators, B));
    ArrayRef<uint32_t> To = Targets[B];
    if (To.size() > 1)
      Out << formatv("%roll{0} = urem i32 %high{0}, {1}\n"
                     "%spent{0} = icmp ugt i32 %used{0}, 40\n"
                     "%way{0} = select i1 %spent{0}, i32 0, i32 %roll{0}\n",
                     B, To.size());
    if (To.empty()) {
      Out << formatv(
          "store volatile i32 %hash{0}, ptr addrspace(10) @cell\nret void\n",
          B);
    } else if (To.size() == 1) {
      Out << formatv("br label %b{0}\n", To[0]);
    } else if (To.size() == 2) {
      Out << formatv("%first{0} = icmp eq i32 %way{0}, 0\n"
                     "br i1 %first{0}, label %b{1}, label %b{2}\n",
                     B, To[0], To[1]);
    } else {
      Out << formatv("switch i32 %way{0}, label %b{1} [", B, To[0]);
      for (size_t Index = 1; Index < To.size(); ++Index)
        Out << formatv(" i32 {0}, label %b{1}", Index, To[Index]);
      Out << " ]\n";
    }
  }
  return Text + "}\nattributes #0 = { " +
         (Flavour == IrFlavour::Vulkan
              ? R"("hlsl.numthreads"="32,1,1" "hlsl.shader"="compute")"
              : "nounwind") +
         " }\n";
}

std::string asControlFlowDialect(const Graph &Targets) {
  Digraph Shape = toDigraph(Targets);
  Tree Dominators = dominatorTree(Shape);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << "func.func @main(%lane: i32, %k: i32, %zero: i32) -> i32 {\n"
      << "cf.br ^b0(%lane, %zero : i32, i32)\n";
  for (Node B : reversePostorder(Shape)) {
    Out << formatv("^b{0}(%hashIn{0}: i32, %usedIn{0}: i32):\n"
                   "%salted{0} = arith.addi %hashIn{0}, {1} : i32\n"
                   "%hash{0} = arith.muli %salted{0}, %k : i32\n"
                   "%high{0} = arith.shrui %hash{0}, %k : i32\n"
                   "%used{0} = arith.addi %usedIn{0}, %k : i32\n",
                   B, saltOf(Dominators, B));
    ArrayRef<uint32_t> To = Targets[B];
    auto Edge = [&](size_t Index) {
      return formatv("^b{0}(%hash{1}, %used{1} : i32, i32)", To[Index], B)
          .str();
    };
    if (To.size() > 1)
      Out << formatv(
          "%roll{0} = arith.remui %high{0}, %k : i32\n"
          "%spent{0} = arith.cmpi ugt, %used{0}, %k : i32\n"
          "%way{0} = arith.select %spent{0}, %zero, %roll{0} : i32\n",
          B);
    if (To.empty()) {
      Out << formatv("return %hash{0} : i32\n", B);
    } else if (To.size() == 1) {
      Out << "cf.br " << Edge(0) << "\n";
    } else if (To.size() == 2) {
      Out << formatv("%first{0} = arith.cmpi eq, %way{0}, %zero : i32\n"
                     "cf.cond_br %first{0}, {1}, {2}\n",
                     B, Edge(0), Edge(1));
    } else {
      Out << formatv("cf.switch %way{0} : i32, [default: {1}", B, Edge(0));
      for (size_t Index = 1; Index < To.size(); ++Index)
        Out << ", " << Index << ": " << Edge(Index);
      Out << "]\n";
    }
  }
  return Text + "}\n";
}

} // namespace structurize::test
