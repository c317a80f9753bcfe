// Compares the declarations and the decorations of two modules.

#include "prove/Globals.h"

namespace structurize {

DecorationTable collectDecorations(const Module &M) {
  DecorationTable Table;
  for (const Instruction &I : M.instructions()) {
    if (isDecoration(I.opcode())) {
      Words &Own = Table[I.id(1)].emplace_back(I.words().vec());
      Own[1] = 0;
    }
  }
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpGroupDecorate)) {
      std::vector<Words> OfGroup = Table.lookup(I.id(1));
      for (Id Target : I.ids(2))
        if (!M.definition(Target, Op::OpDecorationGroup))
          llvm::append_range(Table[Target], OfGroup);
    }
  for (auto &[Target, Own] : Table)
    llvm::sort(Own);
  return Table;
}

/// What stands outside blocks and has a meaning, other than decorations.
static std::vector<const Instruction *> meaningful(const Module &M) {
  std::vector<const Instruction *> Found;
  for (const Instruction &I : M.instructions())
    if (I.InBlock == NoNode && !I.IsBetweenBlocks &&
        !isLineMarker(I.opcode()) && !isDecoration(I.opcode()) &&
        !I.is(Op::OpGroupDecorate) && !I.is(Op::OpName) &&
        !I.is(Op::OpModuleProcessed))
      Found.push_back(&I);
  return Found;
}

static bool mayBeAdded(const Instruction &I, const Module &Before) {
  StringRef Name = opcodeName(I.opcode());
  return I.Result != 0 && !Before.definition(I.Result) &&
         (Name.starts_with("Type") || Name.starts_with("Constant") ||
          I.is(Op::OpUndef));
}

static std::string show(const Module &M, const Instruction &I) {
  return M.show(I) + " (" + M.place(I) + ")";
}

Error compareGlobals(const Module &Before,
                     const DecorationTable &OldDecorations, const Module &After,
                     const DecorationTable &NewDecorations) {
  if (Before.version() != After.version())
    return fail(Fault::Different, "the SPIR-V versions differ");
  std::vector<const Instruction *> Old = meaningful(Before);
  size_t Matched = 0;
  for (const Instruction *I : meaningful(After)) {
    if (Matched < Old.size() && Old[Matched]->words() == I->words())
      ++Matched;
    else if (!mayBeAdded(*I, Before))
      return fail(Fault::Different,
                  "the second module has " + show(After, *I) +
                      (Matched < Old.size() ? " where the first has " +
                                                  show(Before, *Old[Matched])
                                            : ", which the first lacks"));
  }
  if (Matched < Old.size())
    return fail(Fault::Different,
                "the second module lacks " + show(Before, *Old[Matched]));

  for (const Module *M : {&Before, &After})
    for (const Instruction &I : M->instructions()) {
      ArrayRef<uint32_t> Targets;
      if (isDecoration(I.opcode()))
        Targets = I.words().slice(1, 1);
      if (I.is(Op::OpGroupDecorate))
        Targets = I.words().drop_front(2);
      for (uint32_t Word : Targets) {
        Id Target(Word);
        // Ids in function bodies may come and go; the proof looks at those.
        const Instruction *Twin = After.definition(Target);
        if (Twin && (Before.definition(Target) || Twin->InBlock == NoNode) &&
            OldDecorations.lookup(Target) != NewDecorations.lookup(Target))
          return fail(Fault::Different, "the decorations of " +
                                            After.describe(Target) + " differ");
      }
    }
  return Error::success();
}

} // namespace structurize
