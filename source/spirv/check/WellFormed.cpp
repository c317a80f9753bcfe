// Checks ids, phis, dominance and the operands of branches.

#include "spirv/check/WellFormed.h"

#include "engine/graph/Dominators.h"

namespace structurize {

static Error checkIdsAreDefined(const Module &M, ArrayRef<Instruction> Code) {
  for (const Instruction &I : Code) {
    if (isMerge(I.opcode()))
      continue;
    const Instruction *Type = M.definition(I.Type);
    if (I.Type != 0 && (!Type || Type->Type != 0 || Type->InFunction != NoNode))
      return M.invalid(I, "the result type " + M.describe(I.Type) +
                              " is not a type");
    for (uint16_t Word : M.idOperands(I))
      if (!M.definition(I.id(Word)))
        return M.invalid(I, M.describe(I.id(Word)) +
                                " is used but never defined" +
                                (I.InBlock == NoNode
                                     ? "; the module is incomplete or cut short"
                                     : ""));
  }
  return Error::success();
}

namespace {

class FunctionChecker {
public:
  FunctionChecker(const Module &M, const Function &F,
                  std::vector<StrayUse> *Strays = nullptr)
      : M(M), F(F), Strays(Strays), Dominators(dominatorTree(F.Graph)),
        MissingFromPhi(F.Blocks.size()) {}

  Error run() {
    for (const BasicBlock &Block : F.Blocks)
      if (Error E = checkBlock(Block))
        return E;
    return Error::success();
  }

  std::vector<std::string> findUnreachableFaults() {
    std::vector<std::string> Messages;
    for (Node Block : F.Graph.nodes())
      if (!Dominators.contains(Block))
        if (Error E = checkUnreachable(F.Blocks[Block]))
          Messages.push_back(llvm::toString(std::move(E)));
    return Messages;
  }

private:
  Error checkUnreachable(const BasicBlock &Block) {
    if (Error E = checkIdsAreDefined(M, Block.Body))
      return E;
    return checkBlock(Block);
  }

  Error checkBlock(const BasicBlock &Block) {
    bool AmongPhis = true;
    bool AmongVariables = &Block == F.Blocks.data();
    for (const Instruction &I : Block.Body) {
      if (I.is(Op::OpPhi) && !AmongPhis)
        return M.invalid(I, "the phi " + M.describe(I.Result) +
                                " is not at the start of its block");
      if (isVariable(I.opcode()) && !AmongVariables)
        return M.invalid(I, "the variable " + M.describe(I.Result) +
                                " is not at the start of the first block");
      AmongPhis = AmongPhis && mayPrecedePhis(I);
      AmongVariables = AmongVariables && mayPrecedeVariables(M, I);
      if (Error E = I.is(Op::OpPhi) ? checkPhi(I) : checkNonPhi(I))
        return E;
    }
    return checkTerminator(Block.terminator());
  }

  /// Checks that the operand at Word of User is available before At.
  Error checkUse(const Instruction &User, uint16_t Word,
                 const Instruction &At) {
    Id Value = User.id(Word);
    const Instruction &Definition = *M.definition(Value);
    if (Definition.InFunction == NoNode || Definition.is(Op::OpFunction))
      return Error::success();
    if (Definition.InFunction != At.InFunction)
      return M.invalid(User,
                       M.describe(Value) + " belongs to another function");
    if (Definition.InBlock == NoNode && !Definition.is(Op::OpFunctionParameter))
      return M.invalid(User, M.describe(Value) + " stands outside any block");
    if (Definition.InBlock == NoNode || Definition.is(Op::OpLabel) ||
        !Dominators.contains(At.InBlock))
      return Error::success();
    bool Dominates =
        Definition.InBlock == At.InBlock
            ? &Definition < &At
            : Dominators.contains(Definition.InBlock) &&
                  Dominators.encloses(Definition.InBlock, At.InBlock);
    if (!Dominates && Strays)
      Strays->push_back({&User, Word, &At});
    if (Dominates || Strays)
      return Error::success();
    return M.invalid(User, "the definition of " + M.describe(Value) +
                               " does not dominate its use");
  }

  Error checkNonPhi(const Instruction &I) {
    if (isMerge(I.opcode()))
      return Error::success();
    if (I.is(Op::OpFunctionParameter) || (I.Result != 0 && I.Type == 0) ||
        isConstantOpcode(I.opcode()))
      return M.invalid(I, "Op" + opcodeName(I.opcode()) +
                              " cannot stand in a block");
    for (uint16_t Word : M.inputs(I)) {
      if (M.definition(I.id(Word), Op::OpLabel) && !mayNameLabels(I))
        return M.invalid(I, "the label " + M.describe(I.id(Word)) +
                                " is used as a value");
      if (Error E = checkUse(I, Word, I))
        return E;
    }
    return Error::success();
  }

  /// Remembers its answers, because declaresConstant is slow.
  bool isConstantOpcode(Op Opcode) {
    auto [It, IsNew] = IsConstant.try_emplace(static_cast<uint32_t>(Opcode));
    if (IsNew)
      It->second = declaresConstant(Opcode);
    return It->second;
  }

  bool mayNameLabels(const Instruction &I) const {
    return I.is(Op::OpExtInst) && M.isNonSemanticSet(I.id(3));
  }

  Error checkPhi(const Instruction &Phi) {
    auto Mismatch = [&](const Twine &Reason) {
      return M.invalid(Phi, "the phi " + M.describe(Phi.Result) + " " + Reason);
    };
    if (Phi.InBlock == 0)
      return Mismatch("stands in the first block");
    if (Phi.size() % 2 == 0)
      return Mismatch("has a value without a predecessor");
    ArrayRef<Node> Predecessors = F.Graph.predecessors(Phi.InBlock);
    for (Node From : Predecessors)
      MissingFromPhi[From] = Phi.Result;
    for (size_t Word = 3; Word < Phi.size(); Word += 2) {
      Node From = M.block(F, Phi.id(Word + 1));
      if (From == NoNode ||
          std::exchange(MissingFromPhi[From], NoId) != Phi.Result)
        return Mismatch("lists " + M.describe(Phi.id(Word + 1)) +
                        " twice, or that is not a predecessor");
      if (!isValueOf(Phi.id(Word), Phi.Type))
        return Mismatch("takes " + M.describe(Phi.id(Word)) +
                        ", which has another type");
      if (Error E = checkUse(Phi, Word, F.Blocks[From].terminator()))
        return E;
    }
    for (Node From : Predecessors)
      if (MissingFromPhi[From] == Phi.Result)
        return Mismatch("has no entry for the predecessor " +
                        M.describe(F.Blocks[From].Label));
    return Error::success();
  }

  bool isValueOf(Id Value, Id Type) const {
    return M.typeOf(Value) == Type && !M.definition(Value, Op::OpFunction);
  }

  Error checkTerminator(const Instruction &I) {
    Id Type = M.typeOf(I.id(1));
    if (I.is(Op::OpBranchConditional)) {
      if (!M.definition(Type, Op::OpTypeBool) || !isValueOf(I.id(1), Type))
        return M.invalid(I, "the branch condition is not a boolean");
      if (I.size() != 4 && I.size() != 6)
        return M.invalid(I, "a branch has two weights or none");
    }
    if (I.is(Op::OpSwitch)) {
      const Instruction *Integer = M.definition(Type, Op::OpTypeInt);
      if (!Integer || !isValueOf(I.id(1), Type) || (*Integer)[2] > 64 ||
          (*Integer)[2] < 2)
        return M.invalid(I, "the selector is not an integer of up to 64 bits");
      // Rebuilding sorts the reachable blocks so that definitions come first,
      // but does not sort the unreachable ones.
      if (!Dominators.contains(I.InBlock) && M.definition(I.id(1)) > &I)
        return M.invalid(I, "the switch is listed before its selector");
      if (M.isStorageOnly(*Integer))
        return M.invalid(I, "a switch on " + Twine((*Integer)[2]) +
                                " bits needs the capability Int" +
                                Twine((*Integer)[2]));
      std::vector<std::pair<uint64_t, Id>> Cases = M.cases(I);
      llvm::sort(Cases);
      for (size_t Index = 1; Index < Cases.size(); ++Index)
        if (Cases[Index - 1].first == Cases[Index].first)
          return M.invalid(I, "the switch lists the literal " +
                                  Twine(Cases[Index].first) + " twice");
    }
    if (I.is(Op::OpReturnValue) && !isValueOf(I.id(1), F.All.front().Type))
      return M.invalid(I, "the returned value has the wrong type");
    return Error::success();
  }

  const Module &M;
  const Function &F;
  std::vector<StrayUse> *Strays;
  Tree Dominators;
  /// For each predecessor of the current phi, that phi until its entry is seen.
  std::vector<Id> MissingFromPhi;
  llvm::SmallDenseMap<uint32_t, bool, 64> IsConstant;
};

} // namespace

/// What stands outside blocks is copied to the output, while an id inside a
/// function may disappear. So it may refer to such an id only as the target of
/// a name or a decoration, which is dropped along with that id.
static Error checkLocalsStayInside(const Module &M) {
  for (const Instruction &I : M.instructions()) {
    bool IsCode = I.InBlock != NoNode && !isLineMarker(I.opcode());
    if (IsCode || I.IsBetweenBlocks || I.is(Op::OpGroupDecorate))
      continue;
    bool Annotates = I.is(Op::OpName) || isDecoration(I.opcode());
    for (uint16_t Word : M.idOperands(I))
      if (const Instruction *Used = M.definition(I.id(Word));
          Used && Used->InFunction != NoNode && !Used->is(Op::OpFunction) &&
          (!Annotates || Word != 1) &&
          (Used->InFunction != I.InFunction ||
           !Used->is(Op::OpFunctionParameter)))
        return M.invalid(I, "Op" + opcodeName(I.opcode()) + " uses " +
                                M.describe(I.id(Word)) +
                                ", which is local to a function");
  }
  return Error::success();
}

/// Without this, a misplaced instruction would go unnoticed if its block is
/// dropped.
static Error checkSectionsComeFirst(const Module &M) {
  for (const Instruction &I : M.instructions().drop_front(M.globals().size()))
    if (precedesTypes(I.opcode()))
      return M.invalid(I, "Op" + opcodeName(I.opcode()) +
                              " must stand before the types and functions");
  return Error::success();
}

/// Branches test booleans and integers, and lifting makes its flags of them.
/// Each such type must have one id, so that a type can be mapped back to its
/// id.
static Error checkScalarTypesDiffer(const Module &M) {
  DenseMap<std::pair<uint64_t, uint64_t>, Id> Declared;
  for (const Instruction &I : M.instructions()) {
    if (!I.is(Op::OpTypeInt) && !I.is(Op::OpTypeBool))
      continue;
    if (I[3] > 1 || (I.is(Op::OpTypeInt) && I[2] == 0))
      return M.invalid(I, "the integer type " + M.describe(I.Result) +
                              " needs a width, and a signedness of 0 or 1");
    if (auto [First, IsNew] = Declared.try_emplace({I[2], I[3]}, I.Result);
        !IsNew)
      return M.invalid(I, M.describe(I.Result) + " declares the type " +
                              M.describe(First->second) + " again");
  }
  return Error::success();
}

Error checkWellFormed(const Module &M, std::vector<StrayUse> *Strays) {
  if (llvm::none_of(M.globals(), [](const Instruction &I) {
        return I.is(Op::OpMemoryModel);
      }))
    return fail(Fault::InvalidInput, "the module has no OpMemoryModel; it is "
                                     "incomplete or cut short");
  if (Error E = checkIdsAreDefined(M, M.instructions()))
    return E;
  for (auto Check :
       {checkSectionsComeFirst, checkLocalsStayInside, checkScalarTypesDiffer})
    if (Error E = Check(M))
      return E;
  for (const Function &F : M.functions())
    if (!F.Blocks.empty())
      if (Error E = FunctionChecker(M, F, Strays).run())
        return E;
  return Error::success();
}

std::vector<std::string> findUnreachableFaults(const Module &M,
                                               const Function &F) {
  if (F.Blocks.empty())
    return {};
  return FunctionChecker(M, F).findUnreachableFaults();
}

} // namespace structurize
