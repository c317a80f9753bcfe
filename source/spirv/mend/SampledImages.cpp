// SPIR-V requires an OpSampledImage to stand in the block that uses it. This
// step repeats the instruction before the first use in each other block. That
// is safe because it has no side effects, and its operands dominate the use.

#include "spirv/mend/MendSteps.h"

namespace structurize {

/// Appends a copy of Sampled to Into, and returns its result. The loads of its
/// image and sampler belong in that block too, and are repeated if they read a
/// descriptor, which never changes.
static Id rematerializeSampledImage(MendContext &Context,
                                    const Instruction &Sampled, Words &Into) {
  const Module &M = Context.M;
  Words CopyWords = Sampled.words().vec();
  for (uint16_t Word : M.idOperands(Sampled))
    if (const Instruction *Load = M.definition(Sampled.id(Word), Op::OpLoad);
        Load &&
        Context.Edits.types().kind(M.typeOf(Load->id(3))) == TypeKind::Resource)
      CopyWords[Word] = Context.Edits.clone(Into, *Load, Load->words());
  return Context.Edits.clone(Into, Sampled, CopyWords);
}

static void remakeSampledImagesIn(MendContext &Context, const Function &F) {
  const Module &M = Context.M;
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
        Context.note(Flaw::StraySampledImage, I,
                     "the sampled image " + M.describe(Sampled->Result) +
                         " is used outside its block");
        Copy = rematerializeSampledImage(Context, *Sampled,
                                         Context.Edits.beforeUse(I));
      }
      Context.Edits.replacement(I)[Word] = Copy;
    }
  }
}

Error remakeSampledImages(MendContext &Context) {
  auto HasOpcode = [](Op Opcode) {
    return [=](const Instruction &I) { return I.is(Opcode); };
  };
  if (llvm::any_of(Context.M.globals(), HasOpcode(Op::OpTypeSampledImage)))
    for (const Function &F : Context.M.functions())
      if (llvm::any_of(F.All, HasOpcode(Op::OpSampledImage)))
        remakeSampledImagesIn(Context, F);
  return Error::success();
}

} // namespace structurize
