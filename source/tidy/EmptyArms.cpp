// Bypasses the arms that only jump on.

#include "tidy/Tidy.h"

namespace structurize {

ArmChanges removeEmptyArms(FuncOp Function, MergeTable &Merges) {
  ArmChanges Changes;
  DenseSet<Block *> Named;
  for (auto &[Header, Own] : Merges) {
    Named.insert(Own.Merge);
    if (Own.IsLoop)
      Named.insert_range(std::array{Header, Own.Continue});
  }
  auto Skip = [&](const Jump &Edge) {
    Block *Arm = Edge.Target;
    auto Onward = dyn_cast<spirv::BranchOp>(Arm->front());
    auto Entered = Onward ? Merges.find(Onward.getTarget()) : Merges.end();
    bool IsEmpty = Onward && Arm->hasOneUse() && Arm->getNumArguments() == 0 &&
                   !Named.contains(Arm) &&
                   (Entered == Merges.end() || !Entered->second.IsLoop);
    return IsEmpty ? getJumps(Onward)[0] : Edge;
  };

  for (Block &B : Function.getBody()) {
    auto Branch = dyn_cast<spirv::BranchConditionalOp>(B.getTerminator());
    if (!Branch)
      continue;
    Jumps Direct = getJumps(Branch);
    Jumps Onward{Skip(Direct[0]), Skip(Direct[1])};
    std::optional<Jump> Both;
    if (Onward[0].Target == Onward[1].Target) {
      auto Own = Merges.find(&B);
      if (Own != Merges.end() && !Own->second.IsLoop &&
          Own->second.Merge == Onward[0].Target && Own->second.Control[0] == 0)
        Both = selectBetween(Branch, Onward[0], Onward[1]);
      // The two labels of a branch that stays have to differ.
      size_t Kept = Direct[0].Target == Onward[0].Target ? 1 : 0;
      if (!Both)
        Onward[Kept] = Direct[Kept];
    }

    if (!Both && Onward[0].Target == Direct[0].Target &&
        Onward[1].Target == Direct[1].Target)
      continue;
    Changes.Jumps = true;
    if (Both) {
      Named.erase(Both->Target);
      Merges.erase(&B);
      Changes.Selects = true;
      replaceWithBranch(Branch, *Both);
    } else {
      setJumps(Branch, Onward);
    }
    for (const Jump &Old : Direct)
      if (Old.Target->hasNoPredecessors())
        Old.Target->erase();
  }
  return Changes;
}

} // namespace structurize
