// Describes each op to the analysis. Memory other than local variables diverges
// in any case; its stores are still followed, to learn which loop an index
// comes from.

#include "lift/RegionUniformity.h"

#include "ir/Convergence.h"
#include "ir/Instructions.h"

#include "llvm/ADT/StringSwitch.h"

namespace structurize {

RegionUniformity::RegionUniformity(const BlockTable &Blocks,
                                   const Digraph &Graph,
                                   TargetInterface &Target,
                                   ArrayRef<Operation *> Indexing)
    : Solver(Graph), StoredHere(Solver.addVariable()),
      StoredByCallees(Solver.addVariable()) {
  bool HasIndices = !Indexing.empty();
  Solver.letEscape(StoredHere);
  Solver.letEscape(StoredByCallees);
  if (auto Function = dyn_cast<FuncOp>(Blocks[FirstNode]->getParentOp()))
    Rules.emplace(Function);
  for (Node At : Blocks.keys().withoutFirst())
    for (BlockArgument Phi : Blocks[At]->getArguments())
      Values[Phi] = {Solver.addPhi(At)};
  for (Node At : Blocks.keys()) {
    for (Operation &Inst : *Blocks[At]) {
      if (!Indexing.empty() && Indexing.front() == &Inst)
        describeIndex(At, Indexing.consume_front());
      if (Inst.getNumSuccessors() == 0)
        describe(At, &Inst);
      if (HasIndices)
        numberExpression(&Inst);
    }
    Operation *Branch = &Blocks[At]->back();
    if (Branch->getNumSuccessors() == 0)
      continue;
    if (Branch->getNumSuccessors() > 1)
      Solver.setCondition(At, describedAs(Branch->getOperand(0)).Value);
    for (const Jump &Edge : Target.getJumps(Branch))
      for (auto [Phi, Passed] :
           llvm::zip(Edge.Target->getArguments(), Edge.Arguments))
        addOperand(At, Values.at(Phi).Value, Passed);
  }
  Solver.solve();
}

/// Of the ops of the gpu dialect that read a built-in value.
static std::optional<Divergence> divergenceOfBuiltIn(Operation *Inst) {
  return llvm::StringSwitch<std::optional<Divergence>>(
             Inst->getName().getStringRef())
      .Cases({"gpu.block_id", "gpu.block_dim", "gpu.grid_dim",
              "gpu.num_subgroups"},
             Divergence::None)
      .Cases({"gpu.subgroup_id", "gpu.subgroup_size"},
             Divergence::BetweenSubgroups)
      .Default(std::nullopt);
}

Traits RegionUniformity::traitsOfGlobal(Value V) {
  auto Address = V.getDefiningOp<spirv::AddressOfOp>();
  if (!Address)
    return Rules ? Rules->traits(V) : Traits();
  auto Variable = Symbols.lookupNearestSymbolFrom<spirv::GlobalVariableOp>(
      Address->getParentOfType<mlir::FunctionOpInterface>(),
      Address.getVariableAttr());
  if (!Variable || Variable->hasAttr("coherent") ||
      Variable->hasAttr("volatile"))
    return {};
  for (StringRef Name : {"built_in", "builtin"})
    if (auto Text = Variable->getAttrOfType<mlir::StringAttr>(Name))
      if (std::optional<spirv::BuiltIn> Which = spirv::symbolizeBuiltIn(Text))
        return traitsOf(static_cast<spv::BuiltIn>(*Which));
  return traitsOf(static_cast<spv::StorageClass>(Variable.storageClass()));
}

/// A constant, a global variable, a parameter, or a value from around the
/// region.
RegionUniformity::Described RegionUniformity::describeOutside(Value V) {
  Operation *Source = V.getDefiningOp();
  if (Source && Source->hasTrait<mlir::OpTrait::ConstantLike>())
    return {};
  Described Found;
  if (Source && isGlobal(Source)) {
    Traits Shared = traitsOfGlobal(V);
    Found.Content = Shared.divergence();
    Found.IsPrivate = Shared.has(Traits::IsPrivate);
    if (!Found.IsPrivate)
      return Found;
    if (auto Address = dyn_cast<spirv::AddressOfOp>(Source)) {
      auto [Known, IsNew] = Globals.try_emplace(Address.getVariableAttr());
      if (!IsNew)
        return Known->second;
      Known->second = Found;
      Found.Variable = Known->second.Variable = Solver.addVariable();
    } else {
      Found.Variable = Solver.addVariable();
    }
    Solver.letEscape(Found.Variable);
    return Found;
  }

  Divergence Level = Divergence::BetweenLanes;
  if (Source) {
    Level = divergenceOfBuiltIn(Source).value_or(Level);
  } else if (Block *Entry = V.getParentBlock();
             Entry->isEntryBlock() &&
             isa<mlir::FunctionOpInterface>(Entry->getParentOp())) {
    Level = Entry->getParentOp()->hasAttr("gpu.kernel") ? Divergence::None
            : Rules ? Rules->traits(V).divergence()
                    : Level;
  }
  Found.Value = Solver.addOpaque(FirstNode, Level);
  if (auto Pointer = dyn_cast<spirv::PointerType>(V.getType());
      Pointer && Pointer.getStorageClass() == spirv::StorageClass::Function)
    Solver.letEscape(Found.Variable = Solver.addVariable());
  return Found;
}

RegionUniformity::Described RegionUniformity::describedAs(Value V) {
  if (auto Found = Values.find(V); Found != Values.end())
    return Found->second;
  Described Outside = describeOutside(V);
  return Values[V] = Outside;
}

/// For any use but a load or a store through the operand.
void RegionUniformity::addOperand(Node At, ValueIndex User, Value Operand) {
  Described Used = describedAs(Operand);
  Solver.addOperand(User, Used.Value);
  if (Used.Variable == UniformValue)
    return;
  // The user may read the variable, and write it.
  Solver.letEscape(Used.Variable);
  Solver.addOperand(User, Solver.addLoad(At, Used.Variable));
  Solver.addOperand(
      Solver.addStore(At, Used.Variable, Uniformity::Extent::Part), User);
}

/// Gives one key to the ops that compute or load the same from the same. It
/// takes no notice of stores between them, which only makes an index seem to
/// depend on more.
void RegionUniformity::numberExpression(Operation *Inst) {
  using mlir::OperationEquivalence;
  Op Opcode = opcodeOf(Inst);
  bool IsFixed =
      isGlobal(Inst) || Inst->hasTrait<mlir::OpTrait::ConstantLike>();
  if (Inst->getNumResults() != 1 ||
      (!IsFixed && Opcode != Op::OpLoad && !isAccessChain(Opcode) &&
       variationOf(Inst) != Variation::Operands))
    return;
  llvm::hash_code Key = OperationEquivalence::computeHash(
      Inst,
      [&](Value Operand) {
        return Expressions.lookup_or(Operand, mlir::hash_value(Operand));
      },
      OperationEquivalence::ignoreHashValue,
      OperationEquivalence::IgnoreLocations);
  Expressions.try_emplace(Inst->getResult(0), Key);
  if (ValueIndex Result = Values.lookup(Inst->getResult(0)).Value;
      Result != UniformValue)
    Solver.noteExpression(Result, Key);
}

void RegionUniformity::describeIndex(Node At, Operation *Inst) {
  bool IsCall = opcodeOf(Inst) == Op::OpFunctionCall;
  ValueIndex Needed = Solver.addComputed(At);
  for (Value Operand : Inst->getOperands()) {
    if (!IsCall && Rules && Rules->kind(Operand.getType()) == TypeKind::Plain)
      continue;
    Described Used = describedAs(Operand);
    Solver.addOperand(Needed, Used.Value);
    if (Used.Variable != UniformValue)
      Solver.addOperand(Needed, Solver.addLoad(At, Used.Variable));
  }
  if (IsCall)
    Solver.addOperand(Needed, Solver.addLoad(At, StoredHere));
  Indices.emplace_back(At, Needed);
}

/// False if its memory operands say more than how it is aligned.
static bool isPlainLoad(Operation *Load) {
  auto Generic = dyn_cast<InstOp>(Load);
  return Generic ? Generic.getWords().size() < 3 ||
                       isPlainAccess(Generic.getWords()[2])
                 : !Load->hasAttr("memory_access");
}

/// False unless Inst makes, follows, reads or writes through a pointer that is
/// known.
bool RegionUniformity::describeAccess(Node At, Operation *Inst) {
  Op Opcode = opcodeOf(Inst);
  if (Opcode == Op::OpVariable) {
    Values[Inst->getResult(0)] = {.Variable = Solver.addVariable()};
    return true;
  }
  bool IsChain =
      Opcode == Op::OpAccessChain || Opcode == Op::OpInBoundsAccessChain;
  bool IsStore = Opcode == Op::OpStore;
  if ((!IsChain && !IsStore && Opcode != Op::OpLoad) ||
      Inst->getNumOperands() < (IsStore ? 2 : 1) ||
      Inst->getNumResults() != (IsStore ? 0 : 1))
    return false;
  Value Address = Inst->getOperand(0);
  Described Pointer = describedAs(Address);
  bool IsFollowed = Pointer.Variable != UniformValue;
  Described Result;
  if (IsChain) {
    Result = Pointer;
    Result.Value = Solver.addComputed(At);
  } else if (IsStore && IsFollowed) {
    Operation *Source = Address.getDefiningOp();
    Result.Value = Solver.addStore(At, Pointer.Variable,
                                   Source && opcodeOf(Source) == Op::OpVariable
                                       ? Uniformity::Extent::Whole
                                       : Uniformity::Extent::Part);
    if (Pointer.IsPrivate)
      Solver.addStore(At, StoredHere, Uniformity::Extent::Part);
  } else if (IsStore) {
    return false;
  } else if (IsFollowed) {
    Result.Value = Solver.addLoad(At, Pointer.Variable);
    if (Pointer.IsPrivate)
      Solver.addOperand(Result.Value, Solver.addLoad(At, StoredByCallees));
  } else {
    Result.Value = Solver.addOpaque(
        At, isPlainLoad(Inst) ? Pointer.Content : Divergence::BetweenLanes);
  }
  Solver.addOperand(Result.Value, Pointer.Value);
  for (Value Operand : Inst->getOperands().drop_front())
    addOperand(At, Result.Value, Operand);
  if (!IsStore)
    Values[Inst->getResult(0)] = Result;
  return true;
}

void RegionUniformity::describe(Node At, Operation *Inst) {
  if (isGlobal(Inst) || isNonSemantic(Inst) ||
      Inst->hasTrait<mlir::OpTrait::ConstantLike>() || describeAccess(At, Inst))
    return;
  if (opcodeOf(Inst) == Op::OpFunctionCall)
    Solver.addStore(At, StoredByCallees, Uniformity::Extent::Part);
  Variation Varies = variationOf(Inst);
  ValueIndex Result =
      Varies == Variation::Operands ? Solver.addComputed(At)
      : Varies == Variation::NothingInSubgroup
          ? Solver.addExchanged(At, Divergence::BetweenSubgroups)
      : isExchange(Inst)
          ? Solver.addExchanged(At, Divergence::BetweenLanes)
          : Solver.addOpaque(At, divergenceOfBuiltIn(Inst).value_or(
                                     Divergence::BetweenLanes));
  // What its regions use counts as its operands, as far as variables go.
  Inst->walk([&](Operation *Inner) {
    for (Value Operand : Inner->getOperands())
      if (Inner == Inst || Values.contains(Operand))
        addOperand(At, Result, Operand);
  });
  if (isEqualityTest(Inst))
    Solver.noteComparison(Result, Uniformity::Comparison::OfEquality);
  else if (Op Opcode = opcodeOf(Inst);
           Opcode >= Op::OpUGreaterThan && Opcode <= Op::OpSLessThanEqual)
    Solver.noteComparison(Result, Uniformity::Comparison::OfOrder);
  for (Value Defined : Inst->getResults())
    Values[Defined] = {Result};
}

} // namespace structurize
