// Follows each jump of the input through the result, with the prover's routes,
// and counts the tests of flags on its way.

#include "spirv/report/FlagTests.h"

#include "spirv/prove/Routes.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

bool testsFlag(const Module &Before, const Module &After, const Function &F,
               Node Block) {
  return F.Graph.successors(Block).size() > 1 &&
         !Before.definition(F.Blocks[Block].Label) &&
         !Before.definition(F.Blocks[Block].terminator().id(1)) &&
         !After.scalarConstant(F.Blocks[Block].terminator().id(1));
}

/// The flag that Branch tests, behind the negation, the comparison and the load
/// that may lead up to its condition.
static Id flagOf(const Module &M, const Instruction &Branch) {
  const Instruction *Tested = M.definition(Branch.id(1));
  for (Op Skipped : {Op::OpLogicalNot, Op::OpIEqual, Op::OpLoad})
    if (Tested->is(Skipped))
      Tested = M.definition(Tested->id(3));
  return Tested->Result;
}

static void noteJump(FlagTest &Test, FlagTest::InputJump Jump) {
  constexpr size_t MaxListedJumps = 8;
  ++Test.JumpCount;
  Test.CostliestJumps.insert(llvm::find_if(Test.CostliestJumps,
                                           [&](const auto &Other) {
                                             return Other.Tests < Jump.Tests;
                                           }),
                             Jump);
  Test.CostliestJumps.truncate(
      std::min(Test.CostliestJumps.size(), MaxListedJumps));
}

/// Following the routes of a function may take BaseSteps, plus StepsPerBlock
/// for each block of the result. It needs a bound because, in code that was
/// laid flat, every jump may pass every test. Past it, the counts are reported
/// as incomplete.
static constexpr size_t BaseSteps = 1 << 16;
static constexpr size_t StepsPerBlock = 16;

FlagTests FlagTestFinder::find(const Function &Old, const Function &New) {
  FlagTests Result;
  DenseMap<Node, size_t> TestOfBlock;
  for (Node Block : New.Graph.nodes())
    if (testsFlag(Before, After, New, Block)) {
      TestOfBlock[Block] = Result.Tests.size();
      Result.Tests.push_back({New.Blocks[Block].Label,
                              flagOf(After, New.Blocks[Block].terminator())});
    }
  if (Result.Tests.empty())
    return Result;

  Pairing Pair(Before, Old, After, New);
  GlueEvaluator Glue(Pair, Rules ? *Rules : Rules.emplace(After),
                     GuardRowIndex(Pair));
  DenseSet<std::pair<Id, Id>> SeenJumps;
  size_t MaxSteps = BaseSteps + StepsPerBlock * New.Blocks.size();
  Result.IsComplete =
      visitDecidedRoutes(Pair, Glue, MaxSteps, [&](const Route &R) {
        auto PassedTests = llvm::filter_to_vector(
            R.NewPath, [&](Node Block) { return TestOfBlock.contains(Block); });
        if (PassedTests.empty())
          return;
        FlagTest::InputJump Jump{
            Old.Blocks[R.OldPath[0]].Label,
            R.EndsFunction ? NoId : Old.Blocks[R.OldPath[1]].Label,
            PassedTests.size()};
        llvm::sort(PassedTests);
        PassedTests.erase(llvm::unique(PassedTests), PassedTests.end());
        if (SeenJumps.insert({Jump.From, Jump.To}).second)
          for (Node Block : PassedTests)
            noteJump(Result.Tests[TestOfBlock[Block]], Jump);
      });
  return Result;
}

} // namespace structurize
