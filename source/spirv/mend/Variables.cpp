// Moves local variables to the start of the first block. An initializer takes
// effect each time that its variable's instruction runs, so it stays behind as
// a store:
//
//     entry:                               entry: %v = OpVariable
//     loop:  %v = OpVariable %zero    =>   loop:  OpStore %v %zero

#include "spirv/mend/MendSteps.h"

namespace structurize {

/// Appends Variable to Into, and removes it from its place. The initializer can
/// move along only if it is global, and the variable is either declared exactly
/// once on every path or never written.
static void hoistVariable(MendContext &Context, const Function &F,
                          const Instruction &Variable, Words &Into) {
  Words Moved = std::exchange(Context.Edits.replacement(Variable), {});
  size_t InitializerWord = Variable.is(Op::OpVariable) ? 4 : 5;
  const Instruction *InitialValue =
      Context.M.definition(Variable.id(InitializerWord));
  bool RunsOnce =
      Variable.InBlock == FirstNode && F.Graph.predecessors(FirstNode).empty();
  bool IsConstant = Context.Edits.decorations()
                        .traits(Variable.Result)
                        .has(Traits::NonWritable);
  if (InitialValue &&
      ((!RunsOnce && !IsConstant) || InitialValue->InFunction != NoNode)) {
    appendInstruction(Context.Edits.replacement(Variable), Op::OpStore,
                      {Variable.Result, InitialValue->Result});
    Moved.resize(InitializerWord);
    Moved[0] = firstWord(Variable.opcode(), InitializerWord);
  }
  llvm::append_range(Into, Moved);
}

Error hoistVariables(MendContext &Context) {
  const Module &M = Context.M;
  for (const Function &F : M.functions()) {
    if (F.Blocks.empty())
      continue;
    const Instruction *LastLeading = &labelOf(F.Blocks.front());
    bool AmongVariables = true;
    for (const Instruction &I : ArrayRef(LastLeading + 1, F.All.end())) {
      AmongVariables &= mayPrecedeVariables(M, I);
      if (!isVariable(I.opcode()))
        continue;
      if (AmongVariables) {
        LastLeading = &I;
        continue;
      }
      Context.note(Flaw::LateVariable, I,
                   "the variable " + M.describe(I.Result) +
                       " is not at the start of the first block");
      hoistVariable(Context, F, I, Context.Edits.after(*LastLeading));
    }
  }
  return Error::success();
}

} // namespace structurize
