// Translates each instruction into the solver's values, using the tables of
// instructions and decorations.

#include "spirv/meaning/FunctionUniformity.h"

#include "spirv/meaning/Operations.h"

namespace structurize {

/// Whether Type is a boolean, an integer, a float, a vector or a matrix.
static bool isNumeric(const Module &M, Id Type) {
  const Instruction *Declared = M.definition(Type);
  return Declared && Declared->opcode() >= Op::OpTypeBool &&
         Declared->opcode() <= Op::OpTypeMatrix;
}

FunctionUniformity::FunctionUniformity(const Module &M, const Function &F,
                                       const Decorations &Decorated)
    : M(M), F(F), Decorated(Decorated), Solver(F.Graph), Values(F.All.size()) {
  assert(!F.Blocks.empty() && "the function must have a body");
  for (const Instruction &I : F.Head)
    if (I.is(Op::OpFunctionParameter))
      Values[F.positionOf(I)] = {
          Solver.addOpaque(FirstNode, Decorated.traits(I.Result).divergence())};
  std::vector<Node> Order = reversePostorder(F.Graph);
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body)
      describe(I);
  // The operands of phis come last, since some are defined after their phi.
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body)
      if (I.is(Op::OpPhi))
        addOperands(I, infoOf(I.Result).Value);
  Solver.solve();
}

FunctionUniformity::ValueInfo FunctionUniformity::infoOf(Id Value) const {
  if (const Instruction *Definition = M.definition(Value);
      Definition && F.contains(*Definition))
    if (const std::optional<ValueInfo> &Info =
            Values[F.positionOf(*Definition)])
      return *Info;
  return {.Content = Decorated.traits(Value).divergence()};
}

void FunctionUniformity::addOperands(const Instruction &I, ValueIndex User) {
  for (uint16_t Word : M.inputs(I)) {
    ValueInfo Operand = infoOf(I.id(Word));
    Solver.addOperand(User, Operand.Value);
    if (Operand.Variable == UniformValue)
      continue;
    // A pointer into a local variable escapes here. The variable may then be
    // written behind our back, and the user may read what differs in each lane.
    Solver.markEscaping(Operand.Variable);
    Solver.addOperand(User,
                      Solver.addOpaque(I.InBlock, Divergence::BetweenLanes));
  }
}

/// Describes I if it is a local variable, an access chain, a load, or a store
/// of data into a local variable. Returns false, and does nothing, for the
/// rest.
bool FunctionUniformity::describeAccess(const Instruction &I) {
  Node Block = I.InBlock;
  if (I.is(Op::OpVariable)) {
    Values[F.positionOf(I)] = {.Variable = Solver.addVariable()};
    return true;
  }
  bool IsChain = I.is(Op::OpAccessChain) || I.is(Op::OpInBoundsAccessChain);
  if (!IsChain && !I.is(Op::OpLoad) && !I.is(Op::OpStore))
    return false;
  Id PointerId = I.id(I.is(Op::OpStore) ? 1 : 3);
  ValueInfo Pointer = infoOf(PointerId);
  bool IsLocal = Pointer.Variable != UniformValue;
  ValueInfo Result;
  if (IsChain) {
    Result = {Solver.addComputed(Block), Pointer.Variable, Pointer.Content};
    for (Id Index : I.ids(4))
      Solver.addOperand(Result.Value, infoOf(Index).Value);
  } else if (I.is(Op::OpLoad)) {
    Result.Value =
        IsLocal ? Solver.addLoad(Block, Pointer.Variable)
                : Solver.addOpaque(Block, isPlainAccess(I[4])
                                              ? Pointer.Content
                                              : Divergence::BetweenLanes);
  } else if (ValueInfo Stored = infoOf(I.id(2));
             IsLocal && Stored.Variable == UniformValue) {
    Result.Value = Solver.addStore(Block, Pointer.Variable,
                                   M.definition(PointerId, Op::OpVariable)
                                       ? Uniformity::StoreExtent::Whole
                                       : Uniformity::StoreExtent::Part);
    Solver.addOperand(Result.Value, Stored.Value);
  } else {
    return false;
  }
  Solver.addOperand(Result.Value, Pointer.Value);
  if (I.Result != 0)
    Values[F.positionOf(I)] = Result;
  return true;
}

ValueIndex FunctionUniformity::addResult(const Instruction &I) {
  auto Operands = llvm::to_vector_of<int32_t>(
      I.words().drop_front(std::min<size_t>(3, I.size())).take_front(2));
  Variation Varies = variationOf(I.opcode(), Operands);
  // An extended instruction that involves no other lane and takes only numbers,
  // as most of GLSL.std.450 do, is a function of its operands.
  if (I.is(Op::OpExtInst) && I.size() > 5 &&
      !convergenceOf(M, I, Cooperation::Alone).isConvergent() &&
      llvm::all_of(I.ids(5),
                   [&](Id Value) { return isNumeric(M, M.typeOf(Value)); }))
    Varies = Variation::Operands;
  if (Varies == Variation::Operands)
    return Solver.addComputed(I.InBlock);
  return Varies == Variation::NothingInSubgroup
             ? Solver.addCrossLane(I.InBlock, Divergence::BetweenSubgroups)
             : Solver.addOpaque(I.InBlock, Divergence::BetweenLanes);
}

void FunctionUniformity::describe(const Instruction &I) {
  if (declaresConstruct(I.opcode()) || isNonSemantic(M, I))
    return;
  if (I.is(Op::OpPhi)) {
    Values[F.positionOf(I)] = {Solver.addPhi(I.InBlock)};
    return;
  }
  if (I.is(Op::OpBranchConditional) || I.is(Op::OpSwitch))
    return Solver.setCondition(I.InBlock, infoOf(I.id(1)).Value);

  for (uint16_t Word : M.inputs(I))
    if (ValueIndex Operand = infoOf(I.id(Word)).Value;
        Operand != UniformValue && !isNumeric(M, M.typeOf(I.id(Word)))) {
      auto [It, IsNew] = Addresses.try_emplace(&I);
      if (IsNew)
        It->second = Solver.addComputed(I.InBlock);
      Solver.addOperand(It->second, Operand);
    }
  if (describeAccess(I))
    return;
  ValueIndex Result = addResult(I);
  addOperands(I, Result);
  if (I.Result != 0)
    Values[F.positionOf(I)] = {Result};
}

} // namespace structurize
