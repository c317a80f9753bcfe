// Describes each instruction to the analysis, by the tables.

#include "meaning/FunctionUniformity.h"

#include "meaning/Operations.h"

namespace structurize {

static bool isNumeric(const Module &M, Id Type) {
  const Instruction *Declared = M.definition(Type);
  return Declared && Declared->opcode() >= Op::OpTypeBool &&
         Declared->opcode() <= Op::OpTypeMatrix;
}

FunctionUniformity::FunctionUniformity(const Module &M, const Function &F,
                                       const Decorations &Decorated)
    : M(M), Decorated(Decorated), Solver(F.Graph) {
  for (const Instruction &I : F.Head)
    if (I.is(Op::OpFunctionParameter))
      Values[I.Result] = {
          Solver.addOpaque(FirstNode, Decorated.traits(I.Result).divergence())};
  std::vector<Node> Order = reversePostorder(F.Graph);
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body)
      describe(I);
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body)
      if (I.is(Op::OpPhi))
        addOperands(I, Values.at(I.Result).Value);
  Solver.solve();
}

FunctionUniformity::Described FunctionUniformity::describedAs(Id Value) const {
  if (auto Found = Values.find(Value); Found != Values.end())
    return Found->second;
  return {.Content = Decorated.traits(Value).divergence()};
}

void FunctionUniformity::addOperands(const Instruction &I, ValueIndex User) {
  for (uint16_t Word : M.inputs(I)) {
    Described Operand = describedAs(I.id(Word));
    Solver.addOperand(User, Operand.Value);
    if (Operand.Variable == UniformValue)
      continue;
    // What comes of a pointer to a lane's own memory is that lane's own.
    Solver.letEscape(Operand.Variable);
    Solver.addOperand(User,
                      Solver.addOpaque(I.InBlock, Divergence::BetweenLanes));
  }
}

/// False unless I makes, follows, reads or writes through a pointer that is
/// known.
bool FunctionUniformity::describeAccess(const Instruction &I) {
  Node Block = I.InBlock;
  if (I.is(Op::OpVariable)) {
    Values[I.Result] = {.Variable = Solver.addVariable()};
    return true;
  }
  bool IsChain = I.is(Op::OpAccessChain) || I.is(Op::OpInBoundsAccessChain);
  if (!IsChain && !I.is(Op::OpLoad) && !I.is(Op::OpStore))
    return false;
  Id PointerId = I.id(I.is(Op::OpStore) ? 1 : 3);
  Described Pointer = describedAs(PointerId);
  bool IsLocal = Pointer.Variable != UniformValue;
  Described Result;
  if (IsChain) {
    Result = {Solver.addComputed(Block), Pointer.Variable, Pointer.Content};
    for (Id Index : I.ids(4))
      Solver.addOperand(Result.Value, describedAs(Index).Value);
  } else if (I.is(Op::OpLoad)) {
    Result.Value =
        IsLocal ? Solver.addLoad(Block, Pointer.Variable)
                : Solver.addOpaque(Block, isPlainAccess(I[4])
                                              ? Pointer.Content
                                              : Divergence::BetweenLanes);
  } else if (Described Stored = describedAs(I.id(2));
             IsLocal && Stored.Variable == UniformValue) {
    Result.Value = Solver.addStore(Block, Pointer.Variable,
                                   M.definition(PointerId, Op::OpVariable)
                                       ? Uniformity::Extent::Whole
                                       : Uniformity::Extent::Part);
    Solver.addOperand(Result.Value, Stored.Value);
  } else {
    return false;
  }
  Solver.addOperand(Result.Value, Pointer.Value);
  if (I.Result != 0)
    Values[I.Result] = Result;
  return true;
}

ValueIndex FunctionUniformity::addResult(const Instruction &I) {
  auto Operands = llvm::to_vector_of<int32_t>(
      I.words().drop_front(std::min<size_t>(3, I.size())).take_front(2));
  Variation Varies = variationOf(I.opcode(), Operands);
  // Such as those of GLSL.std.450 that take no pointer.
  if (I.is(Op::OpExtInst) && I.size() > 5 &&
      !convergenceOf(M, I, Cooperation::Alone).isConvergent() &&
      llvm::all_of(I.ids(5),
                   [&](Id Value) { return isNumeric(M, M.typeOf(Value)); }))
    Varies = Variation::Operands;
  if (Varies == Variation::Operands)
    return Solver.addComputed(I.InBlock);
  return Varies == Variation::NothingInSubgroup
             ? Solver.addExchanged(I.InBlock, Divergence::BetweenSubgroups)
             : Solver.addOpaque(I.InBlock, Divergence::BetweenLanes);
}

void FunctionUniformity::describe(const Instruction &I) {
  if (declaresConstruct(I.opcode()) || isNonSemantic(M, I))
    return;
  if (I.is(Op::OpPhi)) {
    Values[I.Result] = {Solver.addPhi(I.InBlock)};
    return;
  }
  if (I.is(Op::OpBranchConditional) || I.is(Op::OpSwitch))
    return Solver.setCondition(I.InBlock, describedAs(I.id(1)).Value);

  for (uint16_t Word : M.inputs(I))
    if (ValueIndex Operand = describedAs(I.id(Word)).Value;
        Operand != UniformValue && !isNumeric(M, M.typeOf(I.id(Word)))) {
      auto [Sum, IsNew] = Addresses.try_emplace(&I);
      if (IsNew)
        Sum->second = Solver.addComputed(I.InBlock);
      Solver.addOperand(Sum->second, Operand);
    }
  if (describeAccess(I))
    return;
  ValueIndex Result = addResult(I);
  addOperands(I, Result);
  if (I.Result != 0)
    Values[I.Result] = {Result};
}

} // namespace structurize
