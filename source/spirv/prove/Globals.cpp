// Compares the declarations and the decorations of two modules.

#include "spirv/prove/Globals.h"

namespace structurize {

DecorationTable collectDecorations(const Module &M) {
  DecorationTable Table;
  for (const Instruction &I : M.instructions()) {
    if (isDecoration(I.opcode())) {
      Words &Encoded = Table[I.id(1)].emplace_back(I.words().vec());
      Encoded[1] = 0;
    }
  }
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpGroupDecorate)) {
      std::vector<Words> GroupDecorations = Table.lookup(I.id(1));
      for (Id Target : I.ids(2))
        if (!M.definition(Target, Op::OpDecorationGroup))
          llvm::append_range(Table[Target], GroupDecorations);
    }
  for (auto &[Target, Entries] : Table)
    llvm::sort(Entries);
  return Table;
}

/// Returns the instructions outside blocks that have to match one by one: all
/// but decorations, names, lines and the record of tools.
static std::vector<const Instruction *> semanticGlobals(const Module &M) {
  std::vector<const Instruction *> Globals;
  for (const Instruction &I : M.instructions())
    if (I.InBlock == NoNode && !I.IsBetweenBlocks &&
        !isLineMarker(I.opcode()) && !isDecoration(I.opcode()) &&
        !I.is(Op::OpGroupDecorate) && !I.is(Op::OpName) &&
        !I.is(Op::OpModuleProcessed))
      Globals.push_back(&I);
  return Globals;
}

static bool mayBeAdded(const Instruction &I, const Module &Before) {
  return I.Result != 0 && !Before.definition(I.Result) &&
         (declaresType(I.opcode()) || declaresConstant(I.opcode()) ||
          I.is(Op::OpUndef));
}

static std::string showWithPlace(const Module &M, const Instruction &I) {
  return M.show(I) + " (" + M.place(I) + ")";
}

Error compareGlobals(const Module &Before,
                     const DecorationTable &OldDecorations, const Module &After,
                     const DecorationTable &NewDecorations) {
  if (Before.version() != After.version())
    return fail(Fault::Different, "the SPIR-V versions differ");
  std::vector<const Instruction *> Old = semanticGlobals(Before);
  size_t NumMatched = 0;
  for (const Instruction *I : semanticGlobals(After)) {
    if (NumMatched < Old.size() && Old[NumMatched]->words() == I->words())
      ++NumMatched;
    else if (!mayBeAdded(*I, Before))
      return fail(Fault::Different,
                  "the second module has " + showWithPlace(After, *I) +
                      (NumMatched < Old.size()
                           ? " where the first has " +
                                 showWithPlace(Before, *Old[NumMatched])
                           : ", which the first lacks"));
  }
  if (NumMatched < Old.size())
    return fail(Fault::Different, "the second module lacks " +
                                      showWithPlace(Before, *Old[NumMatched]));

  DenseSet<Id> Compared;
  for (const Module *M : {&Before, &After})
    for (const Instruction &I : M->instructions()) {
      ArrayRef<uint32_t> Targets;
      if (isDecoration(I.opcode()))
        Targets = I.words().slice(1, 1);
      if (I.is(Op::OpGroupDecorate))
        Targets = I.words().drop_front(2);
      for (uint32_t Word : Targets) {
        Id Target(Word);
        // An id that only one function body has is not compared here. The proof
        // of that function checks its decorations.
        const Instruction *NewDefinition = After.definition(Target);
        if (NewDefinition && Compared.insert(Target).second &&
            (Before.definition(Target) || NewDefinition->InBlock == NoNode) &&
            OldDecorations.lookup(Target) != NewDecorations.lookup(Target))
          return fail(Fault::Different, "the decorations of " +
                                            After.describe(Target) + " differ");
      }
    }
  return Error::success();
}

} // namespace structurize
