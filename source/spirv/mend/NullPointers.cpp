// Erases the null constants of logical pointer type that nothing uses. A phi of
// pointers often has one as an operand. The validator refuses the constant even
// after the phi has been replaced.

#include "spirv/mend/MendSteps.h"
#include "spirv/mend/Recipes.h"

namespace structurize {

Error dropNullPointers(MendContext &Context) {
  const Module &M = Context.M;
  DenseSet<Id> Unused;
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpConstantNull) && M.definition(I.Type, Op::OpTypePointer) &&
        isUnchoosable(Context.Edits.types().kind(I.Type)))
      Unused.insert(I.Result);
  for (const Instruction &I : M.instructions())
    if (!Unused.empty() && !I.is(Op::OpName) && !isDecoration(I.opcode()))
      for (uint16_t Word : M.idOperands(I))
        Unused.erase(I.id(Word));
  for (Id Null : Unused)
    Context.Edits.erase(*M.definition(Null));
  return Error::success();
}

} // namespace structurize
