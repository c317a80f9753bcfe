// Moves local variables to the start of the first block.

#include "mend/Steps.h"

namespace structurize {

/// Leaves a store where the initializer took effect, unless that is just once
/// on every path, or the variable never changes.
static void hoist(Mending &Own, const Function &F, const Instruction &Variable,
                  Words &Into) {
  Words Moved = std::exchange(Own.Edits.instead(Variable), {});
  size_t Initializer = Variable.is(Op::OpVariable) ? 4 : 5;
  const Instruction *First = Own.M.definition(Variable.id(Initializer));
  bool RunsOnce =
      Variable.InBlock == FirstNode && F.Graph.predecessors(FirstNode).empty();
  bool IsConstant =
      Own.Edits.decorations().traits(Variable.Result).has(Traits::NonWritable);
  if (First && ((!RunsOnce && !IsConstant) || First->InFunction != NoNode)) {
    appendInstruction(Own.Edits.instead(Variable), Op::OpStore,
                      {Variable.Result, First->Result});
    Moved.resize(Initializer);
    Moved[0] = firstWord(Variable.opcode(), Initializer);
  }
  llvm::append_range(Into, Moved);
}

Error hoistVariables(Mending &Own) {
  const Module &M = Own.M;
  for (const Function &F : M.functions()) {
    if (F.Blocks.empty())
      continue;
    const Instruction *Last = &labelOf(F.Blocks.front());
    bool AmongVariables = true;
    for (const Instruction &I : ArrayRef(Last + 1, F.All.end())) {
      AmongVariables &= mayPrecedeVariables(M, I);
      if (!isVariable(I.opcode()))
        continue;
      if (AmongVariables) {
        Last = &I;
        continue;
      }
      Own.note(Flaw::LateVariable, I,
               "the variable " + M.describe(I.Result) +
                   " is not at the start of the first block");
      hoist(Own, F, I, Own.Edits.after(*Last));
    }
  }
  return Error::success();
}

} // namespace structurize
