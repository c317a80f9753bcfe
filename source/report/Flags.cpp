// Follows each jump of the input through the result, as the prover does.

#include "report/Flags.h"

#include "prove/Routes.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

bool testsFlag(const Module &Before, const Module &After, const Function &F,
               Node Block) {
  return F.Graph.successors(Block).size() > 1 &&
         !Before.definition(F.Blocks[Block].Label) &&
         !Before.definition(F.Blocks[Block].terminator().id(1)) &&
         !After.scalarConstant(F.Blocks[Block].terminator().id(1));
}

static Id flagOf(const Module &M, const Instruction &Branch) {
  const Instruction *Tested = M.definition(Branch.id(1));
  for (Op Skipped : {Op::OpLogicalNot, Op::OpIEqual, Op::OpLoad})
    if (Tested->is(Skipped))
      Tested = M.definition(Tested->id(3));
  return Tested->Result;
}

static void noteJump(FlagTest &Test, FlagTest::Jump Own) {
  constexpr size_t Listed = 8;
  ++Test.JumpCount;
  Test.Dearest.insert(
      llvm::find_if(Test.Dearest,
                    [&](const auto &Other) { return Other.Tests < Own.Tests; }),
      Own);
  Test.Dearest.truncate(std::min(Test.Dearest.size(), Listed));
}

FlagUse FlagFinder::find(const Function &Old, const Function &New) {
  FlagUse Found;
  DenseMap<Node, size_t> TestIn;
  for (Node Block : New.Graph.nodes())
    if (testsFlag(Before, After, New, Block)) {
      TestIn[Block] = Found.Tests.size();
      Found.Tests.push_back({New.Blocks[Block].Label,
                             flagOf(After, New.Blocks[Block].terminator())});
    }
  if (Found.Tests.empty())
    return Found;

  Pairing Both(Before, Old, After, New);
  GlueEvaluator Glue(Both, Rules ? *Rules : Rules.emplace(After),
                     GuardRows(Both));
  DenseSet<std::pair<Id, Id>> Seen;
  // In code that was laid flat, each jump may pass each test.
  size_t MaxSteps = (1 << 16) + 16 * New.Blocks.size();
  Found.IsComplete =
      visitDecidedRoutes(Both, Glue, MaxSteps, [&](const Route &R) {
        auto Passed = llvm::filter_to_vector(
            R.NewPath, [&](Node Block) { return TestIn.contains(Block); });
        if (Passed.empty())
          return;
        FlagTest::Jump Own{Old.Blocks[R.OldPath[0]].Label,
                           R.EndsFunction ? NoId
                                          : Old.Blocks[R.OldPath[1]].Label,
                           Passed.size()};
        llvm::sort(Passed);
        Passed.erase(llvm::unique(Passed), Passed.end());
        if (Seen.insert({Own.From, Own.To}).second)
          for (Node Block : Passed)
            noteJump(Found.Tests[TestIn[Block]], Own);
      });
  return Found;
}

} // namespace structurize
