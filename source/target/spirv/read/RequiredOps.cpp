// Visits the instructions backwards, so that all uses of a value have been seen
// by the time that its definition is.

#include "target/spirv/read/RequiredOps.h"

#include "spirv/meaning/Operations.h"

namespace structurize {

RequiredOps::RequiredOps(const Module &M, const Function &F,
                         ArrayRef<Node> Order, const TypeTable &Types,
                         const CallGraph &Calls, FuncOp Body)
    : M(M), F(F), Types(Types),
      StableEntry(F.Graph.predecessors(FirstNode).empty() ? FirstNode : NoNode),
      Ops(F.All.size()), Values(F.All.size()), PhiOperands(F.All.size()),
      Rules(Body) {
  // A phi may come before the values that it uses, so phis are marked first.
  for (const Instruction &I : F.All)
    if (I.is(Op::OpPhi)) {
      Ops.set(F.positionOf(I));
      for (size_t Word = 3; Word < I.size(); Word += 2)
        if (const Instruction &Operand = *M.definition(I.id(Word));
            Operand.InBlock != NoNode)
          PhiOperands.set(F.positionOf(Operand));
    }
  Values = PhiOperands;
  for (Node Index : llvm::reverse(Order))
    for (const Instruction &I : llvm::reverse(F.Blocks[Index].Body))
      if (!I.is(Op::OpPhi) && !declaresConstruct(I.opcode()))
        visit(I, Calls);
}

void RequiredOps::visit(const Instruction &I, const CallGraph &Calls) {
  bool IsOp = I.is(Op::OpUndef) || I.is(Op::OpFunctionCall) ||
              isVariable(I.opcode()) || isTerminator(I.opcode()) ||
              isNonSemantic(M, I) || Calls.convergenceOf(I).isSensitive() ||
              (needsValue(I) && mayRematerialize(I));
  Ops[F.positionOf(I)] = IsOp;
  for (uint16_t Word : M.inputs(I))
    if (const Instruction &Definition = *M.definition(I.id(Word));
        Definition.InBlock != NoNode && (IsOp || needsOperand(I, Definition)))
      Values.set(F.positionOf(Definition));
}

bool RequiredOps::needsOperand(const Instruction &User,
                               const Instruction &Definition) const {
  if (Definition.InBlock == NoNode || Definition.Type == 0)
    return false;
  if (Definition.InBlock == User.InBlock)
    return Definition.is(Op::OpPhi);
  return Definition.InBlock != StableEntry ||
         PhiOperands[F.positionOf(Definition)] ||
         carryRules(Definition).Remat ==
             CarryRules::Rematerialization::InEachBlock;
}

} // namespace structurize
