// Whatever the passes print for a module of upstream ops, the tool can write.
// The driver runs what becomes of seeded shaders.

#include "engine/graph/Dominators.h"
#include "support/Device.h"
#include "support/Effort.h"
#include "support/Fixture.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {
namespace {

using llvm::formatv;

/// Writes a function whose blocks pass a hash and a count, a signed integer, a
/// float and an array, and use the hash of a dominator. Each lane stores a
/// hash.
class SpirvDialectWriter {
public:
  explicit SpirvDialectWriter(const Graph &Targets) : Targets(Targets) {}

  std::string run() {
    Digraph Shape = toDigraph(Targets);
    Tree Dominators = dominatorTree(Shape);
    std::string Text = R"(
      !buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
      !pair = !spirv.array<2 x i32>
      spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
      spirv.GlobalVariable @out bind(0, 0) : !buffer
      spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
      spirv.SpecConstant @base = 747796400 : i32
      spirv.func @main() "None" {
        %out = spirv.mlir.addressof @out : !buffer
        %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
        %lane = spirv.Load "Input" %id : i32
        %c0 = spirv.Constant 0 : i32
        %c1 = spirv.Constant 1 : i32
        %c5 = spirv.Constant 5 : i32
        %fuel = spirv.Constant 30 : i32
        %s0 = spirv.Constant 0 : si32
        %s1 = spirv.Constant 1 : si32
        %f0 = spirv.Constant 0.0 : f32
        %p0 = spirv.CompositeConstruct %lane, %c5 : (i32, i32) -> !pair
        spirv.Branch ^b0(%lane, %c0, %s0, %f0, %p0 : i32, i32, si32, f32, !pair)
    )";
    for (Node At : reversePostorder(Shape))
      Text += block(At, Dominators.parent(At));
    return Text + R"(}
      spirv.EntryPoint "GLCompute" @main, @id
      spirv.ExecutionMode @main "LocalSize", 32, 1, 1
      })";
  }

private:
  std::string block(Node At, Node Above) {
    std::string Text = formatv(
        R"(^b{0}(%h{0}: i32, %n{0}: i32, %s{0}_in: si32, %f{0}_in: f32, %p{0}_in: !pair):
        %base{0} = spirv.mlir.referenceof @base : i32
        %k{0} = spirv.SpecConstantOperation wraps "spirv.IAdd"(%base{0}, %c5) : (i32, i32) -> i32
        %e{0} = spirv.CompositeExtract %p{0}_in[1 : i32] : !pair
        %g{0} = spirv.ConvertFToU %f{0}_in : f32 to i32
        %u{0} = spirv.Bitcast %s{0}_in : si32 to i32
        %a{0} = spirv.IAdd %h{0}, {1} : i32
        %b{0} = spirv.IAdd %a{0}, %e{0} : i32
        %d{0} = spirv.IAdd %b{0}, %g{0} : i32
        %w{0} = spirv.IAdd %d{0}, %u{0} : i32
        %m{0} = spirv.IMul %w{0}, %k{0} : i32
        %x{0} = spirv.ShiftRightLogical %m{0}, %c5 : i32, i32
        %count{0} = spirv.IAdd %n{0}, %c1 : i32
        %s{0}_out = spirv.IAdd %s{0}_in, %s1 : si32
        %f{0}_out = spirv.ConvertUToF %count{0} : i32 to f32
        %p{0}_out = spirv.CompositeConstruct %x{0}, %h{0} : (i32, i32) -> !pair
        )",
        At, Above == NoNode ? "%c1" : formatv("%x{0}", Above).str());
    const std::vector<uint32_t> &Next = Targets[At];
    auto Edge = [&](size_t Number) {
      return formatv("^b{0}(%x{1}, %count{1}, %s{1}_out, %f{1}_out, %p{1}_out "
                     ": i32, i32, si32, f32, !pair)",
                     Next[Number], At)
          .str();
    };
    if (Next.empty())
      return Text + formatv(R"(
        %to{0} = spirv.AccessChain %out[%c0, %lane] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
        spirv.Store "StorageBuffer" %to{0}, %x{0} : i32
        spirv.Return
        )",
                            At)
                        .str();
    if (Next.size() == 1)
      return Text + "spirv.Branch " + Edge(0) + "\n";
    // A lane that is out of fuel takes the edge to the next block of the row.
    Text += formatv(R"(
        %ways{0} = spirv.Constant {1} : i32
        %onward{0} = spirv.Constant {2} : i32
        %any{0} = spirv.UMod %x{0}, %ways{0} : i32
        %late{0} = spirv.UGreaterThan %n{0}, %fuel : i32
        %way{0} = spirv.Select %late{0}, %onward{0}, %any{0} : i1, i32
        )",
                    At, Next.size(), llvm::max_element(Next) - Next.begin());
    if (Next.size() == 2 && At % 3 != 0)
      return Text + formatv("%first{0} = spirv.IEqual %way{0}, %c0 : i32\n"
                            "spirv.BranchConditional %first{0}, {1}, {2}\n",
                            At, Edge(0), Edge(1))
                        .str();
    Text += formatv("spirv.Switch %way{0} : i32, [default: {1}", At, Edge(0));
    for (size_t Number : llvm::seq<size_t>(1, Next.size()))
      Text += formatv(", {0}: {1}", Number, Edge(Number));
    return Text + "]\n";
  }

  const Graph &Targets;
};

std::string printAfter(StringRef Passes, StringRef Text) {
  constexpr const char *Opt = STRUCTURIZE_BIN "/spirv-structurize-opt";
  return runOnFile({Opt, "IN", "-o", "OUT",
                    formatv("--pass-pipeline=builtin.module({0})", Passes)},
                   Text, "in.mlir");
}

TEST(SpirvDialect, TheToolWritesWhatThePassesPrint) {
  constexpr const char *Optimizing =
      "structurize, structurize-mem2reg, structurize-thread-jumps, "
      "structurize-normalize-loops, structurize-whilify, structurize-sccp";
  constexpr std::array Pipelines{
      "structurize",
      "structurize{form=single-exit}",
      "structurize{portable=true}",
      "structurize{max-depth=4}",
      Optimizing,
      "structurize-whilify{portable=true}, structurize-reg2mem",
      "structurize{max-depth=4}, structurize-mem2reg"};
  for (uint32_t Seed : llvm::seq(sampleSize(280))) {
    SCOPED_TRACE(Seed);
    StringRef Passes = Pipelines.at(Seed % Pipelines.size());
    std::string Input = SpirvDialectWriter(randomGraph(Seed)).run();
    std::string Printed = printAfter(Passes, Input);
    if (Passes.contains("single-exit"))
      EXPECT_FALSE(StringRef(Printed).contains("structurize."));
    Words Written;
    EXPECT_NO_THROW(Written = lift(Printed).Binary);
    if (Seed % 5 == 0 && !Written.empty())
      EXPECT_EQ(execute(Written), execute(lift(Input).Binary));
  }
}

} // namespace
} // namespace structurize::test
