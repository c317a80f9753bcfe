// What the uniformity analysis says of a value after each kind of branch and
// loop. These tests check that it is precise. That it never claims too much is
// checked by the random trials in test/oracle.

#include "spirv/meaning/FunctionUniformity.h"
#include "support/Fixture.h"

namespace structurize::test {

/// The divergence of x at the end of Body. It is computed both with x in a
/// variable and with x in phis, and the two must agree.
static Divergence divergenceAfter(StringRef Body) {
  Words InVariables = compileGlsl((R"(#version 460
    #extension GL_KHR_shader_subgroup_ballot : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Out { uint words[]; };
    layout(binding = 1) coherent buffer Flags { uint flag; };
    layout(push_constant) uniform Pushed { uint n; };
    void set(out uint x) { x = gl_LocalInvocationIndex; }
    void main() {
      uint lane = gl_LocalInvocationIndex, x = 0u;
      )" + Body + " words[0] = ~x; }")
                                      .str());
  std::optional<Divergence> Result;
  for (const Words &Binary :
       {InVariables,
        lift(InVariables, {.passes = {api::Pass::Mem2Reg}}).Binary}) {
    Module M = parsed(Binary);
    const Instruction &Use = *llvm::find_if(
        M.instructions(), [](const Instruction &I) { return I.is(Op::OpNot); });
    Divergence Level =
        FunctionUniformity(M, M.functions()[Use.InFunction], Decorations(M))
            .ofValue(Use.Result);
    EXPECT_EQ(Result.value_or(Level), Level) << Body.str();
    Result = Level;
  }
  return *Result;
}

TEST(Uniformity, OfTheWorkgroup) {
  for (StringRef Body :
       {"x = max(n, gl_WorkGroupID.x);", "if (n > 2u) x = 1u; else x = n;",
        "for (uint i = 0u; i < n; ++i) { if (lane == i) words[lane] = i; x += "
        "i; }",
        "if (lane > n) return; uint y = 0u; while (y < n) ++y; x = y;",
        "if (n > 1u) { for (uint i = 0u; i < lane; ++i) words[i] = i; x = 2u; "
        "}"})
    EXPECT_EQ(divergenceAfter(Body), Divergence::None) << Body.str();
}

TEST(Uniformity, OfEachSubgroup) {
  for (StringRef Body : {"x = gl_SubgroupID;", "x = subgroupAdd(lane);",
                         "x = words[n];", "while (x < gl_SubgroupID) ++x;",
                         "if (subgroupBallot(lane > n).x != 0u) x = 1u;"})
    EXPECT_EQ(divergenceAfter(Body), Divergence::BetweenSubgroups)
        << Body.str();
}

TEST(Uniformity, OfNeither) {
  for (StringRef Body :
       {"x = words[lane];", "x = flag;", "x = subgroupInclusiveAdd(1u);",
        "x = subgroupBallotFindLSB(uvec4(lane));", "set(x);",
        "if (lane > n) x = 1u;", "while (x < lane) ++x;",
        "for (; x < n; ++x) if (lane == x) break;",
        ("for (;;) if (subgroupBroadcastFirst(lane) == lane) { x = "
         "subgroupAdd(lane); break; }"),
        "for (uint i = 0u; i < n; ++i) { if (lane == i) continue; ++x; }"})
    EXPECT_EQ(divergenceAfter(Body), Divergence::BetweenLanes) << Body.str();
}

} // namespace structurize::test
