// Finds the phis and selects that the validator forbids, and decides for each
// function whether they can be replaced.

#include "engine/graph/Dominators.h"
#include "meaning/Halves.h"
#include "mend/Replacer.h"

namespace structurize {
namespace {

struct ObstacleFinder {
  static constexpr const char *TooMany =
      "there are too many ways in which it could be made";

  /// Gives the reason if the choices cannot be replaced.
  std::string run() {
    int64_t Allowance = (1 << 18) + 32 * std::ssize(F.All);
    if (!Made.findAll(Allowance))
      return TooMany;
    Tree Dominators = dominatorTree(F.Graph);
    for (Node Block : Made.order())
      for (const Instruction &I : F.Blocks[Block].Body) {
        std::string Why = Made.isChosen(I.Result)
                              ? checkChosen(I, Dominators, Allowance)
                              : checkUser(I, Allowance);
        if (!Why.empty() || Allowance < 0)
          return Why.empty() ? TooMany : Why;
      }
    return "";
  }

  /// What a recipe does not carry has to be at hand wherever it is chosen.
  std::string checkChosen(const Instruction &I, const Tree &Dominators,
                          int64_t &Allowance) {
    for (RecipeIndex At : Made.of(I.Result)) {
      Allowance -= Made[At].Size;
      for (const Instruction *Needed : Made[At].Needs)
        if (Needed->InBlock == I.InBlock
                ? Needed > &I || I.is(Op::OpPhi)
                : !Dominators.encloses(Needed->InBlock, I.InBlock))
          return M.describe(Needed->Result) +
                 " can neither pass through a phi nor be computed again";
    }
    return "";
  }

  std::string checkUser(const Instruction &I, int64_t &Allowance) {
    constexpr size_t MaxCases = 4096;
    size_t Cases = 1;
    for (Id Operand : Made.chosenOperands(I))
      Cases = std::min(Cases * Made.of(Operand).size(), MaxCases + 1);
    if (Cases == 1 || isNonSemantic(M, I))
      return "";
    if (Cases == 0)
      return M.show(I) + " uses one that is undefined on every path";
    if (Cases > MaxCases)
      return TooMany;
    Allowance -= static_cast<int64_t>(Cases * I.size());
    TypeKind Kind = Types.kind(I.Type);
    bool Joins = I.Result == 0 || M.definition(I.Type, Op::OpTypeVoid) ||
                 Kind == TypeKind::Narrow ||
                 (passageOf(Kind).ByPhi && Kind != TypeKind::StridedPointer);
    if (!Joins || isTerminator(I.opcode()) || isVariable(I.opcode()))
      return M.show(I) + " uses it, and cannot stand in a branch";
    if (Kind == TypeKind::Narrow && isCopiedBitwise(I))
      return M.show(I) + " gives a 16-bit float that could pass a branch only "
                         "widened, which may change its bits";
    Branching.push_back(&I);
    return "";
  }

  bool isCopiedBitwise(const Instruction &I) {
    if (!CopiedBitwise) {
      CopiedBitwise.emplace();
      for (const Instruction &User : F.All)
        for (uint16_t Word : M.inputs(User))
          if (wideningMayShow(M, *M.definition(User.id(Word)), User))
            CopiedBitwise->insert(User.id(Word));
    }
    return CopiedBitwise->contains(I.Result);
  }

  const Module &M;
  const Function &F;
  const TypeClasses &Types;
  Recipes &Made;
  /// The users that need a branch, in the order of the blocks.
  std::vector<const Instruction *> Branching;
  std::optional<DenseSet<Id>> CopiedBitwise;
};

} // namespace

/// As the validator has it, so that a module which it accepts stays as it is.
static bool isForbidden(Mending &Own, const Instruction &Choice) {
  using spv::Capability;
  const Module &M = Own.M;
  Op Type = M.definition(Choice.Type)->opcode();
  // Spares most modules the table of types.
  if (Type >= Op::OpTypeBool && Type <= Op::OpTypeMatrix)
    return false;
  if (Type == Op::OpTypePointer && M.has(Capability::Kernel) &&
      M.has(Capability::Addresses))
    return false;
  TypeKind Kind = Own.Edits.types().kind(Choice.Type);
  if (Kind == TypeKind::Pointer || Kind == TypeKind::Resource)
    return !Own.Options.RelaxesPointers ||
           !(M.has(Capability::VariablePointers) ||
             M.has(Capability::VariablePointersStorageBuffer) ||
             M.has(Capability::PhysicalStorageBufferAddresses));
  if (!isUnchoosable(Kind) || Type < Op::OpTypeImage ||
      Type > Op::OpTypeSampledImage)
    return isUnchoosable(Kind) && Choice.is(Op::OpSelect) &&
           Type != Op::OpTypeStruct && Type != Op::OpTypeArray;
  if (Choice.is(Op::OpSelect) || llvm::any_of(optionsOf(Choice), [&](Id Own) {
        return M.definition(Own, Op::OpSampledImage);
      }))
    return true;
  return Kind == TypeKind::Handle && !Own.Options.IsBeforeLegalization;
}

Error dropNullPointers(Mending &State) {
  const Module &M = State.M;
  DenseSet<Id> Unused;
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpConstantNull) && M.definition(I.Type, Op::OpTypePointer) &&
        isUnchoosable(State.Edits.types().kind(I.Type)))
      Unused.insert(I.Result);
  for (const Instruction &I : M.instructions())
    if (!Unused.empty() && !I.is(Op::OpName) && !isDecoration(I.opcode()))
      for (uint16_t Word : M.idOperands(I))
        Unused.erase(I.id(Word));
  for (Id Null : Unused)
    State.Edits.erase(*M.definition(Null));
  return Error::success();
}

Error replaceChoices(Mending &Own) {
  const Module &M = Own.M;
  std::optional<CallGraph> Calls;
  for (const Function &F : M.functions()) {
    SmallVector<const Instruction *> Forbidden;
    for (const Instruction &I : F.All)
      if (isChoice(I) && isForbidden(Own, I))
        Forbidden.push_back(&I);
    if (Forbidden.empty())
      continue;
    llvm::erase_if(Forbidden, [Ranks = rankBlocks(F)](const Instruction *I) {
      return Ranks[I->InBlock] == NoNode;
    });
    if (Forbidden.empty())
      continue;

    auto Describe = [&](const Instruction &I) {
      return (I.is(Op::OpPhi) ? "the phi " : "the select ") +
             M.describe(I.Result) +
             " chooses between logical pointers or handles";
    };
    Recipes Made(M, F, Own.Edits);
    ObstacleFinder Finder{M, F, Own.Edits.types(), Made};
    if (std::string Why = Finder.run(); !Why.empty()) {
      for (const Instruction *I : Forbidden)
        if (I->Result >= Own.InputBound)
          return fail(Fault::Unsupported,
                      M.place(*I) +
                          ": --repair-ssa has to take a pointer or handle "
                          "through this block, but " +
                          Why);
      Own.Log.note(Flaw::UnmendedChoice, M, *Forbidden[0],
                   Describe(*Forbidden[0]) + ", and " + Why);
      continue;
    }
    for (const Instruction *I : Forbidden)
      Own.note(Flaw::Choice, *I, Describe(*I));
    if (Error E = replaceChoicesIn(Own, F, Made, Finder.Branching,
                                   Calls ? *Calls : Calls.emplace(M)))
      return E;
  }
  return Error::success();
}

} // namespace structurize
