// Looks for the shapes that docs/command-line.md lists under portable output.

#include "check/Portable.h"

#include "check/Constructs.h"

namespace structurize {

using Kind = DeclaredConstructs::Kind;

static bool takesUndefined(const Module &M, const Instruction &Phi,
                           const TypeClasses &Types) {
  return Phi.is(Op::OpPhi) && Types.hasNull(Phi.Type) &&
         passageOf(Types.kind(Phi.Type)).isFree() &&
         llvm::any_of(Phi.ids(3), [&](Id Passed) {
           return M.definition(Passed, Op::OpUndef) != nullptr;
         });
}

static bool hasDislikedBranch(const Function &F, const DeclaredConstructs &Nest,
                              Node Block) {
  const auto &Own = Nest[Nest.within(Block)];
  const auto &Loop = Nest[Own.Loop];
  ArrayRef<Node> Targets = F.Graph.successors(Block);
  bool IsSwitch = F.Blocks[Block].terminator().is(Op::OpSwitch);
  if (Targets.size() == 1 ? IsSwitch : Own.InContinue)
    return true;
  return llvm::any_of(Targets, [&](Node To) {
    const auto &Entered = Nest[Nest.around(To)];
    bool FallsThrough = Entered.Is == Kind::Case && Entered.Header == To &&
                        Nest[Entered.Parent].Header != Block &&
                        !Nest.dominators().encloses(To, Block);
    bool LeavesLoop = Own.Switch != WholeFunction &&
                      Own.Loop != WholeFunction &&
                      (To == Nest.merge(Loop.Header) ||
                       To == Nest.continueTarget(Loop.Header));
    return FallsThrough || LeavesLoop;
  });
}

bool hasDislikedShape(const Module &M, const Function &F,
                      const CallGraph &Calls, const TypeClasses &Types) {
  DeclaredConstructs Nest(M, F);
  Table<Node, unsigned> Labels(F.Graph.size());
  for (const BasicBlock &Own : F.Blocks)
    if (Own.terminator().is(Op::OpSwitch))
      for (Id Label : M.targets(Own.terminator()))
        ++Labels[M.block(F, Label)];
  Table<ConstructIndex, bool> InCrowdedCase;
  for (const auto &Own : Nest.all())
    InCrowdedCase.add(Own.Is != Kind::Function &&
                      (InCrowdedCase[Own.Parent] ||
                       (Own.Is == Kind::Case && Labels[Own.Header] > 1)));

  return llvm::any_of(Nest.order(), [&](Node Block) {
    ConstructIndex Own = Nest.within(Block);
    return hasDislikedBranch(F, Nest, Block) ||
           ((InCrowdedCase[Own] || Nest[Own].InContinue) &&
            Calls.first(F.Blocks[Block], Convergence::Convergent)) ||
           llvm::any_of(F.Blocks[Block].Body, [&](const Instruction &I) {
             return takesUndefined(M, I, Types);
           });
  });
}

} // namespace structurize
