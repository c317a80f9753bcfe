// Marks, going backwards, the instructions and the values that lifting sees.

#include "read/Needs.h"

#include "meaning/Operations.h"

namespace structurize {

Needs::Needs(const Module &M, const Function &F, ArrayRef<Node> Order,
             const TypeTable &Types, const CallGraph &Calls, FuncOp Body)
    : M(M), F(F), Types(Types),
      Entry(F.Graph.predecessors(FirstNode).empty() ? FirstNode : NoNode),
      Ops(F.All.size()), Values(F.All.size()), Passed(F.All.size()),
      Rules(Body) {
  // Only a phi can come before what it uses.
  for (const Instruction &I : F.All)
    if (I.is(Op::OpPhi)) {
      Ops.set(indexOf(I));
      for (size_t Word = 3; Word < I.size(); Word += 2)
        if (const Instruction &Operand = *M.definition(I.id(Word));
            Operand.InBlock != NoNode)
          Passed.set(indexOf(Operand));
    }
  Values = Passed;
  for (Node Index : llvm::reverse(Order))
    for (const Instruction &I : llvm::reverse(F.Blocks[Index].Body))
      if (!I.is(Op::OpPhi) && !declaresConstruct(I.opcode()))
        visit(I, Calls);
}

void Needs::visit(const Instruction &I, const CallGraph &Calls) {
  bool IsOp = I.is(Op::OpUndef) || I.is(Op::OpFunctionCall) ||
              isVariable(I.opcode()) || isTerminator(I.opcode()) ||
              isNonSemantic(M, I) || Calls.convergenceOf(I).isSensitive() ||
              (value(I) && isRemade(I));
  Ops[indexOf(I)] = IsOp;
  for (uint16_t Word : M.inputs(I))
    if (const Instruction &Definition = *M.definition(I.id(Word));
        Definition.InBlock != NoNode && (IsOp || operand(I, Definition)))
      Values.set(indexOf(Definition));
}

bool Needs::operand(const Instruction &User,
                    const Instruction &Definition) const {
  if (Definition.InBlock == NoNode || Definition.Type == 0)
    return false;
  if (Definition.InBlock == User.InBlock)
    return Definition.is(Op::OpPhi);
  return Definition.InBlock != Entry || Passed[indexOf(Definition)] ||
         passage(Definition).Remade == Passage::Remake::InEachBlock;
}

} // namespace structurize
