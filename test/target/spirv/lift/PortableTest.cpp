// The default adds none of the shapes that some consumer gets wrong, and
// --portable also removes those of the input.

#include "oracle/Oracle.h"
#include "spirv/check/Constructs.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"

#include <set>

namespace structurize::test {

using Kind = DeclaredConstructs::Kind;

/// Names the unportable shapes in the last function. Ids from FirstAdded on are
/// those that lifting added.
static std::set<std::string> unportableShapes(const Words &Binary,
                                              uint32_t FirstAdded) {
  Module M = parsed(Binary);
  const Function &F = M.functions().back();
  DeclaredConstructs Nest(M, F);
  std::set<std::string> Shapes;
  for (Node Block : Nest.order()) {
    const auto &Innermost = Nest[Nest.innermost(Block)];
    const auto &Loop = Nest[Innermost.Loop];
    ArrayRef<Node> Targets = F.Graph.successors(Block);
    const Instruction &Branch = F.Blocks[Block].terminator();
    if (Branch.is(Op::OpSwitch) && Targets.size() == 1)
      Shapes.insert("one-body switch");
    if (Loop.Kind == Kind::Continue && Targets.size() > 1)
      Shapes.insert("branch in a continue construct");
    for (Node To : Targets) {
      if (Innermost.Kind == Kind::Case &&
          Nest[Nest.around(To)].Kind == Kind::Case &&
          Nest[Nest.around(To)].Header == To)
        Shapes.insert("fallthrough");
      if (Innermost.Switch != 0 && Innermost.Loop != 0 &&
          (To == Nest.merge(Loop.Header) ||
           To == Nest.continueTarget(Loop.Header)))
        Shapes.insert("loop exit from a switch");
    }
  }
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpUndef) && I.Result >= FirstAdded)
      Shapes.insert("undefined value");
  return Shapes;
}

TEST(Portable, AvoidsUndefinedValuesWhichTheDefaultUses) {
  std::set<std::string> ByDefault;
  for (uint32_t Seed : llvm::seq(300U)) {
    Words Input = Program(randomGraph(Seed)).binary();
    ByDefault.merge(unportableShapes(
        lift(Input, Seed % 3 == 0 ? AllPasses : api::Options()).Binary,
        Input[BoundWord]));
    EXPECT_THAT(
        unportableShapes(lift(Input, Portable).Binary, Input[BoundWord]),
        testing::IsEmpty())
        << Seed;
  }
  EXPECT_THAT(ByDefault, testing::ElementsAre("undefined value"));
}

TEST(Portable, ReachesStructuredFunctions) {
  for (uint32_t Seed : llvm::seq(100U)) {
    Words Structured = lift(Program(randomGraph(Seed)).binary(),
                            Seed % 2 == 0 ? SingleExit : api::Options())
                           .Binary;
    Words Output = lift(Structured, Portable).Binary;
    EXPECT_THAT(unportableShapes(Output, Structured[BoundWord]),
                testing::IsEmpty())
        << Seed;
    EXPECT_EQ(lift(Output, Portable).Binary, Output) << Seed;
  }
}

TEST(Portable, AloneChangesTheShapesThatTheInputDeclares) {
  Words Declared = voting(R"(
      if (lane > 3u) v = 2u;
      do {
        switch (key) { case 0u: v += 1u; case 1u: v += 2u; break; case 2u: continue; }
        switch (v) { default: if (lane == 9u) break; v *= 3u; }
      } while (++key < 5u);)");
  bool IsFirst = true;
  Words Input =
      stripMerges(Declared, [&] { return std::exchange(IsFirst, false); });
  auto ShapesIn = [&](const Words &Binary) {
    return unportableShapes(Binary, Input[BoundWord]);
  };
  ASSERT_THAT(ShapesIn(Declared), testing::SizeIs(4));
  EXPECT_EQ(ShapesIn(lift(Input).Binary), ShapesIn(Declared));
  EXPECT_THAT(ShapesIn(lift(Input, Portable).Binary), testing::IsEmpty());
}

TEST(Portable, PutsNoBallotIntoACaseWithSeveralWaysIn) {
  for (StringRef Body : {"switch (key) { case 0u: v = 1u; case 1u: VOTE; "
                         "break; default: v = 7u; }",
                         "switch (key) { case 0u: case 3u: if (lane > 1u) "
                         "VOTE; break; case 1u: v = 7u; }"})
    for (const Words &Input : {voting(Body), stripMerges(voting(Body))}) {
      Module M = parsed(lift(Input, Portable).Binary);
      EXPECT_EQ(simulate(M, LooseJoins::StayApart).buffer(16),
                simulate(parsed(voting(Body)), LooseJoins::Meet).buffer(16))
          << Body.str();
    }
}

TEST(Portable, HoldsAfterThePasses) {
  api::Options Options = AllPasses;
  Options.portable = Options.force = true;
  for (uint32_t Seed : llvm::seq(sampleSize(30))) {
    Words Input = compileGlsl(randomGlsl(Seed));
    EXPECT_THAT(unportableShapes(lift(Input, Options).Binary, Input[BoundWord]),
                testing::IsEmpty())
        << Seed;
  }
}

} // namespace structurize::test
