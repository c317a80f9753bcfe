// Classes ops. Those of SPIR-V go by the tables in meaning/, and those of the
// gpu dialect by their names, so that the tool need not link that dialect.

#include "ir/Convergence.h"

#include "ir/Instructions.h"
#include "meaning/CallGraph.h"
#include "meaning/UniformIndices.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/StringSwitch.h"

namespace structurize {

static constexpr std::pair<Convergence::Kind, StringRef> Marks[] = {
    {Convergence::NeedsSubgroup, "structurize.needs_subgroup"},
    {Convergence::NeedsWorkgroup, "structurize.needs_workgroup"},
    {Convergence::NeedsUniformValue, "structurize.needs_uniform_value"},
    {Convergence::SeesOthers, "structurize.sees_others"}};
static constexpr unsigned Needing =
    Convergence::NeedsSubgroup | Convergence::NeedsWorkgroup;
static constexpr unsigned Exchanging =
    Convergence::SeesOthers | Convergence::Exchanges;

void markConvergence(Operation *Inst, Convergence Kinds) {
  // The keyword alone stands for seeing the others.
  if (!Kinds.has(Needing))
    Kinds.Kinds &= ~Convergence::SeesOthers;
  for (auto [Kind, Name] : Marks)
    if (Kinds.has(Kind))
      Inst->setDiscardableAttr(Name, mlir::UnitAttr::get(Inst->getContext()));
}

template <typename Encoded> static Convergence readMarks(Encoded Inst) {
  Convergence Found;
  if (!Inst->getRawDictionaryAttrs().empty())
    for (auto [Kind, Name] : Marks)
      Found.Kinds |= Inst->getDiscardableAttr(Name) ? unsigned(Kind) : 0;
  if (Inst.getConvergent() && !Found.has(Needing))
    Found.Kinds |= Convergence::SeesOthers;
  if (Found.has(Convergence::SeesOthers) &&
      (Inst.getName() == ExchangeName ||
       cooperationOf(opcodeOf(Inst)) == Cooperation::Exchange))
    Found.Kinds |= Convergence::Exchanges;
  return Found;
}

/// Whether a host's pointer or handle is reached by an index that has to be
/// uniform. One that is derived in too many steps to follow is taken to be.
static bool isUniformlyIndexed(Value Derived) {
  constexpr unsigned Longest = 16;
  auto IsNonUniform = [](Value V) {
    return V.getDefiningOp() && V.getDefiningOp()->hasAttr("non_uniform");
  };
  for (unsigned Length = 0; !IsNonUniform(Derived); ++Length) {
    Operation *Source = Derived.getDefiningOp();
    if (!isa_and_nonnull<spirv::AccessChainOp, spirv::LoadOp, spirv::ImageOp>(
            Source) ||
        !isa<spirv::PointerType, spirv::ImageType, spirv::SampledImageType>(
            Derived.getType()))
      return false;
    if (Length == Longest)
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
       !Inst->getName().stripDialect().contains("Mesh")))
    return {};
  Op Opcode = nearestOpcode(Inst);
  if (Opcode == Op::Max)
    return {mlir::isMemoryEffectFree(Inst) ? 0
                                           : unsigned(Convergence::SeesOthers)};
  std::optional<spv::Scope> Scope;
  if (auto Named = Inst->getAttrOfType<spirv::ScopeAttr>("execution_scope"))
    Scope = static_cast<spv::Scope>(Named.getValue());
  Convergence Found = convergenceOf(Opcode, Scope);
  if (llvm::any_of(Inst->getResultTypes(),
                   llvm::IsaPred<spirv::CooperativeMatrixType>) &&
      computesOnMatrices(Opcode))
    Found.Kinds |= Convergence::NeedsWorkgroup;
  bool LoadsHandle = isa<spirv::LoadOp>(Inst) &&
                     isa<spirv::ImageType, spirv::SampledImageType>(
                         Inst->getResult(0).getType());
  if (!LoadsHandle && llvm::any_of(Inst->getOperands(), isUniformlyIndexed))
    Found.Kinds |= Convergence::NeedsUniformValue;
  return Found;
}

static Convergence ofGpuOp(Operation *Inst) {
  return {
      llvm::StringSwitch<unsigned>(Inst->getName().stripDialect())
          .Case("barrier", Convergence::NeedsWorkgroup)
          .Case("all_reduce", Inst->hasAttr("uniform")
                                  ? unsigned(Convergence::NeedsWorkgroup)
                                  : Exchanging)
          .Cases({"shuffle", "rotate", "subgroup_reduce", "subgroup_broadcast"},
                 Exchanging)
          .Case("warp_execute_on_lane_0", Convergence::NeedsSubgroup)
          .EndsWith("_thread_local", 0)
          .StartsWith("subgroup_mma_", Convergence::NeedsSubgroup)
          .Default(0)};
}

Convergence convergenceOf(Operation *Inst) {
  if (auto Generic = dyn_cast<InstOp>(Inst))
    return readMarks(Generic);
  if (isa<LabelOp, VerbatimOp, GlobalOp, spirv::ConstantOp, spirv::BranchOp,
          spirv::BranchConditionalOp>(Inst))
    return {};
  if (auto End = dyn_cast<EndOp>(Inst))
    return readMarks(End);
  StringRef Dialect = Inst->getName().getDialectNamespace();
  if (Dialect == "spirv")
    return ofSpirvOp(Inst);
  if (Dialect == "gpu")
    return ofGpuOp(Inst);
  bool Sees = false;
  if (Dialect == "llvm")
    Sees = Inst->hasAttr("convergent");
  // There is no table for these. What takes no operand and has no effect only
  // reads a register.
  else if (llvm::is_contained(
               {"amdgpu", "nvgpu", "nvvm", "rocdl", "xegpu", "xevm"}, Dialect))
    Sees = Inst->getNumOperands() != 0 || !mlir::isMemoryEffectFree(Inst);
  // In a shader, an unknown op may be anything.
  else if (Inst->getNumRegions() == 0 &&
           !Inst->hasTrait<mlir::OpTrait::IsTerminator>() &&
           isa_and_nonnull<FuncOp, ConstructOpInterface>(Inst->getParentOp()))
    Sees = !mlir::isMemoryEffectFree(Inst);
  return {Sees ? unsigned(Convergence::SeesOthers) : 0};
}

bool gathersWorkgroup(Operation *Inst) {
  return (nearestOpcode(Inst) == Op::OpControlBarrier ||
          Inst->getName().getStringRef() == "gpu.barrier") &&
         convergenceOf(Inst).has(Convergence::NeedsWorkgroup);
}

Variation variationOf(Operation *Inst) {
  auto IsNumeric = [](Type T) {
    return mlir::getElementTypeOrSelf(T).isIntOrIndexOrFloat() &&
           !isa<mlir::BaseMemRefType>(T);
  };
  auto Generic = dyn_cast<InstOp>(Inst);
  StringRef Dialect = Inst->getName().getDialectNamespace();
  if (Dialect == "gpu") {
    StringRef Name = Inst->getName().stripDialect();
    return Name == "subgroup_broadcast" ||
                   (Name == "subgroup_reduce" && !Inst->hasAttr("cluster_size"))
               ? Variation::NothingInSubgroup
               : Variation::Anything;
  }
  Op Opcode = nearestOpcode(Inst);
  // Extended instructions that take no pointer, and the like of other dialects.
  bool MayBeMath =
      Generic ? Opcode == Op::OpExtInst
      : Dialect == "spirv"
          ? Opcode == Op::OpNop
          : llvm::is_contained({"arith", "index", "math", "vector"}, Dialect);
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

/// The body of a launch runs on other lanes than the op does.
static bool isLaunch(Operation *Inst) {
  return Inst->getName().getStringRef() == "gpu.launch";
}

CalleeTable::CalleeTable(Operation *Root) : IsLaneLocal(true) {
  std::vector<Operation *> Functions;
  Root->walk([&](Operation *Inst) {
    if (auto Callable = dyn_cast<mlir::CallableOpInterface>(Inst);
        Callable && Callable.getCallableRegion()) {
      Numbers[Inst] = Reached.add();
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
      MayCallGpuFunction |= Function->getName().getDialectNamespace() != "gpu";
    });
  std::vector<Arc> Calls;
  for (Operation *Function : Functions) {
    ForEachOp(Function, [&](Operation *Inst) {
      if (Node Callee = calleeOf(Inst); Callee != NoNode)
        Calls.push_back({Numbers.at(Function), Callee});
      else
        Reached[Numbers.at(Function)].Kinds |= ofOneOp(Inst).Kinds;
    });
  }
  spreadToCallers(Reached, Calls);
}

Node CalleeTable::calleeOf(Operation *Inst) const {
  auto Call = dyn_cast<mlir::CallOpInterface>(Inst);
  // With one function, the root may be that, and others may be changing.
  if (!Call || Numbers.size() < 2)
    return NoNode;
  return Numbers.lookup_or(Call.resolveCallableInTable(&Symbols), NoNode);
}

/// A call is taken to be of an unknown function. Outside code for a GPU, there
/// are no other lanes for that to see.
Convergence CalleeTable::ofOneOp(Operation *Inst) const {
  auto Call = dyn_cast<mlir::CallOpInterface>(Inst);
  if (Call && MayCallGpuFunction && isa<Value>(Call.getCallableForCallee()))
    return {Convergence::SeesOthers};
  if (Call)
    for (Operation *Around = Inst; Around; Around = Around->getParentOp())
      if (GpuFunctions.contains(Around) ||
          llvm::is_contained({"gpu", "spirv"},
                             Around->getName().getDialectNamespace()))
        return {Convergence::SeesOthers};
  return convergenceOf(Inst);
}

Convergence CalleeTable::reachedBy(Operation *Root) const {
  Convergence Sum;
  if (IsLaneLocal)
    return Sum;
  Root->walk<mlir::WalkOrder::PreOrder>([&](Operation *Inst) {
    Node Callee = calleeOf(Inst);
    Sum.Kinds |= (Callee != NoNode ? Reached[Callee] : ofOneOp(Inst)).Kinds;
    return isLaunch(Inst) ? mlir::WalkResult::skip()
                          : mlir::WalkResult::advance();
  });
  return Sum;
}

bool CalleeTable::holdsSensitiveOp(Block &Within) const {
  return !IsLaneLocal && llvm::any_of(Within, [&](Operation &Inst) {
    return reachedBy(&Inst).isSensitive();
  });
}

} // namespace structurize
