// The step that removes pointer choices: the phis and selects of logical
// pointers, and of handles such as images, that the validator forbids.
// Compilers that were made for CPUs write them freely, as in
// `*(c ? &a : &b) = x`.
//
// For each function that has one:
//
//  1. Recipes.h finds the expressions that each pointer may stand for, and
//     defines the terms "chosen" and "recipe".
//  2. This file looks for an obstacle to rematerializing them at their uses. A
//     function is rewritten wholly or not at all, so this precedes any edit.
//  3. ConvergentUsers.h decides which uses may go into a branch.
//  4. ChoiceReplacer.h rewrites the function.

#include "engine/Budget.h"
#include "engine/graph/Dominators.h"
#include "spirv/meaning/HalfFloats.h"
#include "spirv/mend/ChoiceReplacer.h"

namespace structurize {
namespace {

class ObstacleFinder {
public:
  /// Why a function's choices cannot be replaced, as part of a message.
  using Obstacle = std::string;

  ObstacleFinder(const Module &M, const Function &F, const TypeClasses &Types,
                 RecipeAnalysis &Recipes)
      : M(M), F(F), Types(Types), Recipes(Recipes),
        Steps(BaseSteps + StepsPerInstruction * F.All.size()) {}

  /// Runs the analysis of recipes, and returns the first obstacle, if any.
  std::optional<Obstacle> run() {
    if (!Recipes.run(Steps))
      return TooManyRecipes;
    Tree Dominators = dominatorTree(F.Graph);
    for (Node Block : Recipes.order())
      for (const Instruction &I : F.Blocks[Block].Body) {
        if (std::optional<Obstacle> Reason = Recipes.isChosen(I.Result)
                                                 ? checkChosen(I, Dominators)
                                                 : checkUser(I))
          return Reason;
        if (Steps.isExceeded())
          return TooManyRecipes;
      }
    return std::nullopt;
  }

  /// Returns the instructions that have an operand with several recipes, in the
  /// order of the blocks. The list is complete if run found no obstacle.
  ArrayRef<const Instruction *> ambiguousUsers() const {
    return AmbiguousUsers;
  }

private:
  /// Finding the recipes and writing them out may take BaseSteps plus
  /// StepsPerInstruction for each instruction of the function, where a step is
  /// about one word. To need more is an obstacle.
  static constexpr size_t BaseSteps = 1 << 18;
  static constexpr size_t StepsPerInstruction = 32;
  /// The most copies that may be made of one user.
  static constexpr size_t MaxCases = 4096;
  static constexpr const char *TooManyRecipes =
      "there are too many ways in which it could be made";

  /// No phi carries the fixed values of a recipe, so they have to dominate each
  /// chosen value that has the recipe.
  std::optional<Obstacle> checkChosen(const Instruction &I,
                                      const Tree &Dominators) {
    for (RecipeIndex Index : Recipes.of(I.Result)) {
      Steps.spend(Recipes[Index].Size);
      for (const Instruction *Fixed : Recipes[Index].FixedValues)
        if (Fixed->InBlock == I.InBlock
                ? Fixed > &I || I.is(Op::OpPhi)
                : !Dominators.encloses(Fixed->InBlock, I.InBlock))
          return M.describe(Fixed->Result) +
                 " can neither pass through a phi nor be computed again";
    }
    return std::nullopt;
  }

  /// A user is repeated for each combination of the recipes of its operands. If
  /// there are several, it has to be able to stand in a branch, and its result
  /// to pass through the phi after it.
  std::optional<Obstacle> checkUser(const Instruction &I) {
    size_t Cases = 1;
    for (Id Operand : Recipes.chosenOperands(I))
      Cases = std::min(Cases * Recipes.of(Operand).size(), MaxCases + 1);
    if (Cases == 1 || isNonSemantic(M, I))
      return std::nullopt;
    if (Cases == 0)
      return M.show(I) + " uses one that is undefined on every path";
    if (Cases > MaxCases)
      return TooManyRecipes;
    Steps.spend(Cases * I.size());
    TypeKind Kind = Types.kind(I.Type);
    bool CanJoin =
        I.Result == 0 || M.definition(I.Type, Op::OpTypeVoid) ||
        Kind == TypeKind::Narrow ||
        (carryRulesOf(Kind).ByPhi && Kind != TypeKind::StridedPointer);
    if (!CanJoin || isTerminator(I.opcode()) || isVariable(I.opcode()))
      return M.show(I) + " uses it, and cannot stand in a branch";
    if (Kind == TypeKind::Narrow && isCopiedBitwise(I))
      return M.show(I) + " gives a 16-bit float that could pass a branch only "
                         "widened, which may change its bits";
    AmbiguousUsers.push_back(&I);
    return std::nullopt;
  }

  /// Whether I gives a 16-bit float that a user could tell from a widened copy.
  bool isCopiedBitwise(const Instruction &I) {
    if (!CopiedBitwise) {
      CopiedBitwise.emplace();
      for (const Instruction &User : F.All)
        for (uint16_t Word : M.inputs(User))
          if (isWideningObservable(M, *M.definition(User.id(Word)), User))
            CopiedBitwise->insert(User.id(Word));
    }
    return CopiedBitwise->contains(I.Result);
  }

  const Module &M;
  const Function &F;
  const TypeClasses &Types;
  RecipeAnalysis &Recipes;
  Budget Steps;
  std::vector<const Instruction *> AmbiguousUsers;
  /// This is computed on first use, since few functions have such floats.
  std::optional<DenseSet<Id>> CopiedBitwise;
};

} // namespace

/// Whether the validator refuses this phi or select. The test follows the
/// validator and not the specification, so that a module which the validator
/// accepts stays as it is.
static bool isForbidden(MendContext &Context, const Instruction &Choice) {
  using spv::Capability;
  const Module &M = Context.M;
  Op Type = M.definition(Choice.Type)->opcode();
  // Scalars, vectors and matrices are settled here, which spares most modules
  // the cost of classifying their types.
  if (Type >= Op::OpTypeBool && Type <= Op::OpTypeMatrix)
    return false;
  if (Type == Op::OpTypePointer && M.has(Capability::Kernel) &&
      M.has(Capability::Addresses))
    return false;
  TypeKind Kind = Context.Edits.types().kind(Choice.Type);
  if (Kind == TypeKind::Pointer || Kind == TypeKind::Resource)
    return !Context.Options.RelaxesPointers ||
           !(M.has(Capability::VariablePointers) ||
             M.has(Capability::VariablePointersStorageBuffer) ||
             M.has(Capability::PhysicalStorageBufferAddresses));
  if (!isUnchoosable(Kind) || Type < Op::OpTypeImage ||
      Type > Op::OpTypeSampledImage)
    return isUnchoosable(Kind) && Choice.is(Op::OpSelect) &&
           Type != Op::OpTypeStruct && Type != Op::OpTypeArray;
  if (Choice.is(Op::OpSelect) ||
      llvm::any_of(optionsOf(Choice), [&](Id Option) {
        return M.definition(Option, Op::OpSampledImage);
      }))
    return true;
  return Kind == TypeKind::Handle && !Context.Options.IsBeforeLegalization;
}

Error replacePointerChoices(MendContext &Context) {
  const Module &M = Context.M;
  std::optional<CallGraph> Calls;
  for (const Function &F : M.functions()) {
    SmallVector<const Instruction *> Forbidden;
    for (const Instruction &I : F.All)
      if (isChoice(I) && isForbidden(Context, I))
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
    RecipeAnalysis Recipes(M, F, Context.Edits);
    ObstacleFinder Finder(M, F, Context.Edits.types(), Recipes);
    if (std::optional<std::string> Obstacle = Finder.run()) {
      // A choice of the input may stay, but one that restoreSsa made may not.
      for (const Instruction *I : Forbidden)
        if (I->Result >= Context.InputBound)
          return fail(Fault::Unsupported,
                      M.place(*I) +
                          ": --repair-ssa has to take a pointer or handle "
                          "through this block, but " +
                          *Obstacle);
      Context.Log.note(Flaw::UnmendedChoice, M, *Forbidden[0],
                       Describe(*Forbidden[0]) + ", and " + *Obstacle);
      continue;
    }
    for (const Instruction *I : Forbidden)
      Context.note(Flaw::PointerChoice, *I, Describe(*I));
    if (Error E = replaceChoicesIn(Context, F, Recipes, Finder.ambiguousUsers(),
                                   Calls ? *Calls : Calls.emplace(M)))
      return E;
  }
  return Error::success();
}

} // namespace structurize
