// A branch is harmless if the user is not convergent, or if the uniformity
// analysis shows that all lanes choose alike. Otherwise the user has to stay in
// straight-line code, and selects of ordinary values do the choosing:
//
//     sample(c ? s : t)     =>    x = sample(s); y = sample(t); c ? x : y
//
//     call f(c ? &a : &b)   =>    tmp = c ? a : b; call f(&tmp)
//                                 a = c ? tmp : a; b = c ? b : tmp

#include "spirv/mend/ConvergentUsers.h"

#include "spirv/meaning/FunctionUniformity.h"
#include "spirv/meaning/Grammar.h"

namespace structurize {

/// Whether an OpSelect may have this type in the module's version of SPIR-V.
static bool isSelectable(MendContext &Context, Id Type) {
  constexpr uint32_t FirstVersionWithCompositeSelect = 0x10400;
  const Instruction *Declaration = Context.M.definition(Type);
  return Declaration && Context.Edits.types().kind(Type) == TypeKind::Plain &&
         (Context.M.version() >= FirstVersionWithCompositeSelect ||
          (Declaration->opcode() >= Op::OpTypeBool &&
           Declaration->opcode() <= Op::OpTypeVector));
}

/// Whether I is an image operation that every lane may run for every recipe. A
/// recipe with a hole rules that out: in a lane that did not choose it, the
/// index might be out of bounds.
static bool maySampleAll(MendContext &Context, RecipeAnalysis &Recipes,
                         const Instruction &I) {
  return classOf(I.opcode()) == InstructionClass::Image &&
         isSelectable(Context, I.Type) &&
         llvm::all_of(Recipes.chosenOperands(I), [&](Id Operand) {
           return llvm::all_of(Recipes.of(Operand), [&](RecipeIndex Index) {
             return Recipes[Index].Holes.empty();
           });
         });
}

/// Whether Call can be given a copy of each argument that has several recipes.
/// Each of those recipes must be a whole local variable, and no two arguments
/// may lead to one variable, or the callee could tell it from its copy.
static bool mayCopyInAndOut(MendContext &Context, RecipeAnalysis &Recipes,
                            const Instruction &Call) {
  const Module &M = Context.M;
  if (!Call.is(Op::OpFunctionCall))
    return false;
  DenseMap<Id, Id> PassedAs;
  for (Id Argument : Recipes.sourcesOf(Call)) {
    bool IsCopied = Recipes.of(Argument).size() > 1;
    for (RecipeIndex Index : Recipes.of(Argument)) {
      RecipeIndex Root = Index;
      while (!Recipes[Root].Operands.empty() &&
             !Recipes[Root].Operands[0].Inner.isNone())
        Root = Recipes[Root].Operands[0].Inner;
      const Instruction &Variable = *Recipes[Root].Model;
      if (IsCopied &&
          (Root != Index || !Variable.is(Op::OpVariable) ||
           Variable.InBlock == NoNode ||
           !Context.Edits.decorations().traits(Variable.Result).mayPromote() ||
           !isSelectable(Context, M.definition(Variable.Type)->id(3))))
        return false;
      if (PassedAs.try_emplace(Variable.Result, Argument).first->second !=
          Argument)
        return false;
    }
  }
  return true;
}

Expected<DenseMap<const Instruction *, UserRemedy>>
chooseRemedies(MendContext &Context, const Function &F, RecipeAnalysis &Recipes,
               ArrayRef<const Instruction *> Users, const CallGraph &Calls) {
  const Module &M = Context.M;
  DenseMap<const Instruction *, UserRemedy> Remedies;
  std::optional<FunctionUniformity> UniformityInfo;
  for (const Instruction *User : Users) {
    UserRemedy &Remedy = Remedies[User] = UserRemedy::Branch;
    // A branch does no harm to an operation that only needs a uniform index,
    // since the index stays uniform among fewer lanes.
    Convergence Kinds{Calls.convergenceOf(*User).Kinds &
                      Convergence::Convergent};
    if (!Kinds.isConvergent())
      continue;
    if (!UniformityInfo)
      UniformityInfo.emplace(M, F, Context.Edits.decorations());
    if (!divides(UniformityInfo->ofAddresses(*User), Kinds.group()))
      continue;
    std::string Cause =
        "the convergent " + M.show(*User) + " uses a chosen pointer or handle";
    if (maySampleAll(Context, Recipes, *User))
      Remedy = UserRemedy::SampleAll;
    else if (mayCopyInAndOut(Context, Recipes, *User))
      Remedy = UserRemedy::CopyInAndOut;
    else if (Context.Options.GuessesLanes)
      Context.note(Flaw::PartedLanes, *User,
                   Cause + ", and goes into a branch");
    else
      return fail(Fault::Unsupported,
                  M.place(*User) + ": " + Cause +
                      ", and a branch on that choice would part its lanes; "
                      "choose an index into one array instead, and mark it "
                      "NonUniform (--guess-lanes takes the branch)");
  }
  return Remedies;
}

} // namespace structurize
