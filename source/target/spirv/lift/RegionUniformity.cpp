// Translates each op into the values, loads and stores that the analysis knows.
//
// A local variable is judged by the stores to it. A private variable always
// counts as divergent, since other functions may write it. Its stores are still
// followed, to learn on which loop's iterations an index depends. A load from
// any other memory is judged by its address and the variable's storage class.

#include "target/spirv/lift/RegionUniformity.h"

#include "target/spirv/ir/Convergence.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/OpTable.h"

namespace structurize {

RegionUniformity::RegionUniformity(const BlockTable &Blocks,
                                   const Digraph &Graph,
                                   TargetInterface &Target,
                                   ArrayRef<Operation *> IndexingOps)
    : Solver(Graph), StoredHere(Solver.addVariable()),
      StoredByCallees(Solver.addVariable()) {
  bool HasIndices = !IndexingOps.empty();
  Solver.markEscaping(StoredHere);
  Solver.markEscaping(StoredByCallees);
  if (auto Function = dyn_cast<FuncOp>(Blocks[FirstNode]->getParentOp()))
    Rules.emplace(Function);
  // The phis are added first, since an edge to one comes before its block.
  for (Node At : Blocks.keys().withoutFirst())
    for (BlockArgument Phi : Blocks[At]->getArguments())
      Values[Phi] = {Solver.addPhi(At)};
  for (Node At : Blocks.keys()) {
    for (Operation &Inst : *Blocks[At]) {
      if (!IndexingOps.empty() && IndexingOps.front() == &Inst)
        describeIndex(At, IndexingOps.consume_front());
      if (Inst.getNumSuccessors() == 0)
        describe(At, &Inst);
      if (HasIndices)
        numberExpression(&Inst);
    }
    Operation *Branch = &Blocks[At]->back();
    if (Branch->getNumSuccessors() == 0)
      continue;
    if (Branch->getNumSuccessors() > 1)
      Solver.setCondition(At, descriptionOf(Branch->getOperand(0)).Value);
    for (const Jump &Edge : Target.getJumps(Branch))
      for (auto [Phi, Passed] :
           llvm::zip(Edge.Target->getArguments(), Edge.Arguments))
        addOperand(At, Values.at(Phi).Value, Passed);
  }
  Solver.solve();
}

/// V is a GlobalOp of ours, or the address of a spirv.GlobalVariable.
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
      if (std::optional<spirv::BuiltIn> Kind = spirv::symbolizeBuiltIn(Text))
        return traitsOf(static_cast<spv::BuiltIn>(*Kind));
  return traitsOf(static_cast<spv::StorageClass>(Variable.storageClass()));
}

/// Describes a value that the walk over the ops does not: a constant, a global
/// variable, a parameter, or a value from around the region.
RegionUniformity::Description RegionUniformity::describeExternal(Value V) {
  Operation *Source = V.getDefiningOp();
  if (Source && Source->hasTrait<mlir::OpTrait::ConstantLike>())
    return {};
  Description Result;
  if (Source && isGlobal(Source)) {
    Traits GlobalTraits = traitsOfGlobal(V);
    Result.Content = GlobalTraits.divergence();
    Result.IsPrivate = GlobalTraits.has(Traits::IsPrivate);
    if (!Result.IsPrivate)
      return Result;
    if (auto Address = dyn_cast<spirv::AddressOfOp>(Source)) {
      auto [It, IsNew] = Globals.try_emplace(Address.getVariableAttr());
      if (!IsNew)
        return It->second;
      It->second = Result;
      Result.Variable = It->second.Variable = Solver.addVariable();
    } else {
      Result.Variable = Solver.addVariable();
    }
    Solver.markEscaping(Result.Variable);
    return Result;
  }

  Divergence Level = Divergence::BetweenLanes;
  if (Source) {
    Level = lookUpOp(Source).BuiltInDivergence.value_or(Level);
  } else if (Block *Entry = V.getParentBlock();
             Entry->isEntryBlock() &&
             isa<mlir::FunctionOpInterface>(Entry->getParentOp())) {
    // All lanes of a kernel are passed the same arguments.
    Level = Entry->getParentOp()->hasAttr("gpu.kernel") ? Divergence::None
            : Rules ? Rules->traits(V).divergence()
                    : Level;
  }
  Result.Value = Solver.addOpaque(FirstNode, Level);
  if (auto Pointer = dyn_cast<spirv::PointerType>(V.getType());
      Pointer && Pointer.getStorageClass() == spirv::StorageClass::Function)
    Solver.markEscaping(Result.Variable = Solver.addVariable());
  return Result;
}

RegionUniformity::Description RegionUniformity::descriptionOf(Value V) {
  if (auto It = Values.find(V); It != Values.end())
    return It->second;
  Description External = describeExternal(V);
  return Values[V] = External;
}

/// Adds an operand in any role but that of the address of a load or a store.
void RegionUniformity::addOperand(Node At, ValueIndex User, Value Operand) {
  Description Used = descriptionOf(Operand);
  Solver.addOperand(User, Used.Value);
  if (Used.Variable == UniformValue)
    return;
  // The user may read the variable, and write it.
  Solver.markEscaping(Used.Variable);
  Solver.addOperand(User, Solver.addLoad(At, Used.Variable));
  Solver.addOperand(
      Solver.addStore(At, Used.Variable, Uniformity::StoreExtent::Part), User);
}

/// Gives the same key to ops that compute or load the same thing from the same
/// operands. So if a loop's exit tests a value, and an index is that value
/// computed again, the analysis can connect the two. Stores between two loads
/// are ignored, which only makes an index seem to depend on more.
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

/// Adds a value for what Inst needs to be uniform. That is its pointers and
/// handles or, for a call, all its arguments and the private variables.
void RegionUniformity::describeIndex(Node At, Operation *Inst) {
  bool IsCall = opcodeOf(Inst) == Op::OpFunctionCall;
  ValueIndex Needed = Solver.addComputed(At);
  for (Value Operand : Inst->getOperands()) {
    if (!IsCall && Rules && Rules->kind(Operand.getType()) == TypeKind::Plain)
      continue;
    Description Used = descriptionOf(Operand);
    Solver.addOperand(Needed, Used.Value);
    if (Used.Variable != UniformValue)
      Solver.addOperand(Needed, Solver.addLoad(At, Used.Variable));
  }
  if (IsCall)
    Solver.addOperand(Needed, Solver.addLoad(At, StoredHere));
  Indices.emplace_back(At, Needed);
}

/// Returns false if the load's memory operands say more than its alignment, as
/// those of a volatile load do.
static bool isPlainLoad(Operation *Load) {
  auto Generic = dyn_cast<InstOp>(Load);
  return Generic ? Generic.getWords().size() < 3 ||
                       isPlainAccess(Generic.getWords()[2])
                 : !Load->hasAttr("memory_access");
}

/// Describes Inst if it is a local variable, an access chain, a load, or a
/// store to a variable that is followed. Returns whether it was one of those.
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
  Description Pointer = descriptionOf(Address);
  bool IsFollowed = Pointer.Variable != UniformValue;
  Description Result;
  if (IsChain) {
    Result = Pointer;
    Result.Value = Solver.addComputed(At);
  } else if (IsStore && IsFollowed) {
    Operation *Source = Address.getDefiningOp();
    Result.Value = Solver.addStore(At, Pointer.Variable,
                                   Source && opcodeOf(Source) == Op::OpVariable
                                       ? Uniformity::StoreExtent::Whole
                                       : Uniformity::StoreExtent::Part);
    if (Pointer.IsPrivate)
      Solver.addStore(At, StoredHere, Uniformity::StoreExtent::Part);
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
    Solver.addStore(At, StoredByCallees, Uniformity::StoreExtent::Part);
  Variation Varies = variationOf(Inst);
  ValueIndex Result =
      Varies == Variation::Operands ? Solver.addComputed(At)
      : Varies == Variation::NothingInSubgroup
          ? Solver.addCrossLane(At, Divergence::BetweenSubgroups)
      : isExchange(Inst)
          ? Solver.addCrossLane(At, Divergence::BetweenLanes)
          : Solver.addOpaque(At, lookUpOp(Inst).BuiltInDivergence.value_or(
                                     Divergence::BetweenLanes));
  // The values of this region that nested ops use count as operands too, since
  // such an op may read or write a variable.
  Inst->walk([&](Operation *Inner) {
    for (Value Operand : Inner->getOperands())
      if (Inner == Inst || Values.contains(Operand))
        addOperand(At, Result, Operand);
  });
  if (isEqualityTest(Inst))
    Solver.noteComparison(Result, Uniformity::ComparisonKind::OfEquality);
  else if (Op Opcode = opcodeOf(Inst);
           Opcode >= Op::OpUGreaterThan && Opcode <= Op::OpSLessThanEqual)
    Solver.noteComparison(Result, Uniformity::ComparisonKind::OfOrder);
  for (Value Defined : Inst->getResults())
    Values[Defined] = {Result};
}

} // namespace structurize
