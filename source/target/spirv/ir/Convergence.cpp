// SPIR-V instructions are classified by the tables in spirv/meaning, and the
// ops of other dialects by the table in OpTable.cpp.

#include "target/spirv/ir/Convergence.h"

#include "engine/Budget.h"
#include "spirv/meaning/CallGraph.h"
#include "spirv/meaning/UniformIndices.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/OpTable.h"

#include "mlir/Interfaces/CallInterfaces.h"

namespace structurize {

static constexpr std::pair<Convergence::Kind, StringRef>
    ConvergenceAttributes[] = {
        {Convergence::NeedsSubgroup, "structurize.needs_subgroup"},
        {Convergence::NeedsWorkgroup, "structurize.needs_workgroup"},
        {Convergence::NeedsUniformValue, "structurize.needs_uniform_value"},
        {Convergence::SeesOthers, "structurize.sees_others"}};
static constexpr unsigned NeedsOtherLanes =
    Convergence::NeedsSubgroup | Convergence::NeedsWorkgroup;

void markConvergence(Operation *Inst, Convergence Kinds) {
  // Without one of the stronger kinds, the keyword itself means SeesOthers.
  if (!Kinds.has(NeedsOtherLanes))
    Kinds.Kinds &= ~Convergence::SeesOthers;
  for (auto [Kind, Name] : ConvergenceAttributes)
    if (Kinds.has(Kind))
      Inst->setDiscardableAttr(Name, mlir::UnitAttr::get(Inst->getContext()));
}

template <typename Encoded>
static Convergence readConvergenceAttributes(Encoded Inst) {
  Convergence Result;
  if (!Inst->getRawDictionaryAttrs().empty())
    for (auto [Kind, Name] : ConvergenceAttributes)
      Result.Kinds |= Inst->getDiscardableAttr(Name) ? unsigned(Kind) : 0;
  if (Inst.getConvergent() && !Result.has(NeedsOtherLanes))
    Result.Kinds |= Convergence::SeesOthers;
  if (Result.has(Convergence::SeesOthers) &&
      (Inst.getName() == ExchangeName ||
       cooperationOf(opcodeOf(Inst)) == Cooperation::Exchange))
    Result.Kinds |= Convergence::Exchanges;
  return Result;
}

/// Whether a pointer or handle made by ops of the spirv dialect goes back to an
/// access chain with an index that has to be uniform.
static bool isUniformlyIndexed(Value Derived) {
  // The search goes back through at most this many ops, so that it takes
  // constant time for each operand. Past that it says yes, which is the safe
  // answer.
  constexpr size_t MaxDerivationSteps = 16;
  Budget Steps(MaxDerivationSteps);
  auto IsNonUniform = [](Value V) {
    return V.getDefiningOp() && V.getDefiningOp()->hasAttr("non_uniform");
  };
  while (!IsNonUniform(Derived)) {
    Operation *Source = Derived.getDefiningOp();
    if (!isa_and_nonnull<spirv::AccessChainOp, spirv::LoadOp, spirv::ImageOp>(
            Source) ||
        !isa<spirv::PointerType, spirv::ImageType, spirv::SampledImageType>(
            Derived.getType()))
      return false;
    if (!Steps.spend())
      return true;
    Derived = Source->getOperand(0);
    auto Chain = dyn_cast<spirv::AccessChainOp>(Source);
    if (!Chain)
      continue;
    auto Storage = static_cast<spv::StorageClass>(
        cast<spirv::PointerType>(Derived.getType()).getStorageClass());
    bool IsOutermost = Derived.getDefiningOp<spirv::AddressOfOp>() != nullptr;
    for (Value Index : Chain.getIndices())
      if (needsUniformIndex(Storage, std::exchange(IsOutermost, false)) &&
          !constantOf(Index) && !IsNonUniform(Index))
        return true;
  }
  return false;
}

static Convergence ofSpirvOp(Operation *Inst) {
  if (isa<spirv::FunctionCallOp>(Inst))
    return {Convergence::SeesOthers};
  if (isGlobal(Inst) || isScalarArithmetic(Inst) ||
      Inst->getNumRegions() != 0 ||
      isa<spirv::AccessChainOp, spirv::ImageOp>(Inst) ||
      isa<mlir::SymbolOpInterface>(Inst) ||
      (Inst->hasTrait<mlir::OpTrait::IsTerminator>() &&
       !isa<spirv::EXTEmitMeshTasksOp>(Inst)))
    return {};
  Op Opcode = nearestOpcode(Inst);
  if (Opcode == Op::Max)
    return {mlir::isMemoryEffectFree(Inst) ? 0
                                           : unsigned(Convergence::SeesOthers)};
  std::optional<spv::Scope> Scope;
  if (auto ScopeAttribute =
          Inst->getAttrOfType<spirv::ScopeAttr>("execution_scope"))
    Scope = static_cast<spv::Scope>(ScopeAttribute.getValue());
  Convergence Result = convergenceOf(Opcode, Scope);
  if (llvm::any_of(Inst->getResultTypes(),
                   llvm::IsaPred<spirv::CooperativeMatrixType>) &&
      computesOnMatrices(Opcode))
    Result.Kinds |= Convergence::NeedsWorkgroup;
  bool LoadsHandle = isa<spirv::LoadOp>(Inst) &&
                     isa<spirv::ImageType, spirv::SampledImageType>(
                         Inst->getResult(0).getType());
  if (!LoadsHandle && llvm::any_of(Inst->getOperands(), isUniformlyIndexed))
    Result.Kinds |= Convergence::NeedsUniformValue;
  return Result;
}

/// LLVM's importer keeps an intrinsic that has no op as a call by name, and
/// drops the fact that it is convergent.
static bool callsGpuIntrinsic(Operation *Inst) {
  auto Name = Inst->getAttrOfType<mlir::StringAttr>("intrin");
  return Name &&
         llvm::is_contained({"amdgcn", "dx", "nvvm", "spv"},
                            Name.getValue().split('.').second.split('.').first);
}

Convergence convergenceOf(Operation *Inst) {
  if (auto Generic = dyn_cast<InstOp>(Inst))
    return readConvergenceAttributes(Generic);
  if (isa<LabelOp, VerbatimOp, GlobalOp, spirv::ConstantOp, spirv::BranchOp,
          spirv::BranchConditionalOp>(Inst))
    return {};
  if (auto End = dyn_cast<EndOp>(Inst))
    return readConvergenceAttributes(End);
  OpFacts Facts = lookUpOp(Inst);
  bool SeesOthers = false;
  switch (Facts.Dialect) {
  case DialectKind::Spirv:
    return ofSpirvOp(Inst);
  case DialectKind::Gpu:
    return {Facts.Kinds};
  case DialectKind::Llvm:
    return {callsGpuIntrinsic(Inst) ? unsigned(Convergence::SeesOthers)
                                    : Facts.Kinds};
  case DialectKind::Vendor:
    // An op with no operand and no effect only reads a register.
    SeesOthers = Inst->getNumOperands() != 0 || !mlir::isMemoryEffectFree(Inst);
    break;
  case DialectKind::Math:
  case DialectKind::Unknown:
    // Inside a shader, an unknown op with side effects may be anything.
    SeesOthers =
        Inst->getNumRegions() == 0 &&
        !Inst->hasTrait<mlir::OpTrait::IsTerminator>() &&
        isa_and_nonnull<FuncOp, ConstructOpInterface>(Inst->getParentOp()) &&
        !mlir::isMemoryEffectFree(Inst);
    break;
  }
  return {SeesOthers ? unsigned(Convergence::SeesOthers) : 0};
}

bool isWorkgroupBarrier(Operation *Inst) {
  return (nearestOpcode(Inst) == Op::OpControlBarrier ||
          lookUpOp(Inst).Role == OpRole::Barrier) &&
         convergenceOf(Inst).has(Convergence::NeedsWorkgroup);
}

Variation variationOf(Operation *Inst) {
  auto IsNumeric = [](Type T) {
    return mlir::getElementTypeOrSelf(T).isIntOrIndexOrFloat() &&
           !isa<mlir::BaseMemRefType>(T);
  };
  auto Generic = dyn_cast<InstOp>(Inst);
  OpFacts Facts = lookUpOp(Inst);
  if (Facts.Dialect == DialectKind::Gpu)
    return Facts.ResultVariation;
  Op Opcode = nearestOpcode(Inst);
  // Extended instructions and the math of other dialects are not listed one by
  // one. If they take only numbers and are not convergent, their results depend
  // on their operands alone.
  bool MayBeMath = Generic ? Opcode == Op::OpExtInst
                   : Facts.Dialect == DialectKind::Spirv
                       ? Opcode == Op::OpNop
                       : Facts.Dialect == DialectKind::Math;
  if (MayBeMath)
    return Inst->getNumOperands() != 0 && Inst->getNumRegions() == 0 &&
                   llvm::all_of(Inst->getOperandTypes(), IsNumeric) &&
                   !isConvergent(Inst)
               ? Variation::Operands
               : Variation::Anything;
  if (Opcode == Op::Max)
    return Variation::Anything;
  return variationOf(Opcode, Generic ? Generic.getWords().drop_front()
                                     : ArrayRef<int32_t>());
}

static bool isLaunch(Operation *Inst) {
  return lookUpOp(Inst).Role == OpRole::Launch;
}

CalleeTable::CalleeTable(Operation *Root) : IsLaneLocal(true) {
  std::vector<Operation *> Functions;
  Root->walk([&](Operation *Inst) {
    if (auto Callable = dyn_cast<mlir::CallableOpInterface>(Inst);
        Callable && Callable.getCallableRegion()) {
      FunctionNodes[Inst] = FunctionConvergence.add();
      Functions.push_back(Inst);
    }
    IsLaneLocal = IsLaneLocal && !ofOneOp(Inst).isSensitive();
  });
  if (IsLaneLocal)
    return;

  auto ForEachOp = [](Operation *Function, auto Visit) {
    Function->walk<mlir::WalkOrder::PreOrder>([&](Operation *Inst) {
      Visit(Inst);
      return isLaunch(Inst) ? mlir::WalkResult::skip()
                            : mlir::WalkResult::advance();
    });
  };
  for (Operation *Function : Functions)
    ForEachOp(Function, [&](Operation *Inst) {
      if (!convergenceOf(Inst).isSensitive())
        return;
      GpuFunctions.insert(Function);
      // A function of the gpu dialect cannot be called through a value.
      MayCallGpuFunction |= lookUpOp(Function).Dialect != DialectKind::Gpu;
    });
  std::vector<Arc> Calls;
  for (Operation *Function : Functions) {
    ForEachOp(Function, [&](Operation *Inst) {
      if (Node Callee = calleeOf(Inst); Callee != NoNode)
        Calls.push_back({FunctionNodes.at(Function), Callee});
      else
        FunctionConvergence[FunctionNodes.at(Function)].Kinds |=
            ofOneOp(Inst).Kinds;
    });
  }
  spreadToCallers(FunctionConvergence, Calls);
}

Operation *CalleeTable::resolveCallee(Operation *Inst) const {
  auto Call = dyn_cast<mlir::CallOpInterface>(Inst);
  // If there is only one function, it may be the root, and other threads may be
  // changing its siblings. Looking up a symbol would race with them.
  if (!Call || FunctionNodes.size() < 2)
    return nullptr;
  return Call.resolveCallableInTable(&Symbols);
}

/// Returns NoNode unless Inst calls a function of this table.
Node CalleeTable::calleeOf(Operation *Inst) const {
  return FunctionNodes.lookup_or(resolveCallee(Inst), NoNode);
}

Region *CalleeTable::bodyOfCallee(Operation *Call) const {
  Operation *Callee = resolveCallee(Call);
  return FunctionNodes.contains(Callee)
             ? cast<mlir::CallableOpInterface>(Callee).getCallableRegion()
             : nullptr;
}

/// Like convergenceOf, but takes a call to be to an unknown function. That may
/// see the other lanes, but only in code for a GPU; elsewhere there are none.
Convergence CalleeTable::ofOneOp(Operation *Inst) const {
  auto Call = dyn_cast<mlir::CallOpInterface>(Inst);
  if (Call && MayCallGpuFunction && isa<Value>(Call.getCallableForCallee()))
    return {Convergence::SeesOthers};
  if (Call)
    for (Operation *Ancestor = Inst; Ancestor;
         Ancestor = Ancestor->getParentOp())
      if (GpuFunctions.contains(Ancestor) ||
          llvm::is_contained({DialectKind::Gpu, DialectKind::Spirv},
                             lookUpOp(Ancestor).Dialect))
        return {Convergence::SeesOthers};
  return convergenceOf(Inst);
}

Convergence CalleeTable::transitiveConvergenceOf(Operation *Root) const {
  Convergence Result;
  if (IsLaneLocal)
    return Result;
  Root->walk<mlir::WalkOrder::PreOrder>([&](Operation *Inst) {
    Node Callee = calleeOf(Inst);
    Result.Kinds |=
        (Callee != NoNode ? FunctionConvergence[Callee] : ofOneOp(Inst)).Kinds;
    return isLaunch(Inst) ? mlir::WalkResult::skip()
                          : mlir::WalkResult::advance();
  });
  return Result;
}

bool CalleeTable::containsSensitiveOp(Block &Body) const {
  return !IsLaneLocal && llvm::any_of(Body, [&](Operation &Inst) {
    return transitiveConvergenceOf(&Inst).isSensitive();
  });
}

} // namespace structurize
