// A branch is harmless if all lanes choose alike. Otherwise the operation has
// to stay in straight-line code.

#include "mend/ConvergentUsers.h"

#include "meaning/FunctionUniformity.h"
#include "meaning/Grammar.h"

namespace structurize {

static bool isSelectable(Mending &State, Id Type) {
  constexpr uint32_t SelectsComposites = 0x10400;
  const Instruction *Declared = State.M.definition(Type);
  return Declared && State.Edits.types().kind(Type) == TypeKind::Plain &&
         (State.M.version() >= SelectsComposites ||
          (Declared->opcode() >= Op::OpTypeBool &&
           Declared->opcode() <= Op::OpTypeVector));
}

/// An index that a lane did not choose might be out of bounds.
static bool maySampleAll(Mending &State, Recipes &Made, const Instruction &I) {
  return StringRef(grammarOf(I.opcode()).Class) == "Image" &&
         isSelectable(State, I.Type) &&
         llvm::all_of(Made.chosenOperands(I), [&](Id Operand) {
           return llvm::all_of(Made.of(Operand), [&](RecipeIndex At) {
             return Made[At].Holes.empty();
           });
         });
}

/// The callee must have no other way to a variable that is copied.
static bool mayCopyInAndOut(Mending &State, Recipes &Made,
                            const Instruction &Call) {
  const Module &M = State.M;
  if (!Call.is(Op::OpFunctionCall))
    return false;
  DenseMap<Id, Id> PassedAs;
  for (Id Argument : Made.sourcesOf(Call)) {
    bool IsCopied = Made.of(Argument).size() > 1;
    for (RecipeIndex At : Made.of(Argument)) {
      RecipeIndex Root = At;
      while (!Made[Root].Parts.empty() && !Made[Root].Parts[0].Inner.isNone())
        Root = Made[Root].Parts[0].Inner;
      const Instruction &Variable = *Made[Root].Model;
      if (IsCopied &&
          (Root != At || !Variable.is(Op::OpVariable) ||
           Variable.InBlock == NoNode ||
           !State.Edits.decorations().traits(Variable.Result).mayPromote() ||
           !isSelectable(State, M.definition(Variable.Type)->id(3))))
        return false;
      if (PassedAs.try_emplace(Variable.Result, Argument).first->second !=
          Argument)
        return false;
    }
  }
  return true;
}

Expected<DenseMap<const Instruction *, UserRemedy>>
chooseRemedies(Mending &State, const Function &F, Recipes &Made,
               ArrayRef<const Instruction *> Users, const CallGraph &Calls) {
  const Module &M = State.M;
  DenseMap<const Instruction *, UserRemedy> Remedies;
  std::optional<FunctionUniformity> Solved;
  for (const Instruction *User : Users) {
    UserRemedy &Remedy = Remedies[User] = UserRemedy::Branch;
    // An index stays uniform among fewer lanes.
    Convergence Kinds{Calls.convergenceOf(*User).Kinds &
                      Convergence::Convergent};
    if (!Kinds.isConvergent())
      continue;
    if (!Solved)
      Solved.emplace(M, F, State.Edits.decorations());
    if (!divides(Solved->ofAddresses(*User), Kinds.group()))
      continue;
    std::string Cause =
        "the convergent " + M.show(*User) + " uses a chosen pointer or handle";
    if (maySampleAll(State, Made, *User))
      Remedy = UserRemedy::SampleAll;
    else if (mayCopyInAndOut(State, Made, *User))
      Remedy = UserRemedy::CopyInAndOut;
    else if (State.Options.GuessesLanes)
      State.note(Flaw::PartedLanes, *User, Cause + ", and goes into a branch");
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
