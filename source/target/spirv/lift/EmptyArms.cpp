// Bypasses the arms that only jump on. Many exist just to set a flag. If both
// edges of a selection then go straight to its merge block, selects choose the
// operands, and the selection goes:
//
//      H: branch c, A, B
//      A: jump M(1)           =>      H: jump M(select c, 1, 2)
//      B: jump M(2)

#include "target/spirv/lift/Tidy.h"

namespace structurize {

ArmChanges removeEmptyArms(FuncOp Function, MergeTable &Merges,
                           SpirvGlue &Glue) {
  ArmChanges Changes;
  // These blocks have a part in a construct, and must stay even if empty.
  DenseSet<Block *> NamedByMerge;
  for (auto &[Header, Declared] : Merges) {
    NamedByMerge.insert(Declared.Merge);
    if (Declared.IsLoop)
      NamedByMerge.insert_range(std::array{Header, Declared.Continue});
  }
  // An arm that enters a loop stays too, since nesting needs a plain jump
  // there.
  auto Bypass = [&](const Jump &Edge) {
    Block *Arm = Edge.Target;
    auto ArmJump = dyn_cast<spirv::BranchOp>(Arm->front());
    auto NextMerge = ArmJump ? Merges.find(ArmJump.getTarget()) : Merges.end();
    bool IsEmpty = ArmJump && Arm->hasOneUse() && Arm->getNumArguments() == 0 &&
                   !NamedByMerge.contains(Arm) &&
                   (NextMerge == Merges.end() || !NextMerge->second.IsLoop);
    return IsEmpty ? getJumps(ArmJump)[0] : Edge;
  };

  for (Block &B : Function.getBody()) {
    auto Branch = dyn_cast<spirv::BranchConditionalOp>(B.getTerminator());
    if (!Branch)
      continue;
    Jumps Direct = getJumps(Branch);
    Jumps Onward{Bypass(Direct[0]), Bypass(Direct[1])};
    std::optional<Jump> Folded;
    if (Onward[0].Target == Onward[1].Target) {
      auto It = Merges.find(&B);
      // A selection with a control, such as DontFlatten, has to stay a branch.
      if (It != Merges.end() && !It->second.IsLoop &&
          It->second.Merge == Onward[0].Target && It->second.Control[0] == 0)
        Folded = Glue.selectBetween(Branch, Onward[0], Onward[1]);
      // If the branch stays, its two labels have to differ. So one edge keeps
      // its empty arm.
      size_t Kept = Direct[0].Target == Onward[0].Target ? 1 : 0;
      if (!Folded)
        Onward[Kept] = Direct[Kept];
    }

    if (!Folded && Onward[0].Target == Direct[0].Target &&
        Onward[1].Target == Direct[1].Target)
      continue;
    Changes.HasChangedJumps = true;
    if (Folded) {
      NamedByMerge.erase(Folded->Target);
      Merges.erase(&B);
      Changes.HasFoldedSelections = true;
      replaceWithBranch(Branch, *Folded);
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
