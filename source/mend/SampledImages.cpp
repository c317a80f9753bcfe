// Makes a sampled image again in each other block that uses it.

#include "mend/Steps.h"

namespace structurize {

/// The loads of its image and sampler belong in that block too.
static Id remake(Mending &Own, const Instruction &Sampled, Words &Into) {
  const Module &M = Own.M;
  Words Model = Sampled.words().vec();
  for (uint16_t Word : M.idOperands(Sampled))
    if (const Instruction *Load = M.definition(Sampled.id(Word), Op::OpLoad);
        Load &&
        Own.Edits.types().kind(M.typeOf(Load->id(3))) == TypeKind::Resource)
      Model[Word] = Own.Edits.repeat(Into, *Load, Load->words());
  return Own.Edits.repeat(Into, Sampled, Model);
}

static void remakeIn(Mending &Own, const Function &F) {
  const Module &M = Own.M;
  std::optional<Table<Node, Node>> Ranks;
  DenseMap<std::pair<Id, Node>, Id> Copies;
  for (const Instruction &I : F.All) {
    if (I.InBlock == NoNode || I.is(Op::OpPhi) || isMerge(I.opcode()))
      continue;
    for (uint16_t Word : M.idOperands(I)) {
      const Instruction *Sampled = M.definition(I.id(Word), Op::OpSampledImage);
      if (!Sampled || Sampled->InBlock == I.InBlock ||
          Sampled->InBlock == NoNode)
        continue;
      if ((Ranks ? *Ranks : Ranks.emplace(rankBlocks(F)))[I.InBlock] == NoNode)
        continue;
      Id &Copy = Copies[{Sampled->Result, I.InBlock}];
      if (Copy == 0) {
        Own.note(Flaw::StraySampledImage, I,
                 "the sampled image " + M.describe(Sampled->Result) +
                     " is used outside its block");
        Copy = remake(Own, *Sampled, Own.Edits.beforeUse(I));
      }
      Own.Edits.instead(I)[Word] = Copy;
    }
  }
}

Error remakeSampledImages(Mending &Own) {
  auto Is = [](Op Wanted) {
    return [=](const Instruction &I) { return I.is(Wanted); };
  };
  if (llvm::any_of(Own.M.globals(), Is(Op::OpTypeSampledImage)))
    for (const Function &F : Own.M.functions())
      if (llvm::any_of(F.All, Is(Op::OpSampledImage)))
        remakeIn(Own, F);
  return Error::success();
}

} // namespace structurize
