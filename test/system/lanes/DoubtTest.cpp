// An operation is *in doubt* if the input does not settle which lanes run it
// together. These tests check, for each kind of operation, when the tool
// refuses for that reason and when it must not.

#include "spirv/check/Constructs.h"
#include "system/lanes/Sample.h"

namespace structurize::test {

using testing::AllOf;
using testing::HasSubstr;

static constexpr StringRef TwoExits = "e:h h:tm t:vc v:m c:h m:";
static constexpr StringRef TwoBackEdges = "e:h h:hv v:hm m:";
static constexpr StringRef TwoEntries = "e:av a:v v:am m:";

TEST(Doubt, NamesTheOperationTheCauseAndTheRemedy) {
  for (auto [Text, Cause, Remedy] :
       {std::tuple(TwoExits, "several ways out", "--loop-exits"),
        std::tuple(TwoBackEdges, "two loops with one header", "OpLoopMerge"),
        std::tuple(TwoEntries, "irreducible", "one entry")}) {
    Words Input = sample(Text, "");
    EXPECT_THAT(refusal(Input),
                AllOf(HasSubstr("= OpGroupNonUniformBallot"), HasSubstr(Cause),
                      HasSubstr(Remedy), HasSubstr("--guess-lanes")));
    EXPECT_NE(lift(Input, Guessing).Messages, "");
    EXPECT_THAT(refusal(Input, {.strict = true, .guess_lanes = true}),
                HasSubstr("[--strict]"));
  }
}

TEST(Doubt, LoopExitsSettleOnlyBreakPaths) {
  for (const api::Options &Options : {ExitsInside, ExitsAfter}) {
    EXPECT_EQ(lift(sample(TwoExits, ""), Options).Messages, "");
    EXPECT_NE(refusal(sample(TwoBackEdges, ""), Options), "");
    EXPECT_NE(refusal(sample(TwoEntries, ""), Options), "");
  }
}

TEST(Doubt, MergesSettleIt) {
  EXPECT_EQ(lift(sample(TwoExits, "h=mc")).Messages, "");
  EXPECT_EQ(lift(sample(TwoBackEdges, "h=vh")).Messages, "");
  // The back edge from inside a selection is a continue.
  EXPECT_NE(refusal(sample("e:h h:s s:av a:c v:cm c:h m:", "")), "");
  EXPECT_EQ(lift(sample("e:h h:s s:av a:c v:cm c:h m:", "s=v")).Messages, "");
}

TEST(Doubt, NeedsLanesThatCanPart) {
  for (StringRef Text : {TwoExits, TwoBackEdges, TwoEntries}) {
    Program Shader = sampleProgram(Text, "");
    Shader.Counting = {0, 1, 2, 3, 4, 5};
    EXPECT_EQ(lift(Shader.binary()).Messages, "") << Text.str();
  }
}

TEST(Doubt, OnlyExitAndMeetingOfExitsLeadAfterTheLoop) {
  EXPECT_TRUE(hasSameLanes(sample(OneExit, BallotAfter),
                           lift(sample(OneExit, "")).Binary));
  StringRef Meeting = "e:h h:at t:bc a:v b:v c:h v:";
  EXPECT_TRUE(hasSameLanes(lift(sample(Meeting, "h=vc")).Binary,
                           lift(sample(Meeting, "")).Binary));
  // A continue of the outer loop has no code that could be in the inner one.
  EXPECT_EQ(lift(sample("e:o o:hm h:bv b:oh v:o m:", "")).Messages, "");
}

TEST(Doubt, EvenTheOnlyExitOfAShaderFromLlvmIs) {
  Words Input = sample(OneExit, "");
  Input[GeneratorWord] = 43U << 16;
  EXPECT_THAT(refusal(Input), HasSubstr("convergence tokens"));
  EXPECT_NE(refusal(Input, ExitsInside), "");
  EXPECT_EQ(lift(Input, ExitsAfter).Messages, "");
}

TEST(Doubt, LanesOfSeveralLabelsMeetWithoutPortable) {
  StringRef Body =
      "switch (key) { case 1u: case 2u: VOTE; break; default: v = 3u; }";
  Module M = parsed(lift(stripMerges(voting(Body))).Binary);
  EXPECT_EQ(simulate(M, LooseJoins::StayApart).buffer(16),
            simulate(parsed(voting(Body)), LooseJoins::Meet).buffer(16));
}

TEST(Doubt, LanesOfADefaultMeetWhateverTheirSelectors) {
  for (StringRef Body :
       {"switch (key) { case 1u: return; case 2u: return; } VOTE;",
        "switch (key) { case 1u: v = 3u; break; default: VOTE; } VOTE;",
        R"(for (uint i = 0u; i < 3u; ++i) {
             switch (key + i) { case 2u: v++; continue; }
             if (lane > 1u) VOTE;
           })"}) {
    Module M = parsed(lift(stripMerges(voting(Body))).Binary);
    EXPECT_EQ(simulate(M, LooseJoins::StayApart).buffer(16),
              simulate(parsed(voting(Body)), LooseJoins::Meet).buffer(16))
        << Body.str();
  }
}

/// A nest of loops without merges, with a ballot in the innermost.
static Words nestOfLoops(uint32_t Depth) {
  Graph Targets;
  for (uint32_t Level : llvm::seq(Depth + 1))
    Targets.push_back({Level + 1});
  for (uint32_t Level : llvm::seq(Depth))
    Targets.push_back({Depth + Level + 2, Depth - Level});
  Targets.emplace_back();
  Program Shader(Targets);
  Shader.Voters = {Depth};
  Shader.VotesSteer = false;
  return Shader.binary();
}

TEST(Depth, DefaultGivesWayToLanesAndAGivenLimitDoesNot) {
  LiftOutput Result = lift(nestOfLoops(130), {.validate = false});
  EXPECT_EQ(Result.Messages, "");
  Module M = parsed(Result.Binary);
  EXPECT_GE(DeclaredConstructs(M, M.functions().front()).depth(), 130U);
  EXPECT_THAT(refusal(nestOfLoops(130), {.max_depth = 127}),
              HasSubstr("raise --max-depth"));
  EXPECT_THAT(
      lift(nestOfLoops(9), {.max_depth = 8, .guess_lanes = true}).Messages,
      HasSubstr("dispatch loop"));
}

/// A compute shader with an array of buffers, `many`. Each lane has a `key`
/// below 4, and SUM adds a ballot to the lane's word.
static Words withResources(StringRef Body, StringRef Functions = "") {
  return compileGlsl((R"(#version 460
    #extension GL_KHR_shader_subgroup_ballot : require
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Out { uint words[]; };
    layout(binding = 1) buffer In { uint word; } many[4];
    #define SUM words[lane] += subgroupBallot(true).x
    )" + Functions + R"(
    void main() {
      uint lane = gl_GlobalInvocationID.x, key = lane % 4u;
      )" + Body + "}")
                         .str());
}

static std::optional<std::string> undefinedBehaviourOf(const Words &Binary) {
  return simulate(parsed(Binary), LooseJoins::Meet).Undefined;
}

static void expectDefined(const Words &Original) {
  ASSERT_EQ(undefinedBehaviourOf(Original), std::nullopt);
  LiftOutput Result = lift(stripMerges(Original));
  EXPECT_EQ(Result.Messages, "");
  EXPECT_TRUE(hasSameLanes(Original, Result.Binary));
  for (const api::Options &Options :
       {ExitsAfter, AllPasses, {.passes = {api::Pass::Whilify}}})
    EXPECT_EQ(undefinedBehaviourOf(lift(stripMerges(Original), Options).Binary),
              std::nullopt);
}

TEST(UniformIndex, StaysInTheLoopThatMakesItUniform) {
  for (StringRef Body : {"for (uint i = 0u;; ++i) if (i == key) { words[lane] "
                         "= many[i].word; break; }",
                         "for (uint i = 0u;; ++i) if (i == key) { words[lane] "
                         "= many[key].word; return; }",
                         R"(for (;;) if (subgroupBroadcastFirst(key) == key) {
             words[lane] = many[key].word; break;
           })",
                         R"(for (uint i = 0u;; ++i) if (i >= key) {
             for (uint j = 0u; j < lane; ++j) words[lane] += j;
             words[lane] += many[i].word; break;
           }
           SUM;)"}) {
    SCOPED_TRACE(Body.str());
    expectDefined(withResources(Body));
  }
}

TEST(UniformIndex, IsKnownWhereItIsLoadedOrComputedAgain) {
  for (StringRef Index : {"gl_GlobalInvocationID.x % 4u", "words[lane + 16u]"})
    for (StringRef Test : {"==", ">="}) {
      std::string Body =
          ("words[lane + 16u] = key; for (uint i = 0u;; ++i) if (i " + Test +
           " " + Index + ") { words[lane] = many[" + Index + "].word; break; }")
              .str();
      SCOPED_TRACE(Body);
      Words Original = withResources(Body);
      ASSERT_EQ(undefinedBehaviourOf(Original), std::nullopt);
      EXPECT_EQ(undefinedBehaviourOf(lift(stripMerges(Original)).Binary),
                std::nullopt);
    }
}

TEST(UniformIndex, NeedsNoLoopAfterABarrierOrAnExchange) {
  for (StringRef Rest : {"barrier(); words[lane] = get(0u, i);",
                         "words[lane] = many[subgroupBroadcastFirst(i)].word;"})
    expectDefined(withResources(
        ("uint i = 0u; while (i < key) ++i; " + Rest).str(),
        "uint get(uint at, uint more) { return many[at].word + more; }"));
}

TEST(UniformIndex, NeverHoldsABarrierInALoop) {
  Words Bare =
      stripMerges(withResources("uint i = 0u; while (i < key) ++i; words[lane] "
                                "= many[i].word; barrier();"));
  for (const api::Options &Options : {{}, ExitsInside})
    EXPECT_THAT(refusal(Bare, Options), HasSubstr("mark the index NonUniform"));
}

TEST(UniformIndex, IsFollowedIntoACall) {
  expectDefined(withResources(
      "for (uint i = 0u;; ++i) if (i == key) { words[lane] = get(i); break; }",
      "uint get(uint i) { return many[i].word; }"));
  expectDefined(withResources(
      "for (at = 0u;; ++at) if (at >= key) { words[lane] = get(); break; }",
      "uint at; uint get() { return many[at].word; }"));
}

TEST(UniformIndex, PullsAgainstAnOperationThatBelongsAfterTheLoop) {
  auto Bare = [](const Twine &Index) {
    return stripMerges(withResources(
        ("uint i = 0u; while (i < key) ++i; SUM; words[lane] += many[" + Index +
         "].word;")
            .str()));
  };
  EXPECT_THAT(refusal(Bare("i")), HasSubstr("mark the index NonUniform"));
  EXPECT_EQ(lift(Bare("i"), ExitsAfter).Messages, "");
  EXPECT_EQ(lift(Bare("nonuniformEXT(i)")).Messages, "");
  EXPECT_EQ(lift(Bare("lane / 64u")).Messages, "");
  EXPECT_EQ(lift(Bare("key")).Messages, "");
}

TEST(Barrier, LeavesNoDoubtAboutWhatFollows) {
  expectDefined(withResources(
      R"(for (uint i = 0u;; ++i) { if (i == 9u) return; if (i == key) break; }
         barrier(); SUM; if (key == 1u) SUM;)"));
  expectDefined(withResources(
      R"(for (uint i = 0u;; ++i) { if (i == 9u) return; if (i == key) break; }
         for (uint j = 0u; j < 2u; ++j) wait();)",
      "void wait() { barrier(); }"));
}

TEST(Barrier, FollowsAnInnerLoopWhateverItsExits) {
  for (StringRef Inner :
       {"", "if (i == 99u) return;", "if (i == 99u) break;"}) {
    Words OneLoop =
        withResources(("uint i = 0u, round = 0u; for (;;) { " + Inner +
                       " if (++i < key) continue; barrier(); i = 0u; if "
                       "(++round == 2u) break; }")
                          .str());
    ASSERT_NE(undefinedBehaviourOf(OneLoop), std::nullopt);
    EXPECT_EQ(undefinedBehaviourOf(lift(stripMerges(OneLoop)).Binary),
              std::nullopt)
        << Inner.str();
  }
}

TEST(Barrier, OfASubgroupSeesTheOtherLanes) {
  Words Original = withResources("for (;;) if (subgroupElect()) { words[0]++; "
                                 "subgroupBarrier(); break; }");
  EXPECT_THAT(refusal(stripMerges(Original)), HasSubstr("waterfall loop"));
}

TEST(Lock, IsReleasedInTheLoopThatWaitsForIt) {
  Words Original = withResources(R"(bool done = false;
      while (!done)
        if (atomicCompSwap(words[0], 0u, 1u) == 0u) {
          words[1]++; atomicExchange(words[0], 0u); done = true;
        })");
  Module M = parsed(lift(Original, AllPasses).Binary);
  auto FindFirst = [&](Op Opcode) {
    return llvm::find_if(M.instructions(),
                         [&](const Instruction &I) { return I.is(Opcode); });
  };
  const Instruction *Continue = M.definition(FindFirst(Op::OpLoopMerge)->id(2));
  EXPECT_LT(FindFirst(Op::OpAtomicExchange), Continue);
}

TEST(Barrier, InEveryIterationMakesItOneLoop) {
  Words Original = withResources(
      R"(for (uint i = 0u;; ++i) {
           barrier();
           if (i < key) continue;
           if (i == 5u) break;
         })");
  expectDefined(Original);
  EXPECT_EQ(count(lift(stripMerges(Original)).Binary, Op::OpLoopMerge), 1U);
}

TEST(Barrier, GetsItsLanesInBothForms) {
  Program Shader(parseGraph("e:h h:hb b:mh m:"));
  Shader.Barrier = 2;
  for (const api::Options &Options : {{}, SingleExit})
    EXPECT_EQ(undefinedBehaviourOf(lift(Shader.binary(), Options).Binary),
              std::nullopt);
}

} // namespace structurize::test
